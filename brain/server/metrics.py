"""Counts and timings in Prometheus's text format. A label is a route's name or a status, never a caller's text."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator

from starlette.types import ASGIApp, Message, Receive, Scope, Send

_BUCKETS = ("0.005", "0.025", "0.1", "0.25", "1", "2.5", "10", "+Inf")


class Metrics:
    """For the event loop's thread alone."""

    def __init__(self) -> None:
        self.in_flight = 0
        self._requests: Counter[tuple[str, int]] = Counter()
        self._within: Counter[tuple[str, str]] = Counter()
        self._seconds: defaultdict[str, float] = defaultdict(float)

    def record(self, route: str, status: int, seconds: float) -> None:
        self._requests[route, status] += 1
        self._within.update((route, bound) for bound in _BUCKETS if seconds <= float(bound))
        self._seconds[route] += seconds

    def lines(self) -> Iterator[str]:
        yield "# TYPE brain_requests_in_flight gauge"
        yield f"brain_requests_in_flight {self.in_flight}"
        yield "# TYPE brain_requests_total counter"
        for (route, status), count in sorted(self._requests.items()):
            yield f'brain_requests_total{{route="{route}",status="{status}"}} {count}'
        yield "# TYPE brain_request_seconds histogram"
        for route, seconds in sorted(self._seconds.items()):
            for bound in _BUCKETS:
                yield f'brain_request_seconds_bucket{{route="{route}",le="{bound}"}} {self._within[route, bound]}'
            yield f'brain_request_seconds_sum{{route="{route}"}} {seconds:.6f}'
            yield f'brain_request_seconds_count{{route="{route}"}} {self._within[route, "+Inf"]}'


class Measured:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app = app
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        # 499 is the custom for a client that left before there was an answer.
        started, status = time.perf_counter(), 499

        async def noting(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        self._metrics.in_flight += 1
        try:
            await self._app(scope, receive, noting)
        except Exception:
            status = 500
            raise
        finally:
            self._metrics.in_flight -= 1
            self._metrics.record(getattr(scope.get("route"), "name", "none"), status, time.perf_counter() - started)
