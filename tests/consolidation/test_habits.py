import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DOC, FILES, commits, hand_edit, texts

from brain.markdown import decay
from brain.store import events

DANA = "users/dana"


def emit(ws, *emitted, user="dana", times=1):
    ws.observe_many({**event, "user": user} for event in emitted for _ in range(times))


def test_repeated_events_become_readable_lines_for_that_user_alone(workspace_with):
    ws = workspace_with(FILES)
    topics = events.asked_about("The water heaters and the roof leak", ws.config.topics)
    emit(
        ws,
        events.opened(DOC),
        events.tool_called("get_ledger", ok=False, seconds=0.2),
        events.tool_called("find_unit"),
        *topics,
        times=3,
    )
    emit(ws, events.tool_called("once"))
    ws.consolidate()
    assert texts(ws, DANA) == [
        *("Often opens Alder Court", "`get_ledger` keeps failing", "Often uses `find_unit`"),
        *("Often asks about water heater", "Often asks about roofing"),
    ]
    assert ["Often opens" in ws.digest(user=user).text for user in ("dana", "theo", None)] == [True, False, False]
    affinities = ws.tool_affinities("dana")
    assert list(affinities) == ["find_unit", "once", "get_ledger"]
    assert (affinities["get_ledger"] < 0 < affinities["once"], ws.tool_affinities("theo")) == (True, {})


def test_decay_alone_makes_no_commit_until_a_line_expires(workspace_with, clock):
    ws = workspace_with(FILES)
    emit(ws, events.opened(DOC), times=4)
    ws.consolidate()
    before = commits(ws)
    clock.advance(days=14)
    assert (ws.consolidate().commit, ws.inspect(DANA)[0].strength) == (None, 2)
    clock.advance(days=29)
    assert "Often" not in ws.digest(user="dana").text
    ws.consolidate()
    assert (commits(ws), texts(ws, DANA), len(texts(ws))) == (before + 1, [], 2)


@pytest.mark.slow
@pytest.mark.parametrize("strategy", decay.STRATEGIES)
def test_the_result_does_not_depend_on_how_often_consolidation_runs(workspace_with, clock, strategy):
    often, once = workspace_with(FILES), workspace_with(FILES)
    for ws in (often, once):
        ws.configure("memory.decay", strategy)
        ws.configure("memory.prune", "on")
    for days in (0, 2, 3, 1, 10, 400, 1, 9, 2, 2, 12):
        clock.advance(days=days)
        often.consolidate()
        for ws in (often, once):
            emit(ws, events.tool_called("lookup"))
        often.consolidate()
    once.consolidate()
    assert often.inspect(DANA)[0].strength == once.inspect(DANA)[0].strength > 1
    assert often.tool_affinities("dana") == once.tool_affinities("dana")


@given(
    st.floats(0.1, 100),
    st.floats(1, 400),
    st.floats(-50, 400),
    st.floats(0, 400),
    st.sampled_from(list(decay.STRATEGIES.values())),
)
def test_reinforcing_never_lowers_a_score(score, half_life, days, later, strategy):
    before = decay.Strength(score, half_life)
    assert decay.reinforced(before, days, strategy).after(later) >= before.after(max(days, 0) + later) * (1 - 1e-9)


def test_spaced_repetition_lasts_longer_only_under_the_adaptive_strategy():
    lives = [
        decay.reinforced(decay.Strength(3), days, strategy).half_life
        for strategy in decay.STRATEGIES.values()
        for days in (0, 14)
    ]
    assert lives == [14, 14, 14, 35]


def test_a_habit_that_a_person_removed_stays_out_without_a_question(workspace_with):
    ws = workspace_with(FILES)
    emit(ws, events.tool_called("first_tool"), times=3)
    ws.consolidate()
    hand_edit(ws, "- Often uses `first_tool`\n", "", DANA)
    emit(ws, events.tool_called("first_tool"), events.tool_called("second_tool"), times=3)
    ws.consolidate()
    assert (texts(ws, DANA), ws.proposals()) == (["Often uses `second_tool`"], [])
