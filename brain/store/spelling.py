"""Find how a disk spells a path where it ignores case or Unicode form, as those of macOS and Windows do.

There `heron.md` opens `Heron.md`, but git and the index hold the two to be different documents.
"""

import os
import unicodedata
from collections.abc import Collection, Iterable
from functools import cache
from itertools import accumulate
from pathlib import Path

from brain.errors import BrainError
from brain.markdown.ids import collision_key, is_hidden


def may_differ(root: Path, paths: Iterable[str]) -> list[str]:
    """List the paths that this disk might spell otherwise. Some disks ignore only the Unicode form."""
    return list(paths) if _ignores_case(root) else [path for path in paths if not path.isascii()]


def _ignores_case(root: Path) -> bool:
    return os.path.lexists(f"{root}/.GIT")


def composed(folder: str, name: str) -> str:
    """Compose the accents of a listed name if the disk takes either form, as git does on macOS."""
    if name.isascii() or (other := unicodedata.normalize("NFC", name)) == name:
        return name
    try:
        return other if os.path.samefile(f"{folder}/{name}", f"{folder}/{other}") else name
    except OSError:
        return name


def on_disk(root: Path, paths: Iterable[str]) -> dict[str, str]:
    """Map each path that leads through a file or folder of another spelling to the disk's spelling."""

    @cache
    def listing(folder: str) -> tuple[set[str], dict[str, str]]:
        names = {composed(folder, name) for name in os.listdir(folder)} if os.path.isdir(folder) else set()
        return names, {collision_key(name): name for name in names}

    def spelled(path: str) -> str:
        parts: list[str] = []
        for part in path.split("/"):
            folder = "/".join((str(root), *parts))
            names, by_key = listing(folder)
            is_other = part not in names and os.path.lexists(f"{folder}/{part}")
            parts.append(by_key.get(collision_key(part), part) if is_other else part)
        return "/".join(parts)

    return {path: found for path in may_differ(root, paths) if (found := spelled(path)) != path}


def collision(one: str, other: str) -> BrainError:
    hint = "rename one of the two in a clone on a disk that tells them apart, and pull that change"
    return BrainError(f"this disk cannot hold both {one!r} and {other!r}", hint)


def renamed(root: Path, created: Collection[str], deleted: Collection[str]) -> set[str]:
    """List the new files that take over a deleted name in another spelling. Refuse one that would share a name."""
    first: dict[str, str] = {}
    for name in (name for path in created for name in _prefixes(path)) if _ignores_case(root) else ():
        if first.setdefault(collision_key(name), name) != name:
            raise collision(name, first[collision_key(name)])
    found = on_disk(root, created)
    taken = {next((a, b) for a, b in zip(*map(_prefixes, pair), strict=True) if a != b) for pair in found.items()}
    gone = set(map(collision_key, deleted))
    for wanted, present in taken:
        held = (file for file in (root / present, *(root / present).rglob("*")) if file.is_file())
        if any(not is_hidden(f.name) and collision_key(f.relative_to(root).as_posix()) not in gone for f in held):
            raise collision(wanted, present)
    return set(found)


def respell(root: Path, paths: Iterable[str]) -> None:
    """Rename the folders of these files to the spelling of their paths."""
    for path, present in on_disk(root, paths).items():
        for wanted, name in zip(_prefixes(path), _prefixes(present), strict=True):
            if wanted != name:
                os.rename(root / name, root / wanted)


def _prefixes(path: str) -> list[str]:
    return list(accumulate(path.split("/"), lambda folder, name: f"{folder}/{name}"))
