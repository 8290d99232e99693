"""Read the YAML header with every value as typed, and change it one field at a time."""

import json
import re
from dataclasses import replace
from functools import cache
from typing import Any

from brain.errors import BrainError, Problem
from brain.markdown.lost_fields import guarded, lost_problem
from brain.markdown.model import ARCHIVED, Field, Header
from brain.text.normalize import SENSITIVITIES, one_line, plain, tags

MAX_HEADER_CHARS = 65_536
_KEY = re.compile(r"""(["']?)([^\s#:"'\-\[{][^:\r\n]{0,80}?)\1[ \t\xa0]*:(?:[ \t\xa0]+|$|(?=[^\s/]))""")
_PLAIN_VALUE = re.compile(r"[^\W_][^:#\r\n]*(?::[^\s:#][^:#\r\n]*)*")
_NOT_A_STRING = re.compile(r"[\d.:_eE+-]+|0[xo]\w+|y|n|yes|no|on|off|true|false|null", re.IGNORECASE)
_COMMENT = re.compile(r"""(?:"(?:[^"\\]|\\.)*"|'[^']*'|[^"'])*?(\s+#.*)""")
_FIELD_NAME = re.compile(r"[^\W\d][\w -]{0,60}")
_MEANT_SENSITIVE = re.compile(r"\s*sen[sc]\w{4,10}\s*[:=：]\s*\W?sensitive\b", re.IGNORECASE)
_KNOWN = ("type", "name", "aliases", "parent", "ref", "user", "sensitivity", ARCHIVED)


def read_header(lines: list[str], path: str) -> Header:
    """Read the header field by field, so that one bad line costs no other field."""
    unread: list[int] = []
    return guarded(_read_header(lines, path, unread), lines, unread, path)


def _read_header(lines: list[str], path: str, unread: list[int]) -> Header:
    """Fill `unread` with the numbers of the header's lines that say something other than their writer meant."""
    opening = next((n for n, line in enumerate(lines) if line.strip()), 0)
    if not lines or lines[opening].strip() != "---":
        return Header()
    closing = next((n for n in range(opening + 1, len(lines)) if lines[n].rstrip() in ("---", "...")), None)
    inside = [line for line in lines[opening + 1 : closing] if line.strip() and not line.startswith("#")]
    first = _KEY.match(inside[0].rstrip()) if inside else None
    problems: list[Problem] = []
    if first and first[2].lower() in _KNOWN and (stop := _body_start(lines, opening, closing)) is not None:
        problems.append(Problem(path, opening + 1, "the header is never closed", "end it with a line of ---"))
        closing = end = stop
    elif closing is None:
        return Header()
    elif inside and not first:
        if _is_known(inside[0].lstrip()):
            problems.append(Problem(path, opening + 2, "the header is indented", "start each field at the margin"))
        unread += (n for n in range(opening, closing) if _KEY.match(lines[n].strip()))
        return Header(problems=tuple(problems))
    else:
        end = closing + 1
    if sum(map(len, lines[opening:closing])) > MAX_HEADER_CHARS:
        raise BrainError(f"the header is over {MAX_HEADER_CHARS:,} characters", "move text to the body", path, 1)
    header = _read_fields(lines, opening + 1, closing, path, unread)
    return replace(header, end=end, problems=(*problems, *header.problems))


def _body_start(lines: list[str], opening: int, closing: int | None) -> int | None:
    """Find where the body begins if the closing line is lost; a later `---` may be only a rule in the body."""
    if closing is None:
        rest = ((number, lines[number].rstrip()) for number in range(opening + 1, len(lines)))
        return next((n for n, line in rest if not (_KEY.match(line) or line.startswith((" ", "\t")))), len(lines))
    # A `#` line opens the body if no known field follows it, a section does, and it is no comment in a YAML list.
    last_field = next((n for n in range(closing - 1, opening, -1) if _is_known(lines[n])), opening)
    last_section = next((n for n in range(closing - 1, opening, -1) if lines[n].startswith("## ")), opening)
    before = ""
    for number in range(last_field, last_section + 1):
        if lines[number].startswith("#") and not (before.endswith(":") or before.startswith("- ")):
            return number
        before = lines[number].strip() or before
    return None


def _is_known(line: str) -> bool:
    found = _KEY.match(line.rstrip())
    return bool(found and found[2].lower() in _KNOWN)


def _read_fields(lines: list[str], start: int, end: int, path: str, unread: list[int]) -> Header:
    keys = [(n, found) for n in range(start, end) if (found := _KEY.match(lines[n].rstrip()))]
    fields: dict[str, Field] = {}
    problems: list[Problem] = []
    lost = set()
    for (first, found), stop in zip(keys, [*(n for n, _ in keys[1:]), end], strict=False):
        while stop > first + 1 and (not lines[stop - 1].strip() or lines[stop - 1].startswith("#")):
            stop -= 1
        name, typed = found[2].strip().lower(), lines[first][found.end() :].strip()
        is_valid = True
        try:
            values = _read_values(typed, lines[first + 1 : stop])
        except ValueError as error:
            hint = f'put the value in quotes: {name}: "..."'
            problems.append(Problem(path, first + 1, f"the header field {name!r} is not valid YAML: {error}", hint))
            values, is_valid = (typed,), False
        # The keys under a field of the person's own are theirs to name, as in `database: {user: admin}`.
        if not is_valid or (name in _KNOWN and stop > first + 1):
            unread += (n for n in range(first, stop) if not lines[n].lstrip().startswith("#"))
        if name == "user" and (not is_valid or (name in fields and fields[name].values != values)):
            lost.add(name)
            problems.append(lost_problem(name, path, first + 1))
        if name == "sensitivity" and not any(values) and (not is_valid or stop > first + 1):
            values = ("sensitive",)
        if name in fields:
            problems.append(Problem(path, first + 1, f"the header has {name!r} twice", "remove one of them"))
            if name == "sensitivity":
                values = ("sensitive",)
        if name == "sensitivity" and values and values[0].lower() not in SENSITIVITIES:
            message = "the sensitivity is not one I know, so the document counts as sensitive"
            problems.append(Problem(path, first + 1, message, f"use one of {', '.join(SENSITIVITIES)}"))
        if name == "aliases" and stop == first + 1 and len(values) == 1 and typed[:1] not in "[\"'":
            values = tuple(part.strip() for part in values[0].split(",") if part.strip())
        fields[name] = Field(name, values, first, stop, "sensitive" in tags("".join(lines[first:stop])))
    unread += (n for n in range(start, end) if _MEANT_SENSITIVE.match(lines[n]))
    return Header(fields, problems=tuple(problems), lost=frozenset(lost))


def _read_values(typed: str, more: list[str]) -> tuple[str, ...]:
    if not more and _PLAIN_VALUE.fullmatch(typed):
        return (one_line(typed),)
    if typed.startswith(("“", "‘", "[“", "[‘")):
        typed = plain(typed)
    source = f"value: {typed}\n" + "".join(line.replace("\xa0", " ").expandtabs(2) for line in more)
    return tuple(_flatten(_load(source), depth=4))


def _load(source: str) -> object:
    import yaml

    from brain.markdown.yaml_text import check_shape

    # The base loader makes strings only: 02134 stays 02134, and NO stays NO.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        check_shape(source, loader)
        loaded = _handler().load(source, Loader=loader)
    except BrainError as error:
        raise ValueError(error.message) from None
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError(getattr(error, "problem", None) or "it cannot be parsed") from None
    return loaded.get("value")


@cache
def _handler() -> Any:
    from frontmatter.default_handlers import YAMLHandler

    return YAMLHandler()


def _flatten(value: object, depth: int) -> list[str]:
    """Turn a YAML value into texts. `[[Page]]` is a nested list to YAML and a link to everybody else."""
    if isinstance(value, str):
        return [one_line(value)] if value.strip() else []
    if isinstance(value, dict):
        return [f"{key}: {inner}" for key, inner in value.items() if isinstance(inner, str)]
    if not isinstance(value, list) or not depth:
        return []
    return [text for inner in value for text in _flatten(inner, depth - 1)]


def field_name(name: str) -> str:
    if not _FIELD_NAME.fullmatch(name.strip()):
        raise BrainError(f"{name[:60]!r} cannot be a header field", "use letters, digits, - and _")
    return name.strip().lower()


def write_field(name: str, values: tuple[str, ...], replacing: str = "") -> str:
    """Write one header line, keeping the spelling of the key and the comment of the line it replaces."""
    key = _KEY.match(replacing.rstrip())
    comment = _COMMENT.fullmatch(replacing.rstrip()) if len(replacing) < 500 else None
    listed = name == "aliases" or len(values) != 1
    value = f"[{', '.join(_quote(v, listed) for v in values)}]" if listed else _quote(values[0], listed)
    return f"{key[1] + key[2] + key[1] if key else name}: {value}{comment[1] if comment else ''}"


def _quote(value: str, listed: bool) -> str:
    bare = _PLAIN_VALUE.fullmatch(value) and not _NOT_A_STRING.fullmatch(value)
    if bare and value.isprintable() and not (listed and re.search(r"[,\[\]{}:?]", value)):
        return value
    return json.dumps(value, ensure_ascii=not value.isprintable())
