"""Any order of hand edits and machine edits, against a model that knows each line's place and origin."""

import itertools
import shutil
import tempfile
from datetime import timedelta
from pathlib import Path

import pytest
import steps
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test
from support import git

from brain import Add, Remove, Replace, Workspace

SECTIONS = ("Notes", "Quirks")
picks = st.integers(0, 99)
sections = st.sampled_from(SECTIONS)
has_lines = precondition(lambda self: self.lines)


class MixedEdits(RuleBasedStateMachine):
    def __init__(self, folder, clock):
        super().__init__()
        self.root = Path(tempfile.mkdtemp(dir=folder))
        self.clock = clock
        self.numbers = itertools.count()
        self.docs = ["north", "south"]
        # Text to [document, section, origin]. No two texts share a word, so none passes for a rewording of another.
        self.lines = {}
        self.facts = {}
        self.asked = {}
        for doc in self.docs:
            first = self.fresh()
            self.file(doc).write_text(f"## Notes\n- {first}\n\n## Quirks\n")
            self.lines[first] = [doc, "Notes", "hand"]
        # Each file keeps a line that no rule touches, by which a renamed file is known.
        self.fixed, self.lines = self.lines, {}
        self.ws = Workspace.create(self.root, clock=clock)
        # A line moved to another file reads as the person's until the move is committed.
        self.travelled = set()
        self.machine_adds(0, "Notes", 2)
        self.host_observes(1, "Quirks")
        self.consolidate()

    def fresh(self):
        number = next(self.numbers)
        self.clock.now += timedelta(minutes=1)
        return f"w{number}a w{number}b"

    def file(self, doc):
        return self.root / f"{doc}.md"

    def pick(self, number, among=None):
        among = list(self.lines if among is None else among)
        return among[number % len(among)]

    def rewrite(self, doc, change):
        self.file(doc).write_text("".join(map(change, self.file(doc).read_text().splitlines(keepends=True))))

    def insert(self, doc, section, text):
        self.rewrite(doc, lambda line: f"{line}- {text}\n" if line == f"## {section}\n" else line)

    def cut(self, text):
        self.rewrite(self.lines[text][0], lambda line: "" if text in line else line)

    def id_of(self, text):
        return next(entry.id for entry in self.ws.read(self.lines[text][0]).entries if entry.text == text)

    @rule(doc=picks, section=sections)
    def person_adds(self, doc, section):
        text, doc = self.fresh(), self.pick(doc, self.docs)
        self.insert(doc, section, text)
        self.lines[text] = [doc, section, "hand"]

    @rule(doc=picks)
    def person_appends(self, doc):
        text, doc = self.fresh(), self.pick(doc, self.docs)
        with self.file(doc).open("a") as stream:
            stream.write(f"- {text}\n")
        self.lines[text] = [doc, SECTIONS[-1], "hand"]

    @has_lines
    @rule(line=picks)
    def person_rewords(self, line):
        old, new = self.pick(line), self.fresh()
        doc, section, _ = self.lines.pop(old)
        self.rewrite(doc, lambda line: line.replace(old, new))
        self.lines[new] = [doc, section, "hand"]

    @has_lines
    @rule(line=picks)
    def person_deletes(self, line):
        text = self.pick(line)
        self.cut(text)
        del self.lines[text]

    @has_lines
    @rule(line=picks, doc=picks, section=sections)
    def person_moves(self, line, doc, section):
        text, doc = self.pick(line), self.pick(doc, self.docs)
        self.cut(text)
        self.insert(doc, section, text)
        if doc != self.lines[text][0]:
            self.travelled.add(text)
        self.lines[text][:2] = doc, section

    @rule(doc=picks, bullet=st.sampled_from(["- ", " - ", "* ", "-   "]))
    def person_reindents(self, doc, bullet):
        self.rewrite(self.pick(doc, self.docs), lambda line: bullet + line.lstrip(" -*") if "w" in line else line)

    @precondition(lambda self: not self.facts)
    @rule(doc=picks)
    def person_renames_a_file(self, doc):
        old, new = self.pick(doc, self.docs), f"d{next(self.numbers)}"
        self.file(old).rename(self.file(new))
        self.docs[self.docs.index(old)] = new
        for place in (*self.lines.values(), *self.fixed.values()):
            place[0] = new if place[0] == old else place[0]

    @rule()
    def person_commits(self):
        git(self.root, "add", "--all")
        git(self.root, "commit", "-qm", "Mine", "--allow-empty")
        self.travelled.clear()

    @rule(doc=picks, section=sections, times=st.integers(1, 3))
    def machine_adds(self, doc, section, times):
        texts, doc = [self.fresh() for _ in range(times)], self.pick(doc, self.docs)
        assert self.ws.edit([Add(doc, section, text) for text in texts]).status == "applied"
        self.lines |= {text: [doc, section, "inferred"] for text in texts}

    @has_lines
    @rule(line=picks, remove=st.booleans())
    def machine_changes(self, line, remove):
        old, new = self.pick(line), None if remove else self.fresh()
        change = self.ws.edit([Replace(self.id_of(old), new) if new else Remove(self.id_of(old))])
        if self.lines[old][2] == "inferred":
            assert change.status == "applied"
            self.replace(old, new, "inferred")
        else:
            assert change.status == "proposed"
            self.asked[change.proposal] = old, new

    def replace(self, old, new, origin):
        doc, section, _ = self.lines.pop(old)
        if new:
            self.lines[new] = [doc, section, origin]

    @precondition(lambda self: self.asked)
    @rule()
    def person_approves(self):
        id, (old, new) = self.asked.popitem()
        if any(proposal.id == id and not proposal.stale for proposal in self.ws.proposals()):
            assert self.ws.approve(id).status == "applied"
            self.replace(old, new, "stated")

    @rule(doc=picks, section=sections)
    def host_observes(self, doc, section):
        text, doc = self.fresh(), self.pick(doc, self.docs)
        self.ws.observe(text, source="human", kind="fact", about=doc, section=section)
        self.facts[text] = [doc, section, "stated"]

    @rule()
    def consolidate(self):
        assert self.ws.consolidate().applied == len(self.facts)
        self.lines |= self.facts
        self.facts = {}

    def found(self):
        return sorted((e.text, [doc, e.section, e.origin]) for doc in self.docs for e in self.ws.read(doc).entries)

    @invariant()
    def the_files_hold_the_models_lines(self):
        found, expected = self.found(), self.lines | self.fixed
        assert [text for text, _ in found] == sorted(expected)
        for text, place in found:
            assert place == expected[text] or (text in self.travelled and place == [*expected[text][:2], "hand"])

    def derived(self):
        found = self.found(), self.ws.digest("w2a w5a w8a").text
        tables = ("claims", "removals", "consumed", "pending", "renames", "stale_saves")
        return found, [sorted(self.ws._handle.index.db.run(f"SELECT * FROM {table}"), key=repr) for table in tables]

    def teardown(self):
        with self.ws:
            self.ws.edit([])
            self.travelled.clear()
            self.the_files_hold_the_models_lines()
            followed = self.derived()
            self.ws.close()
            shutil.rmtree(self.root / ".brain/cache")
            assert self.derived() == followed


@pytest.mark.slow
def test_mixed_edits_keep_every_text_and_origin_and_a_rebuilt_index_agrees(tmp_path, clock, monkeypatch):
    steps.hurry(monkeypatch)
    start = clock.now

    def machine():
        clock.now = start
        return MixedEdits(tmp_path, clock)

    run_state_machine_as_test(machine, settings=settings(max_examples=10, stateful_step_count=25))
