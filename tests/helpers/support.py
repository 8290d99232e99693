"""Small helpers that tests share."""

import subprocess
import time

ALDER = """---
type: property
name: Alder Court
aliases: [Alder, 1200 Alder St]
ref: appfolio:1042
---
# Alder Court

## Quirks
- Gate code: 4471 #sensitive
- The water shutoff is behind the dryer.
"""
DOC = "properties/alder"
FILES = {f"{DOC}.md": ALDER}


def git(where, *arguments, check=True):
    """Run git as a person would, in a workspace or a folder."""
    command = ["git", "-c", "user.name=Pat", "-c", "user.email=pat@example.com", *arguments]
    folder = getattr(where, "path", where)
    return subprocess.run(command, cwd=folder, check=check, capture_output=True, text=True).stdout.strip()


def commits(ws):
    return int(git(ws, "rev-list", "--count", "HEAD"))


def file_of(ws, doc=DOC):
    return ws.path / f"{doc}.md"


def hand_edit(ws, old, new, doc=DOC):
    data = file_of(ws, doc).read_bytes()
    assert old.encode() in data
    file_of(ws, doc).write_bytes(data.replace(old.encode(), new.encode()))


def hand_append(ws, text, doc=DOC):
    with file_of(ws, doc).open("a", encoding="utf-8") as stream:
        stream.write(text)


def entry(ws, part, doc=DOC):
    (found,) = [entry for entry in ws.read(doc).entries if part in entry.text]
    return found


def texts(ws, doc=DOC):
    return [entry.text for entry in ws.read(doc).entries]


def fact(ws, text, about=DOC, source="human", **fields):
    return ws.observe(text, source=source, kind="fact", about=about, **fields)


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return found
