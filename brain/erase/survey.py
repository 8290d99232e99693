"""Read everything that the workspace holds or ever held, in one pass."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from brain.erase.working_files import working_files
from brain.errors import BrainError
from brain.markdown.ids import id_of, is_document
from brain.markdown.model import Document, Entry, statements
from brain.markdown.parse import parse
from brain.store import erasure, files, repository
from brain.store.commits import FileChange, Message
from brain.store.git import Git
from brain.store.journal import is_segment, observations_in
from brain.store.log import with_merge_diffs
from brain.store.objects import blob_id, file_blobs
from brain.store.observation import Observation
from brain.store.proposals import Proposal, is_proposal, read_proposal

# A path with the id of a blob that it held.
Version = tuple[str, str]


@dataclass(frozen=True)
class CommitFiles:
    """A commit's changes, or those that are not committed yet."""

    message: Message
    files: list[FileChange]
    id: str = ""


class Survey:
    def __init__(self, git: Git) -> None:
        self.git = git
        self.head = git.head() or ""
        self.refs = repository.refs(git)
        self.stashes = repository.stashes(git)
        stashed = [line.split()[1].decode() for line in self.stashes]
        self.commits = with_merge_diffs(git, stashed, all_refs=True)
        self.staged = erasure.staged(git)
        committed = file_blobs(git, self.head)
        self._unstored: dict[str, bytes] = {}
        self.working = dict(self._read_working({*committed, *self.staged}))
        uncommitted = [
            FileChange(path, committed.get(path), self.working.get(path))
            for path in sorted({*committed, *self.working})
            if committed.get(path) != self.working.get(path)
        ]
        self.steps = [
            *(CommitFiles(c.message, c.files, c.id) for c in self.commits),
            CommitFiles(Message(""), uncommitted),
        ]
        # Oldest first, so that an entry's place in `entries` is its age.
        self.versions: list[Version] = list(dict.fromkeys(self._versions()))
        self.documents: dict[Version, Document] = {}
        self.entries: dict[str, Entry] = {}
        self.said: defaultdict[Version, list[str]] = defaultdict(list)
        self.observations: set[Observation] = set()
        self.proposals: list[Proposal] = []
        for version, data in self.contents(self.versions, "reading history"):
            self._take_in(version, data)
        self.current = {id for version in self.working.items() for id in self.said.get(version, ())}

    def _read_working(self, tracked: set[str]) -> Iterator[Version]:
        for path in working_files(self.git, tracked):
            if (data := files.read(self.git.root / path)) is not None:
                blob = blob_id(data, self.head) or ""
                if self.staged.get(path, ("", ""))[1] != blob:
                    self._unstored[blob] = data
                yield path, blob

    def _versions(self) -> Iterator[Version]:
        for step in self.steps:
            yield from ((change.path, change.after) for change in step.files if change.after)
        yield from ((path, blob) for path, (mode, blob) in self.staged.items() if mode.startswith("100"))

    def contents(self, versions: Iterable[Version], doing: str) -> Iterator[tuple[Version, bytes]]:
        versions = list(versions)
        stored = repository.read_objects(self.git, [b for _, b in versions if b not in self._unstored], doing)
        for path, blob in versions:
            yield (path, blob), self._unstored[blob] if blob in self._unstored else next(stored).data

    def _take_in(self, version: Version, data: bytes) -> None:
        path = version[0]
        if is_document(path):
            document = parse(id_of(path), data)
            # Only what names it: a long history of a large document would not fit in memory.
            self.documents[version] = replace(document, text="", entries=(), _sections=())
            self.said[version] = [self.entries.setdefault(entry.id, entry).id for entry in statements(document)]
        elif is_segment(path):
            self.observations.update(observations_in(path, data))
        elif is_proposal(path):
            with suppress(BrainError):
                self.proposals.append(read_proposal(path, data))

    def entries_of(self, path: str, blob: str | None) -> list[Entry]:
        return [self.entries[id] for id in self.said.get((path, blob or ""), ())]
