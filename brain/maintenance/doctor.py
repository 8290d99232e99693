"""Checking git, the index and the journal, and mending what can be mended."""

from collections.abc import Iterator
from dataclasses import dataclass

from brain.editing.handle import Handle, plain_errors
from brain.editing.rescue import NOT_RESTORED
from brain.index import queries
from brain.index.access import OWNER
from brain.index.gaps import history_warnings
from brain.index.index import Index
from brain.store import git_locks
from brain.store.git import GitFailed
from brain.store.journal import is_segment
from brain.store.proposals import is_proposal


@dataclass(frozen=True)
class Checkup:
    """What `doctor` found; `problems` are what only a person can put right."""

    repaired: tuple[str, ...]
    problems: tuple[str, ...]


def doctor(handle: Handle) -> Checkup:
    handle.refuse_past()
    index, git = handle.index, handle.index.git
    repaired: list[str] = []
    problems: list[str] = []
    with plain_errors(), handle.writer.lock():
        with index.journal.lock():
            repaired += filter(None, [index.journal.mend()])
        if git.exists:
            try:
                repaired += handle.writer.recover()
                for note in handle.writer.rescue.take_notes():
                    (problems if NOT_RESTORED in note else repaired).append(note)
                if git.mend_index():
                    repaired.append("rebuilt git's index, which was damaged; whatever was staged needs `git add` again")
                git.check_objects()
            except GitFailed as error:
                return Checkup(tuple(repaired), (f"{error.message}\nrestore .git from a clone or a backup",))
            if obstacle := git_locks.obstacle(git):
                problems.append(f"{obstacle}; {obstacle.hint}")
        repaired += _mend_index(index)
    found = handle.read(OWNER, lambda view: view.problems())
    problems += [f"{p}; {p.hint}" for p in found if is_segment(p.path) or is_proposal(p.path)]
    problems += handle.read(OWNER, lambda view: history_warnings(view.index))
    return Checkup(tuple(repaired), tuple(problems))


def _mend_index(index: Index) -> Iterator[str]:
    before = index.rebuilds
    index.close()
    if not index.use(lambda: queries.is_sound(index)):
        index.rebuild()
    if index.rebuilds > before:
        yield "rebuilt the search index, which was damaged"
