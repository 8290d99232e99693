"""Make a workspace, and commit a person's changes to its settings."""

import os
import re
import sys
from pathlib import Path

from brain import config
from brain.editing.writer import WriteTransaction
from brain.errors import BrainError
from brain.store import files
from brain.store.commits import Message
from brain.store.git import Git
from brain.store.templates import template_files
from brain.store.transaction import Rewrite


def workspace_root(path: str | os.PathLike[str]) -> Path:
    text = os.fspath(path)
    if sys.platform != "win32" and re.match(r"[A-Za-z]:[\\/]|\\\\", text):
        hint = "under WSL, C:\\Users is /mnt/c/Users"
        raise BrainError(f"{text} is a Windows path, and this is not Windows", hint)
    return Path(text).expanduser().resolve()


def lay_out(root: Path, template: str | os.PathLike[str]) -> None:
    """Copy the template's files, leaving every file that is there already."""
    if (root / config.FILE).exists() and Git(root).exists and Git(root).head():
        raise BrainError(f"{root} is a workspace already", "open it instead")
    contents = template_files(template)
    files.make_folders(root)
    for path, data in sorted(contents.items(), key=lambda item: item[0] == config.FILE):
        file = files.inside(root, path)
        if not file.exists():
            files.make_folders(file.parent)
            files.write_synced(file, data)


def set_setting(write: WriteTransaction, name: str, value: str) -> None:
    from brain.editing.edit import identity

    before = files.read(write.view.index.root / config.FILE) or b""
    after = config.set_setting(before, name, value)
    if after != before:
        message = Message(f"Set {name} in {config.FILE}", action="config")
        write.commit({config.FILE: Rewrite(before, after)}, message, identity(write, None, "human"))
