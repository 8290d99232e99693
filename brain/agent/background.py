"""A thread that works through a bounded queue."""

import threading
from collections import deque
from collections.abc import Callable


class BackgroundQueue:
    """Runs jobs in order; they must not raise. Unlike an executor's, its thread cannot keep a process from exiting."""

    def __init__(self, name: str, capacity: int) -> None:
        self._capacity = capacity
        self._jobs: deque[Callable[[], None]] = deque()
        self._changed = threading.Condition()
        self._closed = False
        self.is_busy = False
        self._thread = threading.Thread(target=self._work, name=name, daemon=True)
        self._thread.start()

    def offer(self, job: Callable[[], None]) -> bool:
        """Queue a job without waiting. False if there is no room, or the worker is closed."""
        with self._changed:
            if self._closed or len(self._jobs) >= self._capacity:
                return False
            self._jobs.append(job)
            self._changed.notify()
            return True

    def close(self, timeout: float) -> int:
        """Take no more jobs, wait for those in the queue, and say how many were never started."""
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._thread.join(timeout)
        with self._changed:
            left = len(self._jobs)
            self._jobs.clear()
            return left

    def _work(self) -> None:
        while True:
            with self._changed:
                self.is_busy = False
                self._changed.wait_for(lambda: self._jobs or self._closed)
                if not self._jobs:
                    return
                job, self.is_busy = self._jobs.popleft(), True
            job()
