"""Storing the new history beside the old one. No ref of the workspace moves here."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from datetime import datetime
from importlib.util import find_spec
from pathlib import Path

from brain.erase.plan import ErasurePlan
from brain.erase.survey import tree
from brain.errors import BrainError
from brain.store.commits import Message
from brain.store.erasure import HistorySwitch
from brain.store.git import Git
from brain.store.objects import COMMITTER, blob_id, build_commit
from brain.store.repository import read_objects

_SIGNATURE = re.compile(rb"^-----BEGIN [A-Z ]*(SIGNATURE|SIGNED MESSAGE)-----.*", re.DOTALL | re.MULTILINE)


def rewrite(plan: ErasurePlan, folder: Path, record: Message | None, now: datetime) -> HistorySwitch:
    survey, git, renamed = plan.survey, plan.survey.git, plan.scrubber.renamed
    blobs = {version: blob_id(data, survey.head) for version, data in plan.contents.items()}
    stream = (b"blob\ndata %d\n%b\n" % (len(data), data) for data in set(plan.contents.values()) if data is not None)
    git.run("fast-import", "--quiet", stdin=b"".join(stream))
    ids = _filter(plan, blobs, folder / os.urandom(4).hex()) if plan.commits else {}
    refs = dict(_refs(plan, ids, now))
    branch = git.branch() or ""
    refs.pop(branch, None)
    person = git.person()
    is_erased = any(plan.messages.people(f"author {person.name} <{person.email}>".encode(errors="replace")))
    author = COMMITTER if is_erased else person
    head = ids.get(survey.head, survey.head)
    head = build_commit(git, head, {}, (), record, author, now).id if record else head
    index = [
        (path, blob, renamed.get(path, path), blobs.get((path, blob), blob))
        for path, (_, blob) in survey.staged.items()
        if (path, blob) in blobs or path in renamed
    ]
    return HistorySwitch(branch, survey.head, head, refs, index, dict(_stashes(plan, ids)), list(plan.files))


def _filter(plan: ErasurePlan, blobs: dict[tuple[str, str], str | None], scratch: Path) -> dict[str, str]:
    """The new id of each commit. The library gets a repository of its own that shares only the objects."""
    git = plan.survey.git
    parents = {parent for commit in plan.survey.commits if commit.id in plan.commits for parent in commit.parents}
    (scratch / "refs/heads").mkdir(parents=True)
    (scratch / "HEAD").write_bytes(b"ref: refs/heads/none\n")
    (scratch / "config").write_bytes(b"[core]\nbare = true\nfsync = objects,pack-metadata\n")
    for tip in plan.commits.keys() - parents:
        (scratch / f"refs/heads/tip-{tip}").write_bytes(f"{tip}\n".encode())
    orders = {
        # Commits from before the matter came keep their ids and signatures.
        "refs": [
            *(f"tip-{tip}" for tip in plan.commits.keys() - parents),
            *(f"^{parent}" for parent in parents - plan.commits.keys()),
        ],
        "paths": [(os.fsencode(old), os.fsencode(new)) for old, new in plan.scrubber.renamed.items()],
        "blobs": [(os.fsencode(path), old, new) for (path, old), new in blobs.items()],
        "commits": {id: (reworded.message, reworded.people) for id, reworded in plan.commits.items()},
    }
    done = subprocess.run(
        [sys.executable, "-P", str(Path(__file__).with_name("filter_repo.py"))],
        input=json.dumps(orders, default=lambda data: data.decode("latin-1")).encode(),
        capture_output=True,
        cwd=scratch,
        env=_environment(git),
    )
    if done.returncode:
        lines = done.stderr.decode(errors="replace").strip().split("\n")
        cause = next((line for line in lines if line.startswith("fatal:")), lines[-1])
        raise BrainError(f"git-filter-repo failed: {cause}", "nothing was erased; check the disk, then try again")
    pairs = (line.split() for line in (scratch / "filter-repo/commit-map").read_text().splitlines())
    return {old: new for old, new in pairs if old in plan.commits}


def _environment(git: Git) -> dict[str, str]:
    library = find_spec("git_filter_repo")
    if library is None or library.origin is None:
        raise BrainError("git-filter-repo is not installed", "install brainmd with its dependencies")
    return {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | {
        "GIT_DIR": ".",
        "GIT_OBJECT_DIRECTORY": str(git.common / "objects"),
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "PYTHONPATH": str(Path(library.origin).parent),
    }


def _refs(plan: ErasurePlan, ids: dict[str, str], now: datetime) -> Iterator[tuple[str, tuple[str | None, str | None]]]:
    """The refs that change, each with its old and new object."""
    taken = set(plan.survey.refs)
    for name, old in plan.survey.refs.items():
        new = _target(plan, ids, old)
        if name.startswith("refs/notes/"):
            new = _with_notes_moved(plan.survey.git, new, ids, now)
        kind, _, short = name.removeprefix("refs/").partition("/")
        if plan.matter.phrase and plan.matter.phrase.is_in(short):
            to = f"refs/{kind}/{plan.matter.phrase.redact(short)}"
            to += f"-{len(taken)}" if to in taken else ""
            taken.add(to)
            yield from ((to, (None, new)), (name, (old, None)))
        elif new != old:
            yield name, (old, new)


def _target(plan: ErasurePlan, ids: dict[str, str], id: str) -> str:
    """Tags are rewritten here: they may be nested, and the library would have to be told their names."""
    if id in ids:
        return ids[id]
    git = plan.survey.git
    (found,) = read_objects(git, [id], "reading refs")
    if found.kind != "tag":
        return id
    first, kind, rest = found.data.split(b"\n", 2)
    target = _target(plan, ids, first.split()[1].decode())
    new = b"\n".join((b"object " + target.encode(), kind, plan.messages.of_object(rest)))
    if new == found.data:
        return id
    return git.run("hash-object", "-w", "-t", "tag", "--stdin", stdin=_SIGNATURE.sub(b"", new)).decode().strip()


def _with_notes_moved(git: Git, notes: str, ids: dict[str, str], now: datetime) -> str:
    """A note is filed under the id of its commit."""
    stale = {path: blob for path, blob in tree(git, notes).items() if path.replace("/", "") in ids}
    if not stale:
        return notes
    moved = dict(zip((ids[path.replace("/", "")] for path in stale), git.blobs(list(stale.values())), strict=True))
    message = Message("Follow the rewritten commits", action="notes")
    return build_commit(git, notes, dict.fromkeys(stale) | moved, (), message, COMMITTER, now).id


def _stashes(plan: ErasurePlan, ids: dict[str, str]) -> Iterator[tuple[str, str]]:
    """For each stash, its new line of the reflog."""
    for line in plan.survey.stashes:
        before, id, rest = line.decode("latin-1").split(" ", 2)
        said = plan.messages.of_object(b"author " + rest.encode("latin-1")).removeprefix(b"author ")
        yield id, f"{ids.get(before, before)} {ids.get(id, id)} {said.decode('latin-1')}"
