"""A limit on how often each token may call."""

import math
import time
from collections.abc import Callable, Hashable

from brain.server.replies import Refusal


class Rate:
    """A bucket for each key that holds one minute's requests and refills evenly. For the event loop's thread alone."""

    def __init__(self, per_minute: int, seconds: Callable[[], float] = time.monotonic) -> None:
        self._per_minute = per_minute
        self._seconds = seconds
        self._buckets: dict[Hashable, tuple[float, float]] = {}

    def spend(self, key: Hashable) -> None:
        now, per_second = self._seconds(), self._per_minute / 60
        left, then = self._buckets.get(key, (self._per_minute, now))
        left = min(self._per_minute, left + (now - then) * per_second)
        if left < 1:
            wait = math.ceil((1 - left) / per_second)
            message = f"a token may make {self._per_minute:,} requests a minute"
            raise Refusal(429, message, f"try again in {wait} s", {"Retry-After": str(wait)})
        self._buckets[key] = left - 1, now
