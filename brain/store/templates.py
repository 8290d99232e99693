"""Find the templates and sample workspaces that ship with the package."""

import logging
import os
from pathlib import Path

from brain import config
from brain.errors import BrainError
from brain.store import files

_PACKAGE = Path(__file__).parent.parent
_GIT_FILES = {
    ".gitignore": b".brain/\n.obsidian/\n.trash/\n.DS_Store\n",
    ".gitattributes": b"# Line ends stay as they were saved.\n*.md -text\n*.jsonl -text\n",
}
_log = logging.getLogger("brain")


def shipped(kind: str) -> Path:
    """Return the folder of `templates` or `workspaces`: inside an installed package, or beside it in a checkout."""
    installed = _PACKAGE / "_data" / kind
    return installed if installed.is_dir() else _PACKAGE.parent / kind


def template_files(template: str | os.PathLike[str]) -> dict[str, bytes]:
    """Return the files of a template given by name or as a folder."""
    names = sorted(folder.name for folder in shipped("templates").iterdir() if folder.is_dir())
    folder = shipped("templates") / template if template in names else Path(template).expanduser()
    if not (folder / config.FILE).is_file():
        hint = f"use {' or '.join(names)}, or a folder that holds a {config.FILE}"
        raise BrainError(f"there is no template {str(template)!r}", hint)
    found = dict(_GIT_FILES)
    for file in sorted(folder.rglob("*")):
        path = file.relative_to(folder)
        if {".git", files.LOCAL} & set(path.parts):
            continue
        if file.is_symlink():
            _log.warning("%s was left out of the template: it is a link", path)
        elif file.is_file():
            found[path.as_posix()] = file.read_bytes()
    config.load_config(found[config.FILE])
    return found
