"""Recognise the rule files of Claude Code, Cursor and Copilot, and read which paths each is for."""

from pathlib import Path

from brain.errors import Problem
from brain.markdown.model import Header
from brain.text.globs import expanded

_FOLDERS = ((".claude", "rules"), (".cursor", "rules"), (".github", "instructions"))
# Each client's name for the paths.
PATH_FIELDS = ("paths", "globs", "applyto")
ALWAYS_FIELD = "alwaysapply"
_EVERYTHING = {"**", "**/*"}


def rules_folder(path: Path) -> Path | None:
    """Find the client's folder of rules that a path is, or lies in."""
    return next((folder for folder in (path, *path.parents) if folder.parts[-2:] in _FOLDERS), None)


def paths_of(header: Header) -> list[str]:
    """List the globs that limit a file's instructions; none if they hold everywhere."""
    globs = [*expanded(header.values("paths")), *expanded(header.values("applyto"))]
    # To Cursor, `*.sql` means such a file in any folder.
    globs += (glob if "/" in glob else _within("**", glob) for glob in expanded(header.values("globs")))
    is_always = "true" in map(str.lower, header.values(ALWAYS_FIELD))
    is_everything = _EVERYTHING.intersection(globs) and not any(glob.startswith("!") for glob in globs)
    return [] if is_always or is_everything else globs


def unread_paths(header: Header) -> Problem | None:
    """Find the fault that has lost a list of paths. Without them, the lines would hold everywhere."""
    empty = {field.start + 1 for name, field in header.fields.items() if name in PATH_FIELDS and not any(field.values)}
    return next((problem for problem in header.problems if problem.line in empty), None)


def from_the_top(globs: list[str], folder: str) -> tuple[str, ...]:
    """Write globs that start at a folder of the project so that they start at its top."""
    return tuple(_within(folder, glob) if folder else glob for glob in globs)


def _within(folder: str, glob: str) -> str:
    return f"{'!' * glob.startswith('!')}{folder}/{glob.removeprefix('!').removeprefix('./').lstrip('/')}"
