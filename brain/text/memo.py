"""Keep what a slow function says of a text, since the same lines are judged in digest after digest."""

from collections.abc import Callable
from typing import Any, TypeVar

_Result = TypeVar("_Result")
# The limit is on characters, since one message may be as long as a thousand others.
_MAX_CHARS, _CHARS_AN_ITEM = 600_000, 150
_MEMOS: list["_Memo"] = []


class _Memo(dict[str, Any]):
    def __init__(self, function: Callable[[str], Any]) -> None:
        self._function, self._chars = function, 0

    def __missing__(self, text: str) -> Any:
        result, size = self._function(text), len(text) + _CHARS_AN_ITEM
        if self._chars + size > _MAX_CHARS:
            self.clear()
        if size <= _MAX_CHARS:
            self[text] = result
            self._chars += size
        return result

    def clear(self) -> None:
        super().clear()
        self._chars = 0


def memoized(function: Callable[[str], _Result]) -> Callable[[str], _Result]:
    """Keep the results of a function that depends on its text alone, until `forget_texts` or until they are many."""
    _MEMOS.append(_Memo(function))
    return _MEMOS[-1].__getitem__


def forget_texts() -> None:
    """Drop every text that is kept, as after an erasure."""
    for memo in _MEMOS:
        memo.clear()
