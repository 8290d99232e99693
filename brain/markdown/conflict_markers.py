"""Find the conflict markers that a merge has left in a file, and the versions between them."""

import re
from dataclasses import dataclass, field

_EDGE = re.compile(r"(<{7}|>{7})( |\s*$)")


@dataclass
class Hunk:
    """The numbers of one conflict's lines, from zero: git's markers, and each version's own."""

    markers: list[int] = field(default_factory=list)
    versions: list[list[int]] = field(default_factory=list)


def find_hunks(lines: list[str]) -> list[Hunk]:
    hunks: list[Hunk] = []
    inside = False
    for number, line in enumerate(lines):
        if _EDGE.match(line) or (inside and line.startswith(("=======", "|||||||"))):
            if not inside:
                hunks.append(Hunk())
            hunks[-1].markers.append(number)
            if inside := not line.startswith(">"):
                hunks[-1].versions.append([])
        elif inside:
            hunks[-1].versions[-1].append(number)
    return hunks


def sides(hunks: list[Hunk], size: int) -> list[list[int]]:
    """List the lines of the file as each of the two sides had it."""
    found = []
    for side in (0, -1):
        kept = {n for hunk in hunks if hunk.versions for n in hunk.versions[side]}
        others = {n for hunk in hunks for lines in (hunk.markers, *hunk.versions) for n in lines} - kept
        found.append([n for n in range(size) if n not in others])
    return found
