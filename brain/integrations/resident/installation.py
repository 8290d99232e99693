"""Notice that the package has been upgraded under a running process."""

import os
import sysconfig

from brain.integrations.resident.client import PACKAGE


class Installation:
    """The package's files, and the folder of its libraries, as they are when this is made."""

    def __init__(self) -> None:
        self._paths = [sysconfig.get_path("purelib")]
        for folder, _, names in os.walk(PACKAGE):
            self._paths += [f"{folder}/{name}" for name in names if name.endswith((".py", ".sql"))]
        self._stamps = self._read()

    def _read(self) -> list[int] | None:
        try:
            # Not the time of the last write, which an installer may set to anything.
            return [os.stat(path).st_ctime_ns for path in self._paths]
        except OSError:
            return None

    def has_changed(self) -> bool:
        return self._read() != self._stamps
