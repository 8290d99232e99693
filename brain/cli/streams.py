"""Lose no letter on a standard stream with a legacy code page, which is what a pipe has on Windows."""

import codecs
import io
import sys
from weakref import WeakSet

_were_legacy: WeakSet[object] = WeakSet()


def keep_every_letter() -> None:
    """Write UTF-8 to a pipe or a file. A terminal that lacks a letter gets its number."""
    for stream in (sys.stdout, sys.stderr):
        if not isinstance(stream, io.TextIOWrapper):
            continue
        if codecs.lookup(stream.encoding).name.startswith("utf"):
            stream.reconfigure(errors="replace")
        else:
            _were_legacy.add(stream)
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")


def is_legacy(stream: object) -> bool:
    """Tell whether its reader may expect a code page. JSON in ASCII then reads the same either way."""
    return stream in _were_legacy


def read_line() -> str:
    """Read a line of input as UTF-8, or else in the stream's code page."""
    line = sys.stdin.buffer.readline()
    try:
        return line.decode()
    except UnicodeDecodeError:
        return line.decode(sys.stdin.encoding, errors="replace")
