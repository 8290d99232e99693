"""Three clones, any order of edits and syncs: they end alike, and nothing that a person wrote is lost."""

from itertools import count

import pytest
from clones import Clones, places_holding
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support import fact, file_of, hand_append, hand_edit

from brain import Add, Remove, Replace, Workspace

pytestmark = pytest.mark.slow

DOCS = ("heron", "egret")
ACTIONS = (
    *("sync",) * 4,
    *("type", "retype", "delete", "add", "replace", "remove", "tell", "consolidate", "review", "erase"),
)
STEPS = st.lists(st.tuples(st.integers(0, 2), st.sampled_from(ACTIONS), st.integers(0, 7)), min_size=14, max_size=22)


class Story:
    """Every line is one word that is used once. Those that a person types begin with `hand`."""

    def __init__(self):
        self._numbers = count(1000)
        self.typed, self.said, self.erased = {"hand0001", "hand0002"}, set(), set()

    def _word(self, kind):
        return f"{kind}{next(self._numbers)}"

    def act(self, ws, action, pick):
        doc = DOCS[pick == 7]
        entries = ws.read(doc).entries
        line = entries[pick % len(entries)] if entries else None
        match action:
            case "sync":
                assert ws.sync().status == "synced"
            case "type":
                self.typed.add(word := self._word("hand"))
                hand_append(ws, f"- {word}\n", doc)
            case "retype" if line:
                self.typed ^= {word := self._word("hand"), *self.typed & {line.text}}
                hand_edit(ws, line.text, word, doc)
            case "delete" if line:
                self.typed.discard(line.text)
                hand_edit(ws, f"- {line.text}\n", "", doc)
            case "add":
                ws.edit([Add(doc, "Notes", self._word("made"), key="Code" if pick % 2 else None)])
            case "replace" if line:
                ws.edit([Replace(line.id, self._word("made"))])
            case "remove" if line:
                ws.edit([Remove(line.id)])
            case "tell":
                self.said.add(word := self._word("made"))
                fact(ws, word, about=doc, section="Notes")
            case "consolidate":
                ws.consolidate()
            case "review" if proposals := ws.proposals():
                proposal = proposals[pick % len(proposals)]
                if pick % 2 or proposal.stale:
                    ws.reject(proposal.id)
                else:
                    self.typed -= {word for word in self.typed if word in proposal.question}
                    ws.approve(proposal.id)
            case "erase" if line and not self.erased and places_holding(self.remote, line.text):
                self.erased.add(word := line.text.split()[-1])
                ws.erase(text=word)


def memory_of(ws):
    lines = [(doc, entry.text, entry.origin) for doc in DOCS for entry in ws.read(doc).entries]
    return lines, [proposal.question for proposal in ws.proposals()]


@settings(max_examples=4)
@given(STEPS)
@example([(n, action, n) for action in ("retype", "replace", "tell", "sync", "consolidate") for n in range(3)])
def test_three_clones_converge(tmp_path_factory, clock, steps):
    folder = tmp_path_factory.mktemp("clones")
    first = Workspace.create(folder / "first", clock=clock)
    for doc in DOCS:
        file_of(first, doc).write_text("## Notes\n" + "- hand0001\n- hand0002\n" * (doc == "heron"))
    first.edit([Add("heron", "Notes", "made0001"), Add("heron", "Notes", "made0002")])
    clones, story = Clones(first, folder, clock), Story()
    story.remote = clones.remote
    clones.another(), clones.another()

    for number, action, pick in steps:
        clock.advance(minutes=1)
        story.act(clones.all[number], action, pick)
    clones.settle()

    lines, questions = memory_of(newcomer := clones.another())
    assert [memory_of(ws) for ws in clones.all] == [(lines, questions)] * 4
    words = [text.split()[-1] for _, text, _ in lines]
    assert len(set(words)) == len(words) and all(word[:4] in ("hand", "made") for word in words)
    assert story.typed - story.erased <= set(words)
    assert all(origin != "hand" for _, text, origin in lines if "made" in text)
    assert all(places_holding(newcomer, word) for word in story.said - story.erased)
    assert [places_holding(at, word) for word in story.erased for at in (*clones.all, clones.remote)] in ([], [[]] * 5)
    for ws in clones.all:
        ws.close()
