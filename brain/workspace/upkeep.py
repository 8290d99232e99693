"""Keeping a workspace sound, small and in step with its remote."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from brain.errors import BrainError, Problem
from brain.telemetry import measured
from brain.workspace.writing import Writing

if TYPE_CHECKING:
    from brain.consolidation.pruning import Pruned
    from brain.consolidation.run import Consolidated
    from brain.editing.edit import Change
    from brain.history.revisions import Revision
    from brain.maintenance.doctor import Checkup
    from brain.maintenance.stats import Stats
    from brain.sync.run import Synced


class Upkeep(Writing):
    def lint(self) -> list[Problem]:
        """The faults and doubtful lines in the workspace's files."""
        from brain.maintenance import lint

        return self._read(lint.lint)

    def fix(self, problems: Sequence[Problem], author: str | None = None) -> Change:
        """Accept, as a person, the rewrites that `lint` offered in these problems' `fix`."""
        from brain.maintenance.rule_lint import fix_operations

        return self.edit(self._read(fix_operations, problems), "human", author=author, reason="Accepted from lint.")

    @measured
    def prune(self, dry_run: bool = False) -> Pruned:
        """Take consumed events of over a week, and messages past `memory.keep_messages_days`, out of the journal."""
        from brain.consolidation import pruning

        self._need_owner("prune")
        return self._read(pruning.preview) if dry_run else self._write(pruning.prune)

    def stats(self) -> Stats:
        """How much the memory holds, and how much is waiting."""
        from brain.maintenance import stats

        self._need_owner("count")
        return self._read(stats.stats)

    def doctor(self) -> Checkup:
        """Check git, the index and the journal, and repair what can be repaired."""
        from brain.maintenance import doctor

        self._need_owner("repair")
        return doctor.doctor(self._handle)

    @measured
    def sync(self, remote: str = "origin") -> Synced:
        """Merge by entry with a git remote, given by name or address, and push. An unreachable one is a warning."""
        from brain.sync.run import sync

        self._need_owner("sync")
        return sync(self._handle, remote)

    def watch(self, stop: threading.Event) -> Iterator[Revision | Problem | Consolidated | Synced | BrainError]:
        """Commit a person's saves, and consolidate, sweep and sync when due, until `stop`; yield what happens."""
        from brain.consolidation.start import Schedule
        from brain.maintenance import watch
        from brain.quality.kill_criteria import enforce_daily
        from brain.quality.sweep import run
        from brain.sync import schedule as syncing

        self._need_owner("watch")
        self._handle.refuse_past()
        schedule = Schedule(self._handle, stop.is_set, lambda: enforce_daily(self._handle))
        sweeps = run.Schedule(self._handle, stop.is_set)
        syncs = syncing.Schedule()
        return watch.watch(
            self._handle,
            stop,
            lambda: (*syncs.look(self.config.sync_seconds, self.sync), *schedule.look(), *sweeps.look()),
        )
