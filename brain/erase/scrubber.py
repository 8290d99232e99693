"""Take an erasure's targets out of each file, past or present."""

import csv
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count

from brain.erase import documents
from brain.erase.phrase import MARK, Phrase
from brain.erase.survey import Survey, Version
from brain.erase.targets import Targets, name_key
from brain.errors import BrainError
from brain.markdown.ids import SYSTEM_FOLDERS, collision_key, id_of, is_document
from brain.markdown.model import Entry
from brain.markdown.parse import parse
from brain.store.journal import is_segment, observation_in
from brain.store.proposals import is_proposal, read_proposal
from brain.text.encoding import decode
from brain.text.normalize import split_lines

HASH = re.compile(rb"\b[a-z2-7]{10}\b")


class Scrubber:
    """Scrubs files. Give it the documents first: the other files are cleared of the ids that those lose."""

    def __init__(self, survey: Survey, targets: Targets) -> None:
        self.targets = targets
        self.phrases = [targets.phrase] if targets.phrase else []
        changed = (change.path for step in survey.steps for change in step.files)
        self.renamed = dict(self._renames({*changed, *survey.staged}))
        self.successors: dict[str, Entry] = {}
        # Ids and hashes that derive from erased text.
        self.traces = set(targets.entries)
        self.proposals: set[str] = set()
        self.jobs: set[str] = set()
        # The lines that lose words or go, other than entries, observations and job rows; each with its path.
        self.struck: dict[tuple[str, str], None] = {}
        self._quoted_in = {survey.entries[id].doc for id in targets.entries if id in survey.entries}

    def _renames(self, paths: set[str]) -> Iterator[tuple[str, str]]:
        taken = set(map(collision_key, paths))
        for phrase in self.phrases:
            for path in sorted(filter(phrase.is_in, paths)):
                marks = (MARK if number == 1 else f"{MARK}-{number}" for number in count(1))
                new = next(p for mark in marks if collision_key(p := phrase.redact(path, mark)) not in taken)
                if _role(new) != _role(path):
                    raise BrainError("the text is part of a file name that brain needs", "give more of the text")
                taken.add(collision_key(new))
                yield path, new

    def scrub(self, version: Version, data: bytes) -> bytes | None:
        """The new bytes; `None` if the whole file goes."""
        path = version[0]
        if version in self.targets.versions:
            return None
        if is_document(path):
            return self._document(path, data)
        if is_segment(path):
            return self.without_traces(b"".join(self._kept_lines(path, data))) or (None if data else data)
        if is_proposal(path) and self._takes_proposal(path, data):
            self.proposals.add(path)
            return None
        if path.startswith("_jobs/") and path.endswith(".csv"):
            with suppress(BrainError, csv.Error):
                data = self._jobs(path, data)
        return self._strike(path, data, self.phrases)

    def _strike(self, path: str, data: bytes, phrases: list[Phrase]) -> bytes | None:
        new = documents.redacted(data, phrases)
        if new is None:
            self.struck[path, "the whole file, which is not text"] = None
        elif new != data:
            kept = set(_lines(new))
            self.struck |= {(path, line): None for line in _lines(data) if line not in kept}
        return new

    def _kept_lines(self, path: str, data: bytes) -> Iterator[bytes]:
        for line in data.splitlines(keepends=True):
            if not self._takes_line(line):
                yield line
            elif not observation_in(line):
                self.struck[path, line.decode(errors="replace")] = None

    def without_traces(self, data: bytes) -> bytes:
        return HASH.sub(lambda found: MARK.encode() if found[0].decode() in self.traces else found[0], data)

    def has_trace(self, data: bytes) -> bool:
        return self.without_traces(data) != data

    def holds(self, content: str | bytes) -> bool:
        return any(phrase.is_in(content) for phrase in self.phrases)

    def _document(self, path: str, data: bytes) -> bytes | None:
        doc, ids = id_of(path), self.targets.entries
        if doc not in self._quoted_in and path not in self.renamed and not self.holds(data):
            return data
        old = parse(doc, data)
        phrases = self.phrases if old._whole else [*self.phrases, *self.targets.quotes]
        new = self._strike(path, documents.without(old, data, ids), phrases)
        if new is not None and (new != data or path in self.renamed):
            document = parse(id_of(self.renamed.get(path, path)), new)
            documents.refuse_exposure(old, document, ids)
            self.successors.update(documents.successors(old, document, ids))
        return new

    def _takes_line(self, line: bytes) -> bool:
        if observation := observation_in(line):
            return observation.id in self.targets.observations
        # A torn or mangled line: all that can be done is to look at its bytes.
        names = (*self.targets.observations, *filter(None, (self.targets.user, self.targets.speaker)))
        is_named = any(json.dumps(name, ensure_ascii=False).encode() in line for name in names)
        return is_named or any(phrase.is_in(line) for phrase in (*self.phrases, *self.targets.quotes))

    def _takes_proposal(self, path: str, data: bytes) -> bool:
        targets = self.targets
        if self.holds(data) or self.has_trace(data):
            return True
        try:
            proposal = read_proposal(path, data)
        except BrainError:
            return self._takes_line(data)
        return (
            bool(targets.observations.intersection(proposal.evidence))
            or targets.is_person(proposal.author)
            or any(name_key(t.doc) in targets.names or (t.user and t.user == targets.user) for t in proposal.targets)
        )

    def _jobs(self, path: str, data: bytes) -> bytes:
        text, encoding = decode(data, path)
        rows = _rows(split_lines(text))
        columns, kept = next(rows, ([], ""))
        for cells, typed in rows:
            if any(map(self.holds, (typed, *cells))) or any(map(self._takes_cell, columns, cells)):
                self.jobs.add(typed.strip())
            else:
                kept += typed
        return encoding.encode(kept, path)

    def _takes_cell(self, column: str, cell: str) -> bool:
        targets = self.targets
        is_persons_column = column.strip().lower() == ("user" if targets.user else "speaker")
        is_person = is_persons_column and targets.is_person(cell.strip())
        return is_person or bool(targets.names and name_key(cell) in targets.names)


def _lines(data: bytes) -> list[str]:
    try:
        return decode(data, "")[0].splitlines()
    except BrainError:
        return data.decode(errors="replace").splitlines()


def _rows(lines: list[str]) -> Iterator[tuple[list[str], str]]:
    """Each row's cells, and the lines it was typed on."""
    reader, start = csv.reader(lines), 0
    for cells in reader:
        yield cells, "".join(lines[start : reader.line_num])
        start = reader.line_num


def _role(path: str) -> tuple[bool, ...]:
    tests = (is_document, is_segment, is_proposal)
    named = ("brain.toml", "checks.yaml", "workspace.md", *SYSTEM_FOLDERS)
    return (*(test(path) for test in tests), *(path.partition("/")[0] == name for name in named))
