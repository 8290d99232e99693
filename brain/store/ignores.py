"""Decide which of git's ignore rules count in a workspace.

Its `.gitignore` files do, and so does this clone's `info/exclude`, but for a line that hides every document. No rule
hides one of brain's own files. A user's global rules were written for other projects, and `Git` switches them off.
"""

import os
import re
from pathlib import Path

from brain.markdown.ids import SYSTEM_FOLDERS
from brain.store import files

_OWN = (
    *("/brain.toml", "/checks.yaml", "/.gitattributes"),
    *(f"/{folder}/{below}" for folder in SYSTEM_FOLDERS for below in ("", "**/")),
    *(f"/{folder}/**/[!.]*.{suffix}" for folder in SYSTEM_FOLDERS for suffix in ("jsonl", "csv", "md", "json")),
)
_BLANKET = re.compile(r"[/*]+(?:\.md|\.\*)?\s*")
CLONES_RULES = "info/exclude"


def options(git_folder: Path) -> list[str]:
    """Return the rules as options of `git ls-files`, where the last that matches wins."""
    lines = os.fsdecode(files.read(git_folder / CLONES_RULES) or b"").removeprefix("\ufeff").splitlines()
    rules = [line.rstrip() for line in lines if line.strip() and line[0] != "#" and counts(CLONES_RULES, line)]
    rules += [f"!{path}" for path in _OWN]
    return ["--exclude-per-directory=.gitignore", *(f"--exclude={rule}" for rule in rules)]


def counts(source: str, rule: str) -> bool:
    """Tell whether a rule of the file `source` counts."""
    return not (source.endswith(CLONES_RULES) and _BLANKET.fullmatch(rule))
