"""Tell git to merge a workspace's files with brain's merge driver. It is a setting of this clone alone."""

import os
import re
import shlex
import sys
from contextlib import suppress
from pathlib import Path

from brain.store import files
from brain.store.git import Git, GitFailed

_PATTERNS = ("*.md", "/_journal/**", "/_jobs/**", "/_trips/**")
_ATTRIBUTES = "".join(f"{pattern} merge=brain\n" for pattern in _PATTERNS).encode()
_ARGUMENTS = "-P -m brain.sync.driver %O %A %B %P"
_INSTALLED = re.compile(rf"driver = \"?'?(.*?)'? {re.escape(_ARGUMENTS)}")


def install(git: Git) -> None:
    """Set the driver once the repository has a remote, and again if the Python that was named is gone."""
    settings = os.fsdecode(files.read(f"{git.common}/config") or b"")
    if '[remote "' not in settings or ((found := _INSTALLED.search(settings)) and os.path.exists(found[1])):
        return
    # A clone that cannot be written to, or whose settings git holds right now, works without it.
    with suppress(OSError, GitFailed):
        file = git.common / "info/attributes"
        if _ATTRIBUTES not in (attributes := files.read(file) or b""):
            file.parent.mkdir(exist_ok=True)
            file.write_bytes(_ATTRIBUTES + attributes)
        git.run("config", "merge.brain.driver", f"{shlex.quote(Path(sys.executable).as_posix())} {_ARGUMENTS}")
