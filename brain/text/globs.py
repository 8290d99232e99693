"""Find the paths that a text names, and match them against globs as Claude Code's rule files write them."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

_WORD = re.compile(r"[^\s\"'`<>|;,=]+")
_FILE_NAME = re.compile(r"\w\.[A-Za-z]\w{0,9}$|^\.\w|^[A-Z]\w+file$")
_PLACE_IN_FILE = re.compile(r":\d|::|#")
_BRACES = re.compile(r"\{([^{}]*)\}")
_MAX_PATHS, _MAX_GLOBS, _MAX_CHARS = 50, 200, 500


def paths_in(text: str) -> list[str]:
    """List the words that look like a path or a file's name, without a leading `@` or a line number."""
    found = (_PLACE_IN_FILE.split(word)[0].lstrip("@(").rstrip(".:!?)") for word in _WORD.findall(text))
    paths = (w for w in found if len(w) <= _MAX_CHARS and "://" not in w and ("/" in w or _FILE_NAME.search(w)))
    return list(dict.fromkeys(path.removeprefix("./") for path in paths))[:_MAX_PATHS]


def expanded(values: Iterable[str]) -> list[str]:
    """Split a header's values at commas, and write out each choice between braces."""
    waiting = [value for value in values if len(value) <= 4 * _MAX_CHARS][::-1]
    globs: list[str] = []
    while waiting and len(globs) < _MAX_GLOBS:
        value = waiting.pop()
        parts = _outside_braces(value)
        if len(parts) > 1:
            waiting += reversed(parts)
        elif found := _BRACES.search(value):
            waiting += (value[: found.start()] + one + value[found.end() :] for one in reversed(found[1].split(",")))
        else:
            globs.append(value.strip())
    return list(dict.fromkeys(filter(None, globs)))


def _outside_braces(value: str) -> list[str]:
    parts, depth = [""], 0
    for char in value:
        depth += (char == "{") - (char == "}")
        if char == "," and depth <= 0:
            parts.append("")
        else:
            parts[-1] += char
    return parts


def covers(globs: Iterable[str], path: str) -> bool:
    """Tell whether the last glob that matches a path, or a folder above it, is one without a leading `!`."""
    matching = [glob for glob in globs if _matches(glob.removeprefix("!"), _parts(path))]
    return bool(matching) and not matching[-1].startswith("!")


def _matches(glob: str, names: list[str]) -> bool:
    # How many of the path's names the glob's parts so far can stand for.
    reached = {0}
    for part in _parts(glob):
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            # Some frameworks name a folder `[id]`.
            reached = {n + 1 for n in reached if n < len(names) and (names[n] == part or fnmatchcase(names[n], part))}
        if not reached:
            return False
    return max(reached) > 0


def _parts(path: str) -> list[str]:
    return [part for part in path.split("/") if part not in ("", ".")]
