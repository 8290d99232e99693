"""Whether the memory helps, and whether it has gone stale."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from brain.workspace.core import Core

if TYPE_CHECKING:
    from brain.checks.runner import Checked
    from brain.editing.edit import Change
    from brain.quality.bisect import Culprit
    from brain.quality.feedback import Receipt
    from brain.quality.health import Health
    from brain.quality.sweep.run import Swept


class Monitoring(Core):
    def receipt(self, id: str) -> Receipt:
        """What a digest or a lookup gave at the time."""
        from brain.quality import feedback

        return self._read(feedback.receipt, id)

    def feedback(
        self,
        receipt: str,
        helpful: bool | None = True,
        used: bool | None = None,
        wrong: bool = False,
        cross_user: bool = False,
    ) -> None:
        """Record whether an answer helped, drew on recall, was made `wrong` by it, or held another user's memory."""
        from brain.quality import feedback, kill_criteria

        self._handle.refuse_past()
        if receipt == "":  # A degraded digest has none, and that must not break the turn.
            return
        self._read(feedback.record_feedback, receipt, helpful, used, wrong, cross_user)
        kill_criteria.after_feedback(self._handle, receipt, wrong, cross_user)

    def health(self, weeks: int = 12) -> Health:
        """Drift by week, the hold-out margin and the kill criteria; one that is met trips now."""
        from brain.quality import health

        self._need_owner("see the health")
        return self._write(health.health, weeks)

    def lift(self, criterion: str, author: str | None = None, reason: str = "") -> Change:
        """Lift a kill criterion that has tripped, as a person."""
        from brain.quality import kill_criteria

        self._need_owner("lift a trip")
        return self._write(kill_criteria.lift, criterion, author, reason)

    def check(self) -> list[Checked]:
        """Ask every question of `checks.yaml`. A file that cannot be read whole is an error."""
        from brain.checks.runner import run_checks

        self._need_owner("run the checks")
        return self._read(run_checks)

    def bisect(self, name: str | None = None) -> Culprit:
        """Find what broke the check with this name, or the first one that fails. No file is touched."""
        from brain.quality.bisect import bisect

        self._need_owner("bisect")
        return self._read(bisect, name)

    def sweep(
        self, *, model: str | Literal[False] | None = None, base_url: str | None = None, api_key: str | None = None
    ) -> Swept:
        """Find the lines that a record or a newer line contradicts, and propose to remove them.

        The model is `brain.toml`'s, if it names one; `model=False` calls none.
        """
        from brain.quality.sweep.run import sweep

        self._need_owner("sweep")
        return sweep(self._handle, model, base_url, api_key)
