"""A thread that works through a bounded queue."""

import threading
from collections import deque
from collections.abc import Callable

from brain.store import forks


class BackgroundQueue:
    """Runs jobs in order; they must not raise. Unlike an executor's, its thread cannot keep a process from exiting."""

    def __init__(self, name: str, capacity: int) -> None:
        self._name = name
        self._capacity = capacity
        self._closed = False
        self._after_fork()
        forks.renew_in_child(self)

    def _after_fork(self) -> None:
        """Start empty and without a thread. The jobs that wait at a fork are the parent's to run."""
        self._jobs: deque[Callable[[], None]] = deque()
        self._changed = threading.Condition()
        self._thread: threading.Thread | None = None
        self.is_busy = False

    def offer(self, job: Callable[[], None]) -> bool:
        """Queue a job without waiting. False if there is no room, or the worker is closed."""
        with self._changed:
            if self._closed or len(self._jobs) >= self._capacity:
                return False
            if self._thread is None:
                thread = threading.Thread(target=self._work, name=self._name, daemon=True)
                try:
                    thread.start()
                except RuntimeError:  # The process is ending, or may have no more threads.
                    return False
                self._thread = thread
            self._jobs.append(job)
            self._changed.notify()
            return True

    def close(self, timeout: float) -> int:
        """Take no more jobs, wait for those in the queue, and say how many were never started."""
        with self._changed:
            self._closed = True
            self._changed.notify()
        if self._thread:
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
