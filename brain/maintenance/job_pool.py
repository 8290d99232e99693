"""Run the jobs of many workspaces one after another, but go on with the next while one waits for its remote."""

import threading
from collections.abc import Callable, Hashable
from functools import partial

from brain.store.transport import supervised

# Each has a workspace open and a git running, and a process commonly has 1,024 file descriptors.
MAX_JOBS = 32


class JobPool:
    """Gives each job a thread. What a job raises is raised by the next `run` or `join`."""

    def __init__(self, stopped: Callable[[], bool]) -> None:
        self._stopped = stopped
        self._changed = threading.Condition()
        self._is_waiting: dict[Hashable, bool] = {}
        self._errors: list[BaseException] = []

    def is_running(self, key: Hashable) -> bool:
        return key in self._is_waiting

    def run(self, key: Hashable, job: Callable[[], object]) -> None:
        """Start the job, and return when there is room for another: every job has ended or waits for a remote."""
        with self._changed:
            threading.Thread(target=self._work, args=(key, job), name="brain-job", daemon=True).start()
            self._is_waiting[key] = False
        self._wait_for(lambda: all(self._is_waiting.values()) and len(self._is_waiting) < MAX_JOBS)

    def join(self) -> None:
        self._wait_for(lambda: not self._is_waiting)

    def _wait_for(self, condition: Callable[[], bool]) -> None:
        with self._changed:
            # With a timeout, since a signal that lands on another thread does not wake this one.
            while not self._changed.wait_for(condition, 0.5):
                pass
            if self._errors:
                raise self._errors.pop(0)

    def _work(self, key: Hashable, job: Callable[[], object]) -> None:
        try:
            with supervised(self._stopped, partial(self._note, key)):
                job()
        except BaseException as error:
            self._errors.append(error)
        finally:
            with self._changed:
                del self._is_waiting[key]
                self._changed.notify_all()

    def _note(self, key: Hashable, is_waiting: bool) -> None:
        with self._changed:
            self._is_waiting[key] = is_waiting
            self._changed.notify_all()
