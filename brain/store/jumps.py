"""Read from the reflog where a person's use of git left commits behind."""

import re
import zlib
from typing import NamedTuple

from brain.store import reflog
from brain.store.git import Git
from brain.store.log import has_action

_LEAVES_COMMITS = re.compile(r"reset:|checkout:|commit \(amend\)|(?:rebase|pull)[^(]*\(start\)")


class Jump(NamedTuple):
    """A move of HEAD from one commit to another that need not descend from it."""

    old: str
    new: str
    is_amend: bool


def jumps_since(git: Git, position: str) -> tuple[list[Jump], str]:
    """List the jumps after a position that an earlier call returned, oldest first, and return the new position."""
    lines, position = (_asked_since if git.has_reftable else _lines_since)(git, position)
    jumps = []
    for line in lines:
        ids, _, subject = line.decode(errors="replace").partition("\t")
        if _LEAVES_COMMITS.match(subject) and len(parts := ids.split()) > 2 and parts[0] != parts[1]:
            jumps.append(Jump(parts[0], parts[1], subject.startswith("commit")))
    found = git.objects([id for jump in jumps for id in jump[:2]])
    jumps = [jump for jump, old, new in zip(jumps, found, found, strict=False) if old and new]
    # Nothing may be taken from the history that an erasure has replaced.
    return [jump for jump in jumps if not has_action(git, "erase", "HEAD", f"^{jump.old}")], position


def _asked_since(git: Git, position: str) -> tuple[list[bytes], str]:
    """A reftable has no offsets, so a position is a line's checksum alone."""
    lines = reflog.ask_git(git, "HEAD")
    marks = [f"0:{zlib.crc32(line)}" for line in lines]
    return lines[marks.index(position) + 1 if position in marks else 0 :], marks[-1] if marks else position


def _lines_since(git: Git, position: str) -> tuple[list[bytes], str]:
    """A position is a line's offset and checksum. If git has expired entries, it matches no more and all are read."""
    start = int(position.partition(":")[0] or 0)
    try:
        with open(git.folder / "logs/HEAD", "rb") as stream:
            stream.seek(start)
            if f"{start}:{zlib.crc32(stream.readline())}" != position:
                stream.seek(0)
            lines = stream.readlines()
            return lines, f"{stream.tell() - len(lines[-1])}:{zlib.crc32(lines[-1])}" if lines else position
    except FileNotFoundError:
        return [], position
