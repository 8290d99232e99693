"""Change TOML text a whole table at a time, so that removing a table that was added restores the text.

tomlkit counts the comment above a table as part of the table before, and would move or delete it with ours.
"""

import tomllib
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from typing import Any

import tomlkit

_Keys = tuple[str, ...]


def updated(text: str, before: dict[str, Any], after: dict[str, Any]) -> str:
    """Make the text, which holds `before` and has plain line ends, hold `after`."""
    is_open = bool(text) and not text.endswith("\n")
    text += "\n" * is_open
    for keys, table in _differences(before, after, ()):
        text = _changed(text, keys, table)
    return text.removesuffix("\n") if is_open else text


def _changed(text: str, keys: _Keys, table: Any) -> str:
    changed = _without(text, keys)
    if table is not None:
        changed += "\n" * bool(changed) + tomlkit.dumps(reduce(lambda inner, key: {key: inner}, keys[::-1], table))
    with suppress(tomllib.TOMLDecodeError):
        if tomllib.loads(changed) != tomllib.loads(text):
            return changed
    # The table has no header of its own: it is, or belongs inside, one that is written inline.
    document = tomlkit.parse(text)
    parent: Any = reduce(lambda outer, key: outer.setdefault(key, {}), keys[:-1], document)
    if table is None:
        del parent[keys[-1]]
    else:
        parent[keys[-1]] = table
    return document.as_string()


def _differences(before: Any, after: Any, keys: _Keys) -> Iterator[tuple[_Keys, Any]]:
    """Find the tables that come, go or have a changed value."""
    if before == after:
        return
    old, new = before or {}, after or {}
    changed = [key for key in old | new if old.get(key) != new.get(key)]
    if (after is None and keys) or not all(isinstance(new.get(key, old.get(key)), dict) for key in changed):
        yield keys, after
    else:
        for key in changed:
            yield from _differences(old.get(key), new.get(key), (*keys, key))


def _without(text: str, keys: _Keys) -> str:
    """Drop a table and those inside it, with the blank line before each. Comments on lines of their own stay."""
    kept: list[str] = []
    is_inside = False
    for line in text.split("\n")[:-1]:
        if header := _header(line):
            is_inside = header[: len(keys)] == keys
            if is_inside and kept[-1:] == [""]:
                kept.pop()
        if not is_inside or line.lstrip()[:1] in ("", "#"):
            kept.append(line)
    return "".join(f"{line}\n" for line in kept)


def _header(line: str) -> _Keys:
    keys: list[str] = []
    with suppress(tomllib.TOMLDecodeError):
        table = tomllib.loads(line) if line.lstrip().startswith("[") else {}
        while isinstance(table, dict) and table:
            [(key, table)] = table.items()
            keys.append(key)
    return tuple(keys)
