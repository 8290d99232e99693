"""Merge two versions of a file with their base. Where they clash, the person's version wins."""

from collections import Counter
from difflib import SequenceMatcher

from brain.errors import BrainError
from brain.text.encoding import decode
from brain.text.normalize import split_lines

Hunk = tuple[int, int, list[str]]


def merge(base: bytes, ours: bytes, theirs: bytes) -> tuple[bytes, bool]:
    """Lay the change from `base` to `ours` over `theirs`; also say whether all of it went in.

    Unlike git's merge, changes to neighbouring lines and two additions at one place do not conflict.
    """
    if theirs in (base, ours):
        return ours, True
    try:
        text, encoding = decode(theirs, "")
        old, new = (_bare(split_lines(decode(data, "")[0])) for data in (base, ours))
        merged, clean = _merge_lines(old, new, split_lines(text))
        return encoding.encode(merged, ""), clean
    except BrainError:
        return theirs, False


def unite(base: list[str], ours: list[str], theirs: list[str]) -> str:
    """Merge lines with their ends so that where the two changes clash, the new lines of both stay."""
    return _merge_lines(_bare(base), _bare(ours), theirs, keep_both=True)[0]


def _bare(lines: list[str]) -> list[str]:
    return [line.rstrip("\r\n") for line in lines]


def _hunks(old: list[str], new: list[str]) -> list[Hunk]:
    codes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [(start, end, new[first:last]) for kind, start, end, first, last in codes if kind != "equal"]


def _without(lines: list[str], present: Counter[str]) -> list[str]:
    """Drop the lines that are in `present`, which is used up. Blank lines go only if all the text does."""
    missing = []
    for line in lines:
        if line.strip() and present[line] > 0:
            present[line] -= 1
        else:
            missing.append(line)
    return missing if missing == lines or any(map(str.strip, missing)) else []


def _merge_lines(base: list[str], ours: list[str], theirs: list[str], keep_both: bool = False) -> tuple[str, bool]:
    bare = _bare(theirs)
    blocks = SequenceMatcher(None, base, bare, autojunk=False).get_matching_blocks()
    kept = {old + step: new + step for old, new, size in blocks for step in range(size)}
    their_hunks = _hunks(base, bare)
    # A second copy of a line that they have already would pass as a person's own.
    gained = Counter(bare) - Counter(base)
    dropped: set[int] = set()
    inserted: dict[int, list[str]] = {}
    clean = True
    for hunk in _hunks(base, ours):
        start, end, lines = hunk
        if hunk in their_hunks:
            gained -= Counter(lines)
            continue
        missing = _without(lines, gained)
        if not all(number in kept for number in range(start, end)):
            clean &= not missing and not any(number in kept for number in range(start, end))
            if keep_both:
                dropped.update(kept[number] for number in range(start, end) if number in kept)
                above = max((kept[number] + 1 for number in range(start) if number in kept), default=0)
                inserted.setdefault(above, []).extend(missing)
            continue
        dropped.update(kept[number] for number in range(start, end))
        if start < end:
            at = kept[start]
        else:
            # After whatever they wrote here, which may continue the line above.
            at = next((kept[number] for number in range(start, len(base)) if number in kept), len(bare))
            if any(bare[n : n + len(lines)] == lines for n in range(kept.get(start - 1, -1) + 1, at)):
                continue
            above = max((kept[number] + 1 for number in range(start) if number in kept), default=0)
            at = next((n for n in range(above, at) if not bare[n].strip() or bare[n].startswith("#")), at)
        inserted.setdefault(at, []).extend(missing)
    line_end = "\r\n" if theirs and theirs[0].endswith("\r\n") else "\n"
    result: list[str] = []
    for number, line in enumerate([*theirs, ""]):
        if inserted.get(number) and result and not result[-1].endswith(("\n", "\r")):
            result[-1] += line_end
        result += [new + line_end for new in inserted.get(number, ())]
        if number not in dropped:
            result.append(line)
    return "".join(result), clean
