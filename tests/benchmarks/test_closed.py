"""A short run of the state machine for closed text, and proof that it fails without each defence."""

import closed
import pytest

from brain.history.reclosing import Floors
from brain.index.past_view import PastView
from brain.index.view import View
from brain.markdown import header

pytestmark = pytest.mark.slow


def test_no_view_reads_a_planted_secret():
    closed.run(1, runs=2, steps=25)


@pytest.mark.parametrize(
    ("owner", "defence", "off", "steps"),
    [
        (View, "repeats_a_secret", lambda *_: False, ("plant", "repeat")),
        (PastView, "_was_closed_since", lambda *_: False, ("write_openly", "close_line")),
        (Floors, "enforced", lambda _, spliced: spliced.data, ("undo",)),
        (header, "guarded", lambda header, *_: header, ("write_openly", "close_document", "reformat")),
    ],
)
def test_it_finds_a_leak_when_a_defence_is_off(monkeypatch, owner, defence, off, steps):
    monkeypatch.setattr(owner, defence, off)
    monkeypatch.setattr(closed.ClosedStaysClosed, "_read_everything", lambda _: None)
    monkeypatch.setattr(closed.ClosedStaysClosed, "favoured", steps)
    with pytest.raises(closed.Leak):
        closed.run(1, runs=8, steps=30)
