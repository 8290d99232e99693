"""Give each read of a workspace a fresh view, and each write a transaction."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import TypeVar

from brain.editing.writer import MergeJudge, Writer, WriteTransaction
from brain.errors import BrainError, Busy
from brain.index import queries
from brain.index.access import OWNER, Access
from brain.index.index import Index
from brain.index.snapshot import Snapshot
from brain.index.view import View
from brain.store.git import Git
from brain.times import Clock, read_clock

_Result = TypeVar("_Result")


@contextmanager
def plain_errors() -> Iterator[None]:
    """Report a failing disk as a `BrainError`."""
    try:
        yield
    except OSError as error:
        path = error.filename and str(error.filename)
        raise BrainError(
            error.strerror or str(error), "check the disk and its permissions", path, kind="storage"
        ) from error
    except sqlite3.Error as error:
        raise BrainError(
            f"the index failed: {error}", "check the disk, then run `brain doctor`", kind="storage"
        ) from error


class Handle:
    """What a workspace and all its views share."""

    def __init__(self, index: Index, clock: Clock, judge_merge: MergeJudge) -> None:
        self.index = index
        self._clock = clock
        self.writer = Writer(index.git, self.now, judge_merge)

    @classmethod
    def of(cls, root: Path, clock: Clock, judge_merge: MergeJudge) -> "Handle":
        return cls(Index(root, Git(root)), clock, judge_merge)

    def now(self) -> datetime:
        return read_clock(self._clock)

    def refuse_past(self) -> None:
        if self.index.pinned:
            raise BrainError("the past is read-only", "write through the workspace itself")

    def read(self, access: Access, work: Callable[[View], _Result]) -> _Result:
        def on_fresh_view() -> _Result:
            self.index.refresh()
            return work(View(Snapshot(self.index, self.now()), access))

        with plain_errors():
            if not self.index.pinned and self.writer.recover_if_free():
                self.index.distrust()
            return self.index.use(on_fresh_view)

    def write(self, access: Access, work: Callable[[WriteTransaction], _Result]) -> _Result:
        self.refuse_past()
        with plain_errors():
            return self.writer.write(access, work)

    def judge_merges(self) -> None:
        """Put new merges through the gate, since a plain `git pull` cannot open a review itself."""
        if not self.index.pinned and self.read(OWNER, lambda view: queries.unjudged_merges(view.index)):
            with suppress(Busy):
                self.write(OWNER, lambda write: None)

    def close(self) -> None:
        self.index.close()
        self.writer.close()
