"""The state machine for a person's lines: it passes, and it fails without the defences."""

import final_lines
import pytest

from brain.editing import writer
from brain.store.commits import Commit

pytestmark = pytest.mark.slow


def test_no_run_changes_a_persons_line_or_undoes_a_removal():
    final_lines.steps_taken.clear()
    final_lines.run(runs=3, steps=14, number=1)
    assert final_lines.steps_taken.total() > 10


def test_it_fails_when_every_trailer_is_believed_and_the_reflog_is_not_read(monkeypatch):
    monkeypatch.setattr(Commit, "is_rewritten", False)
    monkeypatch.setattr(writer, "keep_decisions", lambda index, now: None)
    with pytest.raises(final_lines.BrokenPromise):
        final_lines.run(runs=60, steps=8, number=5)


def test_a_line_typed_where_a_machine_removed_one_is_no_rewording_of_it():
    machine = final_lines.FinalLines()
    try:
        machine.person_edits(at=1, pick=2, act="adopt", then="leave")
        machine.machine_edits(at=0, pick=0, act="remove")
        machine.clones[1].ws.sync()
        machine.hub.typed |= machine.clones[1].typed
        machine.person_edits(at=0, pick=0, act="add", then="leave")
        machine.exchange(at=0, how="sync")
        assert len(machine.clones[0].typed) == 2 and len(machine.clones[0].lines()) == 4
    finally:
        machine.teardown()


def test_a_removal_that_only_a_squashed_trailer_shows_outlives_a_second_squash():
    machine = final_lines.FinalLines()
    try:
        machine.machine_edits(at=1, pick=3, act="replace")
        machine.person_edits(at=1, pick=2, act="reword", then="leave")
        machine.squash(at=1, count=2, how="squash")
        machine.squash(at=1, count=4, how="reset --soft")
        (removed,) = machine.clones[1].removed
        assert removed not in machine.clones[1].lines()
    finally:
        machine.teardown()
