"""Progress of long work, through the `brain` logger."""

import logging
import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

_Item = TypeVar("_Item")
_EVERY_SECONDS = 2.0
_log = logging.getLogger("brain")


def batches(items: Sequence[_Item], size: int, doing: str) -> Iterator[Sequence[_Item]]:
    """Yield the items in batches, and say how far it has come once it takes a while."""
    told = time.monotonic()
    for start in range(0, len(items), size):
        if time.monotonic() - told > _EVERY_SECONDS:
            _log.info("%s: %s of %s", doing, f"{start:,}", f"{len(items):,}")
            told = time.monotonic()
        yield items[start : start + size]
