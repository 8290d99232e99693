"""List the working files that belong to the memory, by the names that they have on the disk."""

import os
import unicodedata
from collections.abc import Collection

from brain.editing.hand_edits import is_persons
from brain.markdown.ids import collision_key
from brain.store import files
from brain.store.folders import Folders
from brain.store.git import Git
from brain.store.journal import Journal


def working_files(git: Git, tracked: Collection[str]) -> list[str]:
    """List the files that are brain's or git's. Any other is a person's own, and is never changed.

    The disk is listed, because `git status` misses a rename of case alone where the disk ignores case.
    """
    # macOS may list a name in another Unicode form than git has for it.
    spelled = {_composed(path): path for path in tracked if os.path.lexists(git.root / path)}
    listed = {path if path in tracked else spelled.get(_composed(path), path) for path in _not_ignored(git)}
    keys, missing = set(map(collision_key, listed)), {collision_key(path) for path in tracked if path not in listed}
    own = (f.relative_to(git.root).as_posix() for f in (*git.root.glob("_jobs/**/*"), *git.root.glob("_review/*")))
    paths = {
        *(path for path in listed if path in tracked or is_persons(path) or collision_key(path) in missing),
        *(path for path in tracked if collision_key(path) not in keys),
        *own,
        *Journal(git).segments(),
    }
    return sorted(path for path in paths if os.path.realpath(git.root / path) == str(git.root / path))


def _not_ignored(git: Git) -> list[str]:
    skipped = {".git", ".git/", f"{files.LOCAL}/", *map(_composed, git.ignored())}

    def is_wanted(path: str) -> bool:
        return _composed(path) not in skipped

    folders = Folders(git.root, lambda _: True).walk("", is_wanted)
    return [path for folder in folders for path in folder.files if is_wanted(path)]


def _composed(path: str) -> str:
    return unicodedata.normalize("NFC", path)
