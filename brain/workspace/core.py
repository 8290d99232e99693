"""What every part of the front shares."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Self, TypeVar

from brain.config import Config
from brain.editing.handle import Handle, plain_errors
from brain.editing.writer import WriteTransaction
from brain.errors import BrainError
from brain.index.access import OWNER, Access
from brain.index.snapshot import Snapshot
from brain.telemetry import Telemetry

if TYPE_CHECKING:
    from brain.history.log import Time

_P = ParamSpec("_P")
_R = TypeVar("_R")


def listed(given: object) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given] if given else []


class Core:
    def __init__(self, handle: Handle, access: Access = OWNER, telemetry: Telemetry | None = None) -> None:
        self._telemetry = telemetry
        self._handle = handle
        self._access = access
        self._present: tuple[Self, Time] | None = None

    def close(self) -> None:
        """Let go of the index. A later call opens it again."""
        self._handle.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def path(self) -> Path:
        return self._handle.index.git.root

    @property
    def config(self) -> Config:
        with plain_errors():
            return self._handle.index.config

    def _read(self, work: Callable[Concatenate[Snapshot, _P], _R], *args: _P.args, **kwargs: _P.kwargs) -> _R:
        return self._handle.read(self._access, lambda snapshot: work(snapshot, *args, **kwargs))

    def _write(self, work: Callable[Concatenate[WriteTransaction, _P], _R], *args: _P.args, **kwargs: _P.kwargs) -> _R:
        return self._handle.write(self._access, lambda write: work(write, *args, **kwargs))

    def _need_owner(self, action: str) -> None:
        if not self._access.every_user:
            raise BrainError(f"a view cannot {action}", "use the workspace itself")
