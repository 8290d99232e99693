"""Read raw objects, refs and stashes, and run git-filter-repo, for rewriting history."""

import json
import os
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from brain.errors import BrainError
from brain.progress import batches
from brain.store import files, forks
from brain.store.git import Git

_BATCH = 200


class Object(NamedTuple):
    id: str
    kind: str
    data: bytes


class _Refused(BrainError):
    """The history cannot be rewritten as it is stored."""

    kind = "erasure_refused"


def read_objects(git: Git, ids: Sequence[str], doing: str) -> Iterator[Object]:
    """Read objects that must exist, a batch at a time."""
    for batch in batches(ids, _BATCH, doing):
        for id, found in zip(batch, git.objects(batch), strict=True):
            if found is None:
                raise BrainError(f"git cannot read the object {id[:8]}", "run `brain doctor`", kind="storage")
            yield Object(id, *found)


def every_object(git: Git) -> Iterator[Object]:
    ids = git.text("cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)").split()
    return read_objects(git, ids, "checking every object")


def store_blobs(git: Git, blobs: Iterable[bytes]) -> None:
    git.run("fast-import", "--quiet", stdin=b"".join(b"blob\ndata %d\n%b\n" % (len(data), data) for data in blobs))


def store_tag(git: Git, data: bytes) -> str:
    return git.run("hash-object", "-w", "-t", "tag", "--stdin", stdin=data).decode().strip()


def refs(git: Git) -> dict[str, str]:
    """Map every ref to its object, but for those that only name another ref."""
    listed = os.fsdecode(git.run("for-each-ref", "--format=%(refname) %(objectname) %(symref)")).split("\n")
    return {parts[0]: parts[1] for line in listed if len(parts := line.split(" ")) == 3 and not parts[2]}


def stashes(git: Git) -> list[bytes]:
    """List the lines of the stash's reflog, which is all that keeps any stash but the newest."""
    return (files.read(git.common / "logs/refs/stash") or b"").splitlines(keepends=True)


def refuse_format(git: Git) -> None:
    """Refuse a repository that git stores in a format which an erasure cannot rewrite."""
    if git.exists and git.setting("extensions.objectFormat") == "sha256":
        hint = "move the history into a repository made with `git init --object-format=sha1 --ref-format=files`"
        raise _Refused("cannot erase in a SHA-256 repository, which git-filter-repo cannot rewrite", hint)
    if git.has_reftable:
        hint = "run `git refs migrate --ref-format=files`, then try again"
        raise _Refused("cannot erase in a repository that keeps its refs in a reftable", hint)


def refuse_unsupported(git: Git) -> None:
    """Refuse a repository whose history cannot be rewritten whole, or not without costing somebody's work."""
    refuse_format(git)
    if not git.exists or git.head() is None:
        raise _Refused("the workspace has no history yet", "make any edit first")
    if any((git.common / "worktrees").glob("*")):
        raise _Refused("the repository has linked work trees", "remove them with `git worktree remove` first")
    if (git.common / "shallow").exists():
        raise _Refused("this clone has only part of the history", "run `git fetch --unshallow` first")
    if (git.common / "objects/info/alternates").exists():
        hint = "run `git repack -a -d`, then delete .git/objects/info/alternates"
        raise _Refused("the repository borrows objects from another", hint)
    if any((git.common / "objects/pack").glob("*.keep")):
        raise _Refused("a .keep file protects one of git's packs", "delete .git/objects/pack/*.keep")
    if git.text("for-each-ref", "refs/replace"):
        raise _Refused("replace refs hide part of the history", "delete them with `git replace -d`")
    if git.text("ls-files", "--unmerged"):
        raise _Refused("git has unresolved conflicts", "resolve them first")


def filter_history(git: Git, scratch: Path, tips: set[str], kept: set[str], changes: dict[str, Any]) -> dict[str, str]:
    """Run git-filter-repo on the commits between `kept` and `tips`, and map their old ids to the new.

    The library gets a repository of its own, `scratch`, that shares only the objects.
    """
    (scratch / "refs/heads").mkdir(parents=True)
    (scratch / "HEAD").write_bytes(b"ref: refs/heads/none\n")
    (scratch / "config").write_bytes(b"[core]\nbare = true\nfsync = objects,pack-metadata\nfsyncMethod = fsync\n")
    for tip in tips:
        (scratch / f"refs/heads/tip-{tip}").write_bytes(f"{tip}\n".encode())
    orders = {"refs": [*(f"tip-{tip}" for tip in tips), *(f"^{id}" for id in kept)], **changes}
    command = [sys.executable, "-P", str(Path(__file__).with_name("filter_repo.py"))]
    given = json.dumps(orders, default=lambda data: data.decode("latin-1")).encode()
    with forks.input_file(given) as stream, forks.postponed():
        done = subprocess.run(command, stdin=stream, capture_output=True, cwd=scratch, env=_environment(git))
    if done.returncode:
        lines = done.stderr.decode(errors="replace").strip().split("\n")
        cause = next((line for line in lines if line.startswith("fatal:")), lines[-1])
        raise _Refused(f"git-filter-repo failed: {cause}", "nothing was erased; check the disk, then try again")
    return dict(map(str.split, (scratch / "filter-repo/commit-map").read_text().splitlines()))


def _environment(git: Git) -> dict[str, str]:
    library = find_spec("git_filter_repo")
    if library is None or library.origin is None:
        raise _Refused("git-filter-repo is not installed", "install brainmd with its dependencies")
    return {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | {
        "GIT_DIR": ".",
        "GIT_OBJECT_DIRECTORY": str(git.common / "objects"),
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "PYTHONPATH": str(Path(library.origin).parent),
    }
