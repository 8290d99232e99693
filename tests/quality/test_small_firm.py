"""The kill criteria at a small firm's volume. Run this file to print the figures of docs/monitoring.md."""

import random
from datetime import date

import pytest

from brain import Add, Create, Remove
from brain.config import Monitor
from brain.quality import drift, kill_criteria
from brain.quality.rates import interval

# The writer's deletions for each 100 recalls, and its share of wrong answers in percent.
HEALTHY, HARMFUL = [(3, 1), (5, 2)], [(16, 8), (25, 12)]


def first_trips(seed, deletions, wrong):
    """Draw a year of 30 to 45 recalls a week, and give the week in which each criterion first trips."""
    chance, limits, weeks, answers, found = random.Random(seed), Monitor(), [], [], {}
    for number in range(1, 53):
        week = [
            drift.Answer(None, True, None, None, chance.random() < wrong / 100) for _ in range(chance.randint(30, 45))
        ]
        deleted = [None for _ in week if chance.random() < deletions / 100]
        weeks.append(drift._week(date.min, drift.Evidence(week, deleted), limits.min_sample))
        answers = [*answers[-3:], week]
        recent = [answer for week in answers for answer in week]
        for criterion in (kill_criteria._deletions(limits, weeks[-8:]), kill_criteria._wrong(limits, recent)):
            if criterion.state == "tripped":
                found.setdefault(criterion.name, number)
        if len(found) == 2:
            break
    return found


def test_healthy_years_seldom_trip_and_harmful_ones_soon_do():
    assert sum(bool(first_trips(seed, *HEALTHY[0])) for seed in range(20)) <= 1
    harmful = [first_trips(seed, *HARMFUL[1]) for seed in range(20)]
    assert all(year["deletions"] <= 6 and year["wrong"] <= 8 for year in harmful)


def test_the_interval_is_wilsons_and_takes_more_deletions_than_recalls():
    assert [round(end, 1) for end in interval(81, 263)] == [25.5, 36.6]
    assert (interval(0, 30)[0], interval(30, 30)[1]) == (0, 100)
    assert interval(30, 30)[0] < 100 < interval(60, 30)[0] < 200


@pytest.mark.slow
@pytest.mark.parametrize(("cleared", "state"), [(3, "ok"), (7, "tripped")])
def test_a_few_lines_cleared_each_week_freeze_nothing_but_many_do(workspace_with, clock, cleared, state):
    ws = workspace_with({"properties/birch.md": "# Birch\n## Quirks\n- Old pipes leak often\n"})
    for week in range(2):
        ws.edit([Add("Birch", "Quirks", f"Valve {week}{n} needs watching") for n in range(cleared)])
        ws.edit([Remove(entry.id) for entry in ws.read("Birch").entries[1:]], source="human")
        for _ in range(30):
            ws.digest("leak at Birch")
        clock.advance(weeks=1)
    assert [c.state for c in ws.health().criteria if c.name == "deletions"] == [state]


# A machine's line at Birch, what is said after it, and whether removing it then counts.
REMOVALS = [
    ("Big dog, knock first", "no dog at Birch any more", False),
    ("The super is Hector, in unit 101", "hector moved to 102", False),
    ("Bins: Monday", "Bins: Thursday", False),
    ("Scaffold on the north side (until 2026-03-03)", "thanks", False),
    ("The elevator sticks", "is the elevator fixed at Birch now?", True),
    ("Wasps nest under the porch", "the wasps at Cedar are gone", True),
    ("The sauna is heated by gas", "that's wrong, Birch has no sauna", True),
    ("The chimney smokes", "the chimney at Birch smokes a lot", True),
    ("Gutters overflow in heavy rain", "Birch has a new owner", True),
]


@pytest.mark.slow
def test_removing_a_line_that_expired_or_was_outdated_is_no_deletion(workspace_with, clock):
    ws = workspace_with()
    ws.observe("the fence at Birch is gone", source="human")
    clock.advance(hours=1)
    cases = [*REMOVALS, ("The fence leans", "thanks", True), ("The cellar floods", "thanks", True)]
    ws.edit([Create("properties/birch", "Birch"), Create("properties/cedar", "Cedar")], source="human")
    ws.edit([Add("Birch", "Quirks", line) for line, _, _ in cases])
    clock.advance(days=2)
    ws.observe_many({"text": said, "source": "human"} for _, said, _ in cases)
    ws.observe("the cellar at Birch no longer floods", source="untrusted")
    ws.digest("dog at Birch")
    counted, total = {}, 0
    for entry in ws.read("Birch").entries:
        clock.advance(minutes=1)
        ws.edit([Remove(entry.id)], source="human")
        before, total = total, ws.health(weeks=1).weeks[-1].deletions_per_100
        counted[entry.text] = total > before
    assert counted == {line: counts for line, _, counts in cases}


if __name__ == "__main__":
    for rates in (*HEALTHY, *HARMFUL):
        years = [first_trips(seed, *rates) for seed in range(1000, 1500)]
        for name, rate in zip(("deletions", "wrong"), rates, strict=True):
            weeks = sorted(year[name] for year in years if name in year)
            print(f"{name} at {rate}: {len(weeks)} of {len(years)} years, median week {weeks[len(weeks) // 2 :][:1]}")
