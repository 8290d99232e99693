"""Keep files that name this machine's paths out of git, wherever a link puts them."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from brain.errors import BrainError
from brain.integrations.coding_agents.projects import checkout_of, common_git_folder
from brain.integrations.coding_agents.settings import File
from brain.integrations.coding_agents.setup import Setup
from brain.store.git import Git

_COMMENT = "# Added by `brain connect`: this file names paths of this machine.\n"
_ADDED = re.compile(f"{re.escape(_COMMENT)}/.*\n")


def refuse_committed(file: Path) -> None:
    for top, path in _places(file):
        if Git(top).tracks(path):
            message = "this file is committed, and would get paths of this machine"
            raise BrainError(message, f"take it out of git with `git rm --cached {path}`", str(top / path))


def exclude(setup: Setup, checkout: Path, files: Iterable[Path]) -> None:
    """List the files in the repository's `info/exclude`, or with no workspace take them out of it."""
    common = common_git_folder(checkout)
    rules = setup.open(File, common / "info" / "exclude")
    if not setup.workspace:
        rules.text = _ADDED.sub("", rules.text)
        return
    setup.private += (files := list(files))
    for top, path in (place for file in files for place in _places(file)):
        if common_git_folder(top) == common:
            rules.set_first_lines(f"{_COMMENT}{_pattern(path)}\n", True)


def warnings(files: Iterable[Path]) -> Iterator[str]:
    """Ask git about files that have been saved, since any `.gitignore` overrules `info/exclude`."""
    for top, path in (place for file in files for place in _place(file.resolve())):
        if not Git(top).would_ignore([path]):
            nearest = (top / path).with_name(".gitignore")
            yield (
                f"Warning: git does not ignore {top / path}, which names paths of this machine. "
                f"Before you commit, add the line {_pattern(os.path.basename(path))} at the end of {nearest}"
            )


def _places(file: Path) -> list[tuple[Path, str]]:
    """List where git sees the file: under its own name, and if that is a link, where it leads."""
    return [*_place(file.parent.resolve() / file.name), *(_place(file.resolve()) if file.is_symlink() else ())]


def _place(real: Path) -> list[tuple[Path, str]]:
    top = checkout_of(real.parent)
    return [(top, real.relative_to(top).as_posix())] if top else []


def _pattern(path: str) -> str:
    return "/" + re.sub(r"[\\*?\[]", r"\\\g<0>", path)
