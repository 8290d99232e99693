"""Who changed what, and taking it back."""

from __future__ import annotations

from typing import TYPE_CHECKING

from brain.telemetry import measured
from brain.workspace.core import Core

if TYPE_CHECKING:
    from brain.editing.edit import Change
    from brain.erase.report import Erased
    from brain.history.changes import EntryChange
    from brain.history.log import Time
    from brain.history.revisions import Revision
    from brain.history.why import Blame, Why


class Auditing(Core):
    def log(
        self,
        doc: str | None = None,
        author: str | None = None,
        origin: str | None = None,
        since: Time | None = None,
        until: Time | None = None,
        limit: int | None = None,
    ) -> list[Revision]:
        """The commits, newest first, each with its changes to entries."""
        from brain.history import log

        return self._read(log.log, doc, author, origin, since, until, limit)

    def diff(self, since: Time | None = None, until: Time | None = None, doc: str | None = None) -> list[EntryChange]:
        """The entries that differ between two commits or times; by default the last commit and the files now."""
        from brain.history import log

        return self._read(log.diff, since, until, doc)

    def blame(self, doc: str) -> list[Blame]:
        """Each entry of a document, with who wrote it and when."""
        from brain.history import why

        return self._read(why.blame, doc)

    def why(self, id: str) -> Why:
        """Who wrote an entry, when, why, on what evidence and in place of what. The entry may be gone."""
        from brain.history import why

        return self._read(why.why, id)

    def undo(self, commit: str, author: str | None = None, reason: str = "") -> Change:
        """Take a commit back with a new one. Later edits stay, and `warnings` says where they were in the way."""
        from brain.history import undo

        self._need_owner("undo")
        return self._write(undo.undo, commit, author, reason)

    @measured
    def erase(
        self,
        text: str | None = None,
        entry: str | None = None,
        doc: str | None = None,
        user: str | None = None,
        speaker: str | None = None,
        dry_run: bool = False,
    ) -> Erased:
        """Remove one thing for good from the files, the journal and all of history, and verify that it is gone."""
        from brain.erase import run

        self._need_owner("erase")
        given = {"text": text, "entry": entry, "doc": doc, "user": user, "speaker": speaker}
        return run.erase(self._handle, given, dry_run)
