"""A hook for counts and timings. It is never given content or a query, and by default there is none."""

import logging
import time
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

Telemetry = Callable[[str, Mapping[str, float]], object]
_log = logging.getLogger("brain")


class _Measurable(Protocol):
    _telemetry: Telemetry | None


_P = ParamSpec("_P")
_R = TypeVar("_R")
_Self = TypeVar("_Self", bound=_Measurable)


def measured(method: Callable[Concatenate[_Self, _P], _R]) -> Callable[Concatenate[_Self, _P], _R]:
    """Tell the hook the method's name, its `seconds`, whether it `failed`, and the numbers in its result."""

    @wraps(method)
    def timed(self: _Self, /, *arguments: _P.args, **keywords: _P.kwargs) -> _R:
        if self._telemetry is None:
            return method(self, *arguments, **keywords)
        started, counts = time.perf_counter(), {"failed": 1.0}
        try:
            result = method(self, *arguments, **keywords)
            counts = {"failed": 0, **_counts(result)}
            return result
        finally:
            try:
                self._telemetry(method.__name__, {"seconds": time.perf_counter() - started, **counts})
            except Exception:
                _log.exception("the telemetry hook failed")

    return timed


def _counts(result: Any) -> dict[str, float]:
    fields = {"results": result} if isinstance(result, list) else getattr(result, "__dict__", {})
    sizes = {name: len(value) for name, value in fields.items() if isinstance(value, list | tuple)}
    return sizes | {name: int(value) for name, value in fields.items() if isinstance(value, int)}
