"""Changing the memory: edits, observations, consolidation and review."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from brain.editing import observing, setup
from brain.editing.observing import Observed
from brain.markdown.operations import Merge, Operation
from brain.store.observation import Observation
from brain.store.proposals import Proposal
from brain.telemetry import measured
from brain.workspace.core import Core, listed

if TYPE_CHECKING:
    from brain.consolidation.run import Consolidated
    from brain.editing.edit import Change
    from brain.history.log import Time
    from brain.importers.report import Imported


class Writing(Core):
    @measured
    def edit(
        self,
        operations: Iterable[Operation],
        source: str = "agent",
        evidence: Iterable[str | Observation] = (),
        author: str | None = None,
        reason: str = "",
    ) -> Change:
        """Apply all the operations in one commit, or propose them all. Pending hand edits are committed first."""
        from brain.editing import edit

        checked = edit.checked(operations, reason)
        cited = listed(evidence)
        return self._write(edit.edit, checked, source, cited, author, reason)

    @measured
    def observe(
        self,
        text: str,
        source: str,
        kind: str = "message",
        about: str | None = None,
        section: str | None = None,
        key: str | None = None,
        speaker: str | None = None,
        user: str | None = None,
        session: str | None = None,
        at: Time | None = None,
        id: str | None = None,
        tags: Sequence[str] = (),
        sensitivity: str | None = None,
    ) -> Observation:
        """Put an observation in the journal. It is on disk and recallable on return; the same id twice is once."""
        fields = {name: value for name, value in locals().items() if name != "self"}
        observation = observing.prepare(self._handle, self._access, fields)
        observing.record(self._handle, [observation], may_repeat=id is not None)
        return observation

    @measured
    def observe_many(self, observations: Iterable[Mapping[str, Any]]) -> Observed:
        """Observe each mapping of `observe`'s fields. If one of them is wrong, none is written."""
        return observing.record_many(self._handle, self._access, observations)

    @measured
    def consolidate(
        self,
        dry_run: bool = False,
        *,
        model: str | Literal[False] | None = None,
        base_url: str | None = None,
        api_key: str | None = None,
    ) -> Consolidated:
        """Turn pending facts and records into lines; with a model, messages too. Check `problems` for what failed.

        The model is `model`, or else the one that `brain.toml` names; `False` means none.
        """
        from brain.consolidation import start
        from brain.quality.kill_criteria import enforce_daily

        self._need_owner("consolidate")
        if not dry_run:
            enforce_daily(self._handle)
        return start.consolidate(self._handle, dry_run, model, base_url, api_key)

    def import_memory(self, path: str | os.PathLike[str], source: str = "human", dry_run: bool = False) -> Imported:
        """Bring in a folder of notes, a file such as CLAUDE.md, a chat transcript or a mem0 export."""
        from brain.importers.memories import import_memory

        self._need_owner("import")
        return import_memory(self._handle, Path(path).expanduser(), source, dry_run)

    def pin(self, id: str, author: str | None = None) -> Change:
        """Pin an entry, as a person."""
        from brain.editing.pins import pinning

        return self.edit([self._read(pinning, id, True)], "human", author=author)

    def unpin(self, id: str, author: str | None = None) -> Change:
        """Unpin an entry, as a person."""
        from brain.editing.pins import pinning

        return self.edit([self._read(pinning, id, False)], "human", author=author)

    def merge(self, doc: str, into: str, author: str | None = None) -> Change:
        """Merge one document into another, as a person."""
        return self.edit([Merge(doc, into)], "human", author=author)

    def configure(self, name: str, value: str) -> None:
        """Change one setting of `brain.toml`, as a person; the file's comments stay."""
        self._need_owner("configure")
        self._write(setup.set_setting, name, value)

    def proposals(self) -> list[Proposal]:
        """The machine edits that wait for a person, oldest first."""
        from brain.editing import review

        self._handle.judge_merges()
        return self._read(review.listed)

    @measured
    def approve(self, id: str, author: str | None = None) -> Change:
        """Apply a proposal as `stated`. If its target has changed, close it and raise `Conflict`."""
        from brain.editing import review

        return self._write(review.approve, id, author)

    @measured
    def reject(self, id: str, author: str | None = None, reason: str = "") -> Change:
        """Close a proposal. Its text stays out unless there is new evidence and a person says yes."""
        from brain.editing import review

        return self._write(review.reject, id, author, reason)
