"""What the repository holds beside its commits: refs, stashes, staged files and raw objects."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from brain.errors import BrainError
from brain.progress import batches
from brain.store import files
from brain.store.git import Git

_BATCH = 200


@dataclass(frozen=True)
class Object:
    id: str
    kind: str
    data: bytes


def read_objects(git: Git, ids: Sequence[str], doing: str) -> Iterator[Object]:
    for batch in batches(ids, _BATCH, doing):
        output = git.run("cat-file", "--batch", stdin="".join(id + "\n" for id in batch).encode())
        position = 0
        for id in batch:
            start = output.index(b"\n", position) + 1
            _, kind, *size = output[position:start].decode().split()
            if not size:
                raise BrainError(f"git cannot read the object {id[:8]}", "run `brain doctor`")
            position = start + int(size[0]) + 1
            yield Object(id, kind, output[start : position - 1])


def refs(git: Git) -> dict[str, str]:
    """Every ref with its object, but for those that only name another ref."""
    listed = os.fsdecode(git.run("for-each-ref", "--format=%(refname) %(objectname) %(symref)")).split("\n")
    return {parts[0]: parts[1] for line in listed if len(parts := line.split(" ")) == 3 and not parts[2]}


def stashes(git: Git) -> list[bytes]:
    """The lines of the stash's reflog, which is all that keeps any stash but the newest."""
    return (files.read(git.common / "logs/refs/stash") or b"").splitlines(keepends=True)


def refuse_unsupported(git: Git) -> None:
    """Refuse a repository whose history cannot be rewritten whole, or not without costing somebody's work."""
    head = git.head() if git.exists else None
    if head is None:
        raise BrainError("the workspace has no history yet", "make any edit first")
    if len(head) != 40:
        raise BrainError("git-filter-repo cannot rewrite a SHA-256 repository")
    if any((git.common / "worktrees").glob("*")):
        raise BrainError("the repository has linked work trees", "remove them with `git worktree remove` first")
    if (git.common / "shallow").exists():
        raise BrainError("this clone has only part of the history", "run `git fetch --unshallow` first")
    if (git.common / "objects/info/alternates").exists():
        hint = "run `git repack -a -d`, then delete .git/objects/info/alternates"
        raise BrainError("the repository borrows objects from another", hint)
    if any((git.common / "objects/pack").glob("*.keep")):
        raise BrainError("a .keep file protects one of git's packs", "delete .git/objects/pack/*.keep")
    if git.text("for-each-ref", "refs/replace"):
        raise BrainError("replace refs hide part of the history", "delete them with `git replace -d`")
    if git.text("ls-files", "--unmerged"):
        raise BrainError("git has unresolved conflicts", "resolve them first")
