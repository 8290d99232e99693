"""Typed decisions, and the job history behind their guesses."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from datetime import date
from typing import TYPE_CHECKING, Literal

from brain.editing.writer import WriteTransaction
from brain.telemetry import measured
from brain.workspace.core import listed
from brain.workspace.writing import Writing

if TYPE_CHECKING:
    from brain.history.log import Time
    from brain.importers.report import Imported
    from brain.rules.approval import Amount, Approval
    from brain.rules.job_history import Job
    from brain.rules.listing import RuleLine
    from brain.rules.route import Route
    from brain.rules.vendors import Vendor


class Deciding(Writing):
    @measured
    def route(
        self,
        topic: str,
        at: str | None = None,
        when: str | Sequence[str] = (),
        on: Time | None = None,
        exclude: str | Sequence[str | Vendor] = (),
    ) -> Route:
        """Which vendor to send for `topic` at a place, with the lines that say so."""
        from brain.quality.feedback import with_receipt
        from brain.rules import route

        return self._read(lambda s: with_receipt(s, route.route(s, topic, at, listed(when), on, listed(exclude))))

    @measured
    def approval(
        self,
        topic: str,
        at: str | None = None,
        amount: Amount | None = None,
        emergency: bool = False,
        on: Time | None = None,
    ) -> Approval:
        """Whether to ask before spending `amount`. No rule gives `unknown`, never `not_required`."""
        from brain.quality.feedback import with_receipt
        from brain.rules import approval

        return self._read(lambda s: with_receipt(s, approval.approval(s, topic, at, amount, emergency, on)))

    def rules(self, at: str | None = None, on: Time | None = None) -> list[RuleLine]:
        """Every rule line in force at a place, nearest first, and how it was understood."""
        from brain.rules.listing import rules_at

        return self._read(rules_at, at, on)

    @measured
    def import_jobs(
        self,
        path: str | os.PathLike[str],
        map: Mapping[str, str] | None = None,
        dates: Literal["dmy", "mdy"] | None = None,
        dry_run: bool = False,
    ) -> Imported:
        """Import an export of orders, or a directory, in one commit. `map` gives fields their headers."""
        from brain.importers.jobs import export, run

        self._need_owner("import")
        found = export.read_export(path, self.config, map, dates)
        return self._read(run.preview, found) if dry_run else self._write(run.run, found)

    def log_job(
        self, topic: str, at: str, vendor: str, id: str | None = None, on: date | str | None = None, asked: bool = False
    ) -> Job:
        """Add one job to the history. It is committed on return; the same id twice is once.

        `asked` says that somebody was asked to approve it.
        """
        from brain.consolidation.patterns import notice_after
        from brain.importers.jobs import live
        from brain.store.events import APPROVAL_ASKED

        def log_and_notice(write: WriteTransaction) -> Job:
            job = live.log_job(write, topic, at, vendor, id, on)
            if asked and self.config.ingest:
                self.observe(job.topic, "record", "event", job.place, key=APPROVAL_ASKED, at=on, id=f"asked:{job.id}")
                write.snapshot.index.follow_journal()
            notice_after(write, job)
            return job

        return self._write(log_and_notice)
