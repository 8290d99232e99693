"""Making, opening and narrowing a workspace."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Self

from brain import config
from brain.editing import setup
from brain.editing.handle import Handle, plain_errors
from brain.editing.writer import WriteTransaction
from brain.errors import NotFound
from brain.index.access import OWNER
from brain.store import merge_driver
from brain.telemetry import Telemetry
from brain.text.normalize import DEFAULT_SENSITIVITIES
from brain.times import Clock, system_clock
from brain.workspace.auditing import Auditing
from brain.workspace.deciding import Deciding
from brain.workspace.monitoring import Monitoring
from brain.workspace.reading import Reading
from brain.workspace.upkeep import Upkeep

if TYPE_CHECKING:
    from brain.history.log import Time


class Workspace(Reading, Deciding, Auditing, Monitoring, Upkeep):
    """One tenant's memory: a folder of markdown in a git repository of its own.

    It is safe to share between threads, and between processes by path.
    """

    @classmethod
    def create(
        cls, path: str | os.PathLike[str], template: str | os.PathLike[str] = "general", clock: Clock | None = None
    ) -> Self:
        """Make a workspace from `general`, `property` or a folder. Notes that are there already are kept."""
        root = setup.workspace_root(path)
        with plain_errors():
            setup.lay_out(root, template)
        workspace = cls.open(root, clock)
        workspace.edit([])
        return workspace

    @classmethod
    def open(cls, path: str | os.PathLike[str], clock: Clock | None = None, telemetry: Telemetry | None = None) -> Self:
        """Open a workspace. `clock` gives the time, with its zone; `telemetry` is told counts and timings."""
        root = setup.workspace_root(path)
        if not (root / config.FILE).is_file():
            raise NotFound(f"{root} is not a workspace: it has no {config.FILE}", f"make one with `brain init {root}`")
        workspace = cls(Handle.of(root, clock or system_clock, _judge_merge), OWNER, telemetry)
        _ = workspace.config
        merge_driver.install(workspace._handle.index.git)
        return workspace

    def view(self, user: str | None = None, sensitivities: Iterable[str] = DEFAULT_SENSITIVITIES) -> Self:
        """The same workspace with every read limited, history too."""
        if self._present:
            present, when = self._present
            return present.view(user, sensitivities).as_of(when)
        return type(self)(self._handle, self._access.narrowed(user, sensitivities), self._telemetry)

    def as_of(self, when: Time) -> Self:
        """The memory as it was at a commit or a time, read-only. A date means the end of that day."""
        from brain.history.past import open_past

        past = type(self)(self._read(open_past, when), self._access)
        past._present = self, when
        return past


def _judge_merge(write: WriteTransaction, merge: str) -> None:
    from brain.sync.merge.gate import judge

    judge(write, merge)
