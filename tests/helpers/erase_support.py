"""Look for erased text in everything that a repository holds."""

import subprocess

from support import git

SECRET = "Zebra Quokka 7731"


def everything(ws):
    """Every object, file and file name, in lower case and with UTF-16's zeros taken out."""
    root = getattr(ws, "path", ws)
    objects = subprocess.run(["git", "cat-file", "--batch-all-objects", "--batch"], cwd=root, capture_output=True)
    paths = [path for path in root.rglob("*") if path.suffix != ".sample"]
    names = [path.relative_to(root).as_posix().encode() for path in paths]
    packed = root / ".git/objects"
    contents = [path.read_bytes() for path in paths if path.is_file() and not path.is_relative_to(packed)]
    return b"\n".join([objects.stdout, *names, *contents]).replace(b"\0", b"").lower()


def assert_gone(ws, *words):
    held = everything(ws)
    assert [word for word in words if word.lower().encode() in held] == []
    git(ws, "fsck", "--strict")
