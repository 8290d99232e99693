"""Change JSON text in place, so that comments, order and spacing stay, and removing what was added restores it."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?(?:\*/|\Z))", re.DOTALL)
_LAST_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*+[\]}}])")
_GAP = re.compile(r"[\s,:]*")
_INDENT = re.compile(r"[ \t]*")
_DECODER = json.JSONDecoder()
_GONE = object()
_Keys = tuple[str | int, ...]


class _Member(NamedTuple):
    key: str | int
    start: int
    value: int
    end: int


def strict(text: str) -> str:
    """Turn comments and trailing commas into spaces, which keeps every position and line number."""
    return _blanked(_LAST_COMMA, _blanked(_COMMENT, text))


def updated(text: str, before: dict[str, Any], after: dict[str, Any]) -> str:
    """Make the text, which holds `before` and has plain line ends, hold `after`."""
    step = re.search(r'^[ \t]+(?=")', text, re.MULTILINE)
    for keys, value in _differences(before, after, ()):
        text = _changed(text, keys, value, step[0] if step else "  ")
    return text


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: re.sub(".", " ", found[0]) if found[1] else found[0], text)


def _differences(before: Any, after: Any, keys: _Keys) -> Iterator[tuple[_Keys, Any]]:
    if before == after:
        return
    if isinstance(before, dict) and isinstance(after, dict):
        for key in after | before:
            yield from _differences(before.get(key, _GONE), after.get(key, _GONE), (*keys, key))
    elif isinstance(before, list) and isinstance(after, list):
        kept = 0
        for item in before:
            if len(before) == len(after) or after[kept : kept + 1] == [item]:
                yield from _differences(item, after[kept], (*keys, kept))
                kept += 1
            else:
                yield (*keys, kept), _GONE
        yield from (((*keys, index), after[index]) for index in range(kept, len(after)))
    else:
        yield keys, after


def _members(bare: str, opening: int) -> tuple[list[_Member], int]:
    """List what an object or array holds, and find its closing bracket."""

    def past_gap(position: int) -> int:
        return gap.end() if (gap := _GAP.match(bare, position)) else position

    members: list[_Member] = []
    start = past_gap(opening + 1)
    while bare[start] not in "]}":
        key, value = _DECODER.raw_decode(bare, start) if bare[opening] == "{" else (len(members), start)
        end = _DECODER.raw_decode(bare, past_gap(value))[1]
        members.append(_Member(key, start, past_gap(value), end))
        start = past_gap(end)
    return members, start


def _changed(text: str, keys: _Keys, value: Any, step: str) -> str:
    bare = strict(text)
    opening = bare.index("{")
    for key in keys[:-1]:
        opening = next(member.value for member in _members(bare, opening)[0] if member.key == key)
    members, closing = _members(bare, opening)
    member = next((member for member in members if member.key == keys[-1]), None)
    if member and value is _GONE:
        return _without(text, member, members, opening, closing)
    if member:
        return text[: member.value] + _written(value, step, _indent_at(text, member.start)) + text[member.end :]

    name = f"{json.dumps(keys[-1], ensure_ascii=False)}: " if bare[opening] == "{" else ""
    outer, end = _indent_at(text, opening), len(text[:closing].rstrip())
    if not members:
        last_line = f"\n{outer}" if end == opening + 1 else ""
        return f"{text[:end]}\n{outer}{step}{name}{_written(value, step, outer + step)}{last_line}{text[end:]}"
    last = members[-1]
    if "\n" in text[opening : members[0].start] or "\n" in text[last.end : closing]:
        indent = _indent_at(text, last.start)
        item = f"\n{indent}{name}{_written(value, step, indent)}"
    else:
        item = f" {name}{json.dumps(value, ensure_ascii=False)}"
    if _comma(text, last.end, closing) >= 0:
        return f"{text[:end]}{item},{text[end:]}"
    return f"{text[: last.end]},{text[last.end : end]}{item}{text[end:]}"


def _without(text: str, member: _Member, members: list[_Member], opening: int, closing: int) -> str:
    index = members.index(member)
    comma = _comma(text, member.end, members[index + 1].start if member != members[-1] else closing)
    head, tail = text[: member.start], text[member.end :]
    if comma >= 0:
        tail = text[member.end : comma] + text[comma + 1 :]
    elif index:
        comma = _comma(text, members[index - 1].end, member.start)
        head = head[:comma] + head[comma + 1 :]
    if len(members) == 1 and len(head.rstrip()) == opening + 1 and not text[member.end : closing].strip():
        return head.rstrip() + tail.removeprefix(f"\n{_indent_at(text, opening)}")
    # The line end before it may be what closes a comment.
    is_after_comment = "//" in text[members[index - 1].end if index else opening : member.start]
    return (head if is_after_comment and not re.match(r"[ \t]*\n", tail) else head.rstrip()) + tail


def _comma(text: str, start: int, end: int) -> int:
    found = _blanked(_COMMENT, text[start:end]).find(",")
    return found if found < 0 else start + found


def _indent_at(text: str, position: int) -> str:
    return found[0] if (found := _INDENT.match(text, text.rfind("\n", 0, position) + 1)) else ""


def _written(value: Any, step: str, indent: str) -> str:
    return json.dumps(value, indent=step, ensure_ascii=False).replace("\n", f"\n{indent}")
