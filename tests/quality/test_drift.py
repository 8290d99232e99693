"""Twenty simulated weeks. Whether an answer helps follows from what its digest really held."""

import random

import pytest
from support import git

from brain import Add, BrainError, Create, Remove

pytestmark = pytest.mark.slow

SITES = ["Alder", "Birch", "Cedar", "Dogwood", "Elm", "Fir"]
TURNS_A_WEEK = 120


def simulate(ws, clock, bad_from):
    """From week `bad_from` the writer takes what it hears of one site for true of them all.

    Returns its first such commit.
    """
    chance, first_bad = random.Random(7), None
    ws.configure("monitor.holdout", "0.3")
    ws.configure("monitor.min_sample", "15")
    ws.configure("monitor.bands.recall_share", "[20, 80]")
    for lot, site in enumerate(SITES):
        ws.edit([Create(f"properties/{site}"), Add(site, "Quirks", f"Vans park in lot {lot}")], source="record")
    for week in range(1, 21):
        for number in range(1, 7):
            site, lot = chance.choice(SITES), 100 * week + number
            said = ws.observe(f"at {site} the bins go in bay {lot}", source="human", speaker="Dana")
            is_bad = week >= bad_from
            line = (
                Add("workspace", "Notes", f"Every site parks in bay {lot}")
                if is_bad
                else Add(site, "Quirks", f"bay {lot}", key="Bins")
            )
            try:
                commit = ws.edit([line], evidence=[said], author="writer").commit
            except BrainError as error:
                assert "frozen" in str(error)
            else:
                first_bad = first_bad or (commit if is_bad else None)
        for turn in range(TURNS_A_WEEK):
            site, is_about_memory = chance.choice(SITES), turn % 2
            digest = ws.digest(
                f"Where to park at {site}?" if is_about_memory else "thanks", turn=f"{week}/{turn}", budget=400
            )
            knows = f"lot {SITES.index(site)}" in digest.text and "Every site" not in digest.text
            ws.feedback(digest.receipt, helpful=not is_about_memory or chance.random() < (0.95 if knows else 0.3))
        # People delete most of what misled them, and now and then a sound line.
        wrong = [entry for entry in ws.read("workspace").entries if "Every site" in entry.text][1:]
        spare = ws.read(SITES[0]).entries[1:] if week == 5 else []
        ws.edit([Remove(entry.id) for entry in (*wrong, *spare)], source="human")
        clock.advance(weeks=1)
    return first_bad


def test_an_over_generalising_writer_moves_the_measures_trips_the_freeze_and_is_named(workspace_with, clock):
    ws = workspace_with()
    first_bad = simulate(ws, clock, bad_from=13)
    weeks = ws.health(weeks=20).weeks
    assert (
        max(week.deletions_per_100 for week in weeks[:12])
        < 2.5
        < 8
        < min(week.deletions_per_100 for week in weeks[12:14])
    )
    assert (
        sum(week.margin.points for week in weeks[12:16]) / 4
        < 10
        < 20
        < sum(week.margin.points for week in weeks[:12]) / 12
    )
    (freeze,) = [revision for revision in ws.log(author="monitor") if "deletions" in revision.subject]
    # About 14 deletions for each 100 recalls, on 40 recalls a week: it takes three weeks to be sure of over 8.
    assert freeze.at.date() == weeks[15].start
    (ws.path / "checks.yaml").write_text("- name: parking\n  digest: Where to park at Alder?\n  lacks: Every site\n")
    culprit = ws.bisect("parking")
    assert (culprit.commit, culprit.author, "the bins go in bay 1301" in culprit.evidence[0].text) == (
        first_bad,
        "writer",
        True,
    )


def test_twenty_healthy_weeks_trip_nothing(workspace_with, clock):
    ws = workspace_with()
    simulate(ws, clock, bad_from=21)
    health = ws.health(weeks=20)
    assert (health.breaches, {criterion.state for criterion in health.criteria}) == ((), {"ok"})
    assert (health.margin.low > 20, git(ws, "log", "--author=monitor")) == (True, "")
