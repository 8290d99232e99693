"""Storing the new history beside the old one. No ref of the workspace moves here."""

import os
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from brain.erase.plan import ErasurePlan
from brain.store.commits import Message
from brain.store.erasure import HistorySwitch
from brain.store.git import Git
from brain.store.objects import COMMITTER, blob_id, build_commit, file_blobs
from brain.store.repository import filter_history, read_objects, store_blobs, store_tag

_SIGNATURE = re.compile(rb"^-----BEGIN [A-Z ]*(SIGNATURE|SIGNED MESSAGE)-----.*", re.DOTALL | re.MULTILINE)


def rewrite(plan: ErasurePlan, folder: Path, record: Message | None, now: datetime) -> HistorySwitch:
    survey, git, renamed = plan.survey, plan.survey.git, plan.scrubber.renamed
    blobs = {version: blob_id(data, survey.head) for version, data in plan.contents.items()}
    store_blobs(git, {data for data in plan.contents.values() if data is not None})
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
    """Rewrite the commits of the plan, and return the new id of each."""
    parents = {parent for commit in plan.survey.commits if commit.id in plan.commits for parent in commit.parents}
    changes = {
        "paths": [(os.fsencode(old), os.fsencode(new)) for old, new in plan.scrubber.renamed.items()],
        "blobs": [(os.fsencode(path), old, new) for (path, old), new in blobs.items()],
        "commits": {id: (reworded.message, reworded.people) for id, reworded in plan.commits.items()},
    }
    # Commits from before the erased text came keep their ids and signatures.
    tips, untouched = plan.commits.keys() - parents, parents - plan.commits.keys()
    ids = filter_history(plan.survey.git, scratch, tips, untouched, changes)
    return {old: new for old, new in ids.items() if old in plan.commits}


def _refs(plan: ErasurePlan, ids: dict[str, str], now: datetime) -> Iterator[tuple[str, tuple[str | None, str | None]]]:
    """The refs that change, each with its old and new object."""
    taken = set(plan.survey.refs)
    for name, old in plan.survey.refs.items():
        new = _target(plan, ids, old)
        if name.startswith("refs/notes/"):
            new = _with_notes_moved(plan.survey.git, new, ids, now)
        kind, _, short = name.removeprefix("refs/").partition("/")
        if plan.targets.phrase and plan.targets.phrase.is_in(short):
            to = f"refs/{kind}/{plan.targets.phrase.redact(short)}"
            to += f"-{len(taken)}" if to in taken else ""
            taken.add(to)
            yield from ((to, (None, new)), (name, (old, None)))
        elif new != old:
            yield name, (old, new)


def _target(plan: ErasurePlan, ids: dict[str, str], id: str) -> str:
    """Return the new id of a ref's object. Tags are rewritten here, since the library would need their names."""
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
    return store_tag(git, _SIGNATURE.sub(b"", new))


def _with_notes_moved(git: Git, notes: str, ids: dict[str, str], now: datetime) -> str:
    """Move each git note to its rewritten commit, since a note's file is named by the commit's id."""
    stale = {path: blob for path, blob in file_blobs(git, notes).items() if path.replace("/", "") in ids}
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
