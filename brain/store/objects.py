"""Building a commit from given bytes. Neither the working files nor git's index take part."""

import hashlib
import os
import re
from collections.abc import Collection, Mapping
from datetime import datetime

from brain.store import files
from brain.store.commits import Commit, FileChange, Message
from brain.store.git import Git, Identity

COMMITTER = Identity("brain", "brain@brain.invalid")
_FEW_FILES = 10


def blob_id(data: bytes | None, like: str) -> str | None:
    """Git's id for the bytes, in the hash function of the object id `like`."""
    if data is None:
        return None
    return hashlib.new("sha1" if len(like) == 40 else "sha256", b"blob %d\0%b" % (len(data), data)).hexdigest()


def quoted(path: str) -> bytes:
    return b'"' + re.sub(rb'["\\\x00-\x1f]', lambda found: b"\\%03o" % found[0][0], os.fsencode(path)) + b'"'


def build_commit(
    git: Git,
    parent: str | None,
    contents: Mapping[str, bytes | None],
    executable: Collection[str],
    message: Message,
    author: Identity,
    at: datetime,
) -> Commit:
    """Store a commit on `parent`, synced to disk. No branch points at it yet."""
    when = f"{max(int(at.timestamp()), 0)} {at.strftime('%z')[:5]}"
    stream = [b"commit refs/brain/next\nmark :1\n"]
    for role, who in (("author", author), ("committer", COMMITTER)):
        stream.append(f"{role} {who.name} <{who.email}> {when}\n".encode())
    text = message.render()
    stream.append(_data(text.encode(errors="replace")))
    if parent:
        stream.append(f"from {parent}\n".encode())
    stream += [b"ls %b\n" % quoted(path) for path in contents]
    for path, data in sorted(contents.items(), key=lambda item: item[1] is not None):
        mode = b"100755" if path in executable else b"100644"
        stream.append(
            b"D %b\n" % quoted(path) if data is None else b"M %b inline %b\n%b" % (mode, quoted(path), _data(data))
        )
    # Resetting the branch to nothing keeps fast-import from writing any ref.
    stream.append(b"\nget-mark :1\nreset refs/brain/next\n\ndone\n")
    # Git unpacks a small pack at once, so compressing it is wasted.
    settings = ("pack.compression=0",) if len(contents) <= _FEW_FILES else ()
    output = git.run("fast-import", "--quiet", "--done", stdin=b"".join(stream), settings=settings)
    *listed, commit = output.decode(errors="replace").split("\n")[:-1]
    before = [line.split()[2] if line.startswith("100") else None for line in listed]
    changes = [
        FileChange(path, old, blob_id(contents[path], commit)) for path, old in zip(contents, before, strict=True)
    ]
    changed = [change for change in changes if change.before != change.after]
    return Commit(
        commit, (parent,) if parent else (), author.name, at.replace(microsecond=0), Message.parse(text), changed
    )


def clear_crash_reports(git: Git) -> None:
    """Fast-import leaves a report, which quotes its input, when its writer is killed."""
    for report in git.folder.glob("fast_import_crash_*"):
        if b"refs/brain/next" in (files.read(report) or b""):
            report.unlink(missing_ok=True)


def _data(data: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(data), data)
