"""Read trees, and build commits from given bytes. Neither the working files nor git's index take part."""

import hashlib
import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from brain.store import files
from brain.store.commits import COMMITTER_EMAIL, Commit, FileChange, Message
from brain.store.git import EXACT_CASE, PARTIAL, Git, Identity

COMMITTER = Identity("brain", COMMITTER_EMAIL)
# A commit of more files is left to git, which is faster at it and can put them into one pack.
_FEW_FILES = 20


class Stored(NamedTuple):
    """The mode and object id of a path in a commit."""

    mode: str
    id: str

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")


class CommitHeader(NamedTuple):
    """A commit's author and committer lines, and its message."""

    people: bytes
    text: bytes


def blob_id(data: bytes | None, like: str) -> str | None:
    """Return git's id for the bytes, in the hash function of the object id `like`."""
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
    parents = (parent,) if parent else ()
    text, heading = headed(message, author, at)
    stored = _store_loose(git, parent, heading, contents, executable) if len(contents) <= _FEW_FILES else None
    commit, before = stored or store_commit(git, parents, heading, contents, executable)
    olds = zip(contents, before, strict=True)
    changes = [FileChange(path, old, blob_id(contents[path], commit)) for path, old in olds]
    changed = [change for change in changes if change.before != change.after]
    return Commit(commit, parents, author.name, at.replace(microsecond=0), Message.parse(text), changed)


def _store_loose(
    git: Git,
    parent: str | None,
    heading: CommitHeader,
    contents: Mapping[str, bytes | None],
    executable: Collection[str],
) -> tuple[str, list[str | None]] | None:
    """Do what `store_commit` does without starting git. Return `None` where only git can."""
    from brain.store import loose

    with suppress(loose.Unsupported), loose.opened(git) as objects:
        base = objects.root(parent) if parent else None
        before = [objects.blob_at(base, path) for path in contents]
        links = b"tree %b\n" % objects.add_tree(base, contents, executable)
        links += f"parent {parent}\n".encode() if parent else b""
        commit = objects.add_commit(b"%b%b\n%b" % (links, *heading))
        objects.save()
        return commit, before
    return None


def headed(message: Message, author: Identity, at: datetime) -> tuple[str, CommitHeader]:
    """Render a new commit's message, and return it alone and with the author and committer lines."""
    when = f"{max(int(at.timestamp()), 0)} {at.strftime('%z')[:5]}"
    roles = (("author", author), ("committer", COMMITTER))
    people = "".join(f"{role} {who.name} <{who.email}> {when}\n" for role, who in roles)
    text = replace(message, nonce=os.urandom(6).hex()).render()
    return text, CommitHeader(people.encode(), text.encode(errors="replace"))


def store_commit(
    git: Git,
    parents: Sequence[str],
    heading: CommitHeader,
    contents: Mapping[str, bytes | Stored | None],
    executable: Collection[str] = (),
) -> tuple[str, list[str | None]]:
    """Store the first parent's files with `contents` laid over them. Return the id, and the blobs that were there."""
    stream = [b"commit refs/brain/next\nmark :1\n", heading.people, _data(heading.text)]
    stream += [f"{'merge' if number else 'from'} {parent}\n".encode() for number, parent in enumerate(parents)]
    stream += [b"ls %b\n" % quoted(path) for path in contents]
    for path, data in sorted(contents.items(), key=lambda item: item[1] is not None):
        if data is None:
            stream.append(b"D %b\n" % quoted(path))
        elif isinstance(data, Stored):
            stream.append(b"M %b %b %b\n" % (data.mode.encode(), data.id.encode(), quoted(path)))
        else:
            mode = b"100755" if path in executable else b"100644"
            stream.append(b"M %b inline %b\n%b" % (mode, quoted(path), _data(data)))
    # Resetting the branch to nothing keeps fast-import from writing any ref.
    stream.append(b"\nget-mark :1\nreset refs/brain/next\n\ndone\n")
    output = git.run("fast-import", "--quiet", "--done", stdin=b"".join(stream), settings=(EXACT_CASE,))
    *listed, commit = output.decode(errors="replace").split("\n")[:-1]
    return commit, [line.split()[2] if line.startswith("100") else None for line in listed]


def differences(git: Git, old: str | None, new: str) -> dict[str, tuple[Stored | None, Stored | None]]:
    """Map each path that differs between two commits to its two versions. `old=None` is an empty tree."""
    old = old or git.text("hash-object", "-t", "tree", "--stdin")
    listed = git.paths("diff-tree", "-r", "-z", "--no-renames", "--no-abbrev", old, new)
    found = {}
    for about, path in zip(listed[::2], listed[1::2], strict=True):
        old_mode, new_mode, old_id, new_id, _ = about[1:].split()
        found[path] = _stored(old_mode, old_id), _stored(new_mode, new_id)
    return found


def read_changes(git: Git, changes: Iterable[FileChange]) -> list[tuple[bytes | None, bytes | None]]:
    """Read each changed file's bytes, before and after."""
    blobs = git.blobs([blob or "none:" for change in changes for blob in (change.before, change.after)])
    return list(zip(blobs[::2], blobs[1::2], strict=True))


def tree(git: Git, commit: str, *paths: str) -> dict[str, Stored]:
    """List what a commit holds, or only what it holds at or below `paths`."""
    listed = (line.split("\t", 1) for line in git.paths("ls-tree", "-r", "-z", commit, "--", *paths))
    return {path: Stored(*about.split()[::2]) for about, path in listed}


def file_blobs(git: Git, commit: str) -> dict[str, str]:
    """Map each regular file of a commit to its blob."""
    return {path: stored.id for path, stored in tree(git, commit).items() if stored.is_file}


def _stored(mode: str, id: str) -> Stored | None:
    return Stored(mode, id) if int(mode) else None


def clear_leftovers(git: Git) -> None:
    """Delete a killed writer's partial objects and fast-import's reports, since both hold text of the write."""
    for part in git.common.glob(f"objects/{PARTIAL}*"):
        with suppress(OSError):
            part.chmod(0o600)  # Windows deletes no read-only file.
            part.unlink()
    for report in git.folder.glob("fast_import_crash_*"):
        if b"refs/brain/next" in (files.read(report) or b""):
            report.unlink(missing_ok=True)


def _data(data: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(data), data)
