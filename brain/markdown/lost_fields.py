"""Find a `user` or `sensitivity` that was meant for the header and is not read as a field, so that it fails closed."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice, takewhile

from brain.errors import Problem
from brain.markdown.model import Header

_MAX_LINES = 400
# A title or a comment may have been put above the header.
_MAX_LINES_ABOVE = 5
# These are compiled on first use, which spares a digest their cost.
_ASSIGNS = r"""["'*]*\s*[:=：]\s*"""
_USER = rf"(?i)(?<![\w/-])user{_ASSIGNS}(?:\S|$)"
_SENSITIVITY = rf"(?i)(?<![\w/-])sen[sc]\w{{4,10}}{_ASSIGNS}(?!\W?(?:public|private)\b|\s)"
_RULE = r"(?:[-_*+] ?){2,}|[—–][—–-]*|\.\.\."
# A longer line of dashes is more likely to underline a heading.
_DELIMITER = r"---|_{3,}"
# A converter escapes the dashes, and a tool that wraps paragraphs joins them to the fields.
_ESCAPED = r"\\(?=-)"
_WRAPPED = r"(?:---|—) "
_FIELD = rf"""(?:## |[{{"']+)?[^\W\d][\w\\ -]{{0,40}}{_ASSIGNS}"""
_OPENING_FIELD = r"(?:## )?(?:type|name|title|aliases|parent|ref|user|sensitivity):"
# A conflict marker, which a formatter may have escaped and joined to the next line.
_MARKER = r"^(?:#+ )?(?:(?:\\?[<>] ?){7}\S* ?|\\?={7})"
_REPLY = r"(?i)(?:assistant|ai|bot|agent|model):"

_Line = tuple[int, str]


def guarded(header: Header, lines: list[str], unread: Iterable[int], path: str) -> Header:
    """Mark the fields that a header has lost. `unread` are the numbers of its own lines that are no valid YAML."""
    top = "".join(lines[: header.end + _MAX_LINES]).lower()
    if "user" not in top and "sen" not in top:
        return header
    lost, problems = set(header.lost), list(header.problems)
    for number in (*unread, *_remains(lines, header.end)):
        for name, pattern in (("user", _USER), ("sensitivity", _SENSITIVITY)):
            if name not in lost and name not in header.fields and re.search(pattern, lines[number]):
                lost.add(name)
                problems.append(lost_problem(name, path, number + 1))
    return replace(header, problems=tuple(problems), lost=frozenset(lost)) if lost else header


def lost_problem(name: str, path: str, line: int) -> Problem:
    result = "is closed to every view" if name == "user" else "counts as sensitive"
    hint = f"write `{name}:` once, at the margin, in a header between two lines of --- at the top of the file"
    return Problem(path, line, f"this is not read as the {name} field, so the document {result}", hint)


def _remains(lines: list[str], start: int) -> Iterator[int]:
    """Yield the lines from `start` on that look like a header which was reformatted, pushed down or cut open."""
    filled = ((n, text) for n in range(start, min(len(lines), start + _MAX_LINES)) if (text := lines[n].strip()))
    prose = takewhile(lambda line: not line[1].startswith(("```", "~~~")), filled)
    unmarked = ((n, rest) for n, text in prose if (rest := re.sub(f"{_MARKER}|{_ESCAPED}", "", text)))
    top = list(islice(unmarked, _MAX_LINES_ABOVE + 1))
    if top and not start and re.match(_WRAPPED + _OPENING_FIELD, top[0][1]):
        yield from takewhile(lambda number: lines[number].strip(), range(top[0][0], min(len(lines), _MAX_LINES)))
    rules = [place for place, (_, text) in enumerate(top) if re.fullmatch(_RULE, text)]
    is_bare = bool(top and not start and re.match(_OPENING_FIELD, top[0][1]))
    if not rules and not is_bare:
        return
    top += unmarked
    blocks = [_delimited(top) or _fields(top)] if is_bare else []
    for place in rules[:2]:
        below = top[place + 1 :]
        if place == 0 and not start:
            blocks.append(_delimited(below) or _fields(below))
        elif re.fullmatch(_DELIMITER, top[place][1]):
            block = _delimited(below)
            blocks += [block] if any(re.match(_OPENING_FIELD, text) for _, text in block) else []
    # In a chat's transcript, `user:` opens a turn.
    yield from (
        number for block in blocks if not any(re.match(_REPLY, text) for _, text in block) for number, _ in block
    )


def _delimited(lines: list[_Line]) -> list[_Line]:
    """Take fields up to a closing line. A formatter reads that as an underline, and makes the last ones a heading."""
    first = next((text for _, text in lines if not text.startswith("# ")), "")
    for place, (_, text) in enumerate(lines if re.match(_FIELD, first) else ()):
        if re.fullmatch(_RULE, text):
            return lines[:place] if len(text) < 4 or re.fullmatch(_DELIMITER, text) else []
        if text.startswith("## "):
            return lines[: place + 1] if re.match(_FIELD, text) else []
    return []


def _fields(lines: list[_Line]) -> list[_Line]:
    """Take the fields that have no closing line."""
    is_field = bool(lines and re.match(rf"[\w-]+{_ASSIGNS}", lines[0][1]))
    return list(takewhile(lambda line: is_field and (re.match(_FIELD, line[1]) or line[1].startswith("- ")), lines))
