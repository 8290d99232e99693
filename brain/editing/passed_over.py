"""Name what looks like part of the memory, and is neither read, committed nor synced."""

import os
from collections.abc import Iterator

from brain.editing.hand_edits import is_persons
from brain.errors import Problem
from brain.markdown.ids import is_document, is_hidden
from brain.store import ignores
from brain.store.git import Git
from brain.store.journal import is_segment

_LINK_HINT = "put the real file or folder here, or list the link in .gitignore"


def passed_over(git: Git) -> Iterator[Problem]:
    """Find links, and the documents that only this clone's own ignore rules hide."""
    ignored = git.ignored() if git.exists else set()
    yield from links(git, sorted(_linked(git, ignored)))
    hidden = [path for path in sorted(ignored) if path.isprintable() and _holds_document(git, path)]
    for path, source in git.ignoring_files(hidden).items() if hidden else ():
        if source.endswith(ignores.CLONES_RULES):
            message = f".git/{ignores.CLONES_RULES} hides this, so it is not read, committed or synced"
            yield Problem(path, 1, message, "remove the rule, or move it to .gitignore if that is meant")


def links(git: Git, paths: list[str]) -> Iterator[Problem]:
    """Name those of the paths that are links, and stand where a folder or a file of the memory could."""
    for path in paths:
        file = git.root / path
        if path.isprintable() and not any(map(is_hidden, path.split("/"))) and file.is_symlink():
            is_folder = os.path.isdir(file) or not (file.suffix or os.path.exists(file))
            if is_folder or is_persons(path) or is_segment(path):
                yield Problem(path, 1, "this is a link, so what it leads to is not read or synced", _LINK_HINT)


def _linked(git: Git, ignored: set[str]) -> Iterator[str]:
    waiting = [""]
    while waiting:
        folder = waiting.pop()
        if not os.access(git.root / folder, os.R_OK) or (folder and os.path.lexists(git.root / folder / ".git")):
            continue
        with os.scandir(git.root / folder) as children:
            for child in children:
                path = folder + child.name
                if child.is_symlink():
                    yield from [path] if path not in ignored else ()
                elif child.is_dir() and not is_hidden(child.name) and f"{path}/" not in ignored:
                    waiting.append(f"{path}/")


def _holds_document(git: Git, path: str) -> bool:
    if not path.endswith("/"):
        return is_document(path)
    return is_document(f"{path}any.md") and any((git.root / path).rglob("*.md"))
