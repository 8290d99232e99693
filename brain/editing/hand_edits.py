"""Commit what a person changed in the files, as theirs."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from brain import config
from brain.editing import stale_saves
from brain.index.index import Index
from brain.index.snapshot import Removal, Snapshot
from brain.index.view import View
from brain.markdown.diff import compare
from brain.markdown.ids import id_of, is_document
from brain.markdown.model import Entry, statements
from brain.markdown.parse import parse
from brain.store import files, spelling, transaction
from brain.store.commits import Commit, Message
from brain.store.journal import is_segment
from brain.store.proposals import is_proposal
from brain.text.normalize import count

_SETTINGS = (config.FILE, "checks.yaml", ".gitignore", ".gitattributes")
_MANY_FILES = 20


@dataclass(frozen=True)
class HandCommits:
    commits: tuple[Commit, ...] = ()
    warnings: tuple[str, ...] = ()


def is_persons(path: str) -> bool:
    """Tell whether brain commits this file for a person. Any other file in the folder is left alone."""
    is_data = path in _SETTINGS or path.startswith(("_jobs/", "_trips/"))
    return path.isprintable() and (is_document(path) or is_proposal(path) or is_data)


def commit_hand_edits(index: Index, paths: Iterable[str], now: datetime) -> HandCommits:
    git, head, paths = index.git, index.head(), list(paths)
    # Observations that are older than the history go into its first commit, which marks them as doubtful.
    older = set() if head else set(filter(is_segment, paths)).difference(index.journal.seal())
    paths = [path for path in paths if (is_persons(path) or path in older) and not _through_link(index, path)]
    saved = {path: files.read(index.root / path) for path in paths}
    blobs = git.blobs([f"{head}:{path}" for path in saved]) if head else [None] * len(saved)
    committed = dict(zip(saved, blobs, strict=True))
    # An editor that is saving leaves the file missing or cut short for a moment, which must not count as a removal.
    for path, data in saved.items():
        if not data or len(data) < len(committed[path] or b""):
            saved[path] = files.read_settled(index.root / path)
    saved |= dict.fromkeys(_respelled(index, head, paths))
    changed = {path: data for path, data in saved.items() if data != committed[path]}
    if not changed:
        return HandCommits()
    from brain.editing.closed_removals import as_last_closed

    at, person = _time_of(index, changed, now), git.person()
    documents = {path: data for path, data in changed.items() if is_document(path) and len(changed) <= _MANY_FILES}
    mended = {path: stale_saves.with_dropped_lines(index, path, committed, documents) for path in documents}
    mended = {path: kept for path, kept in mended.items() if kept}
    own = {path: data for path, data in (changed | mended).items() if data != committed[path]}
    message = Message(_subject(changed, committed) if head else "Start the workspace", action="hand")
    commits = []
    if closed := as_last_closed(Snapshot(index, now).closures, committed, own):
        closing = Message("Close by hand what was deleted afterwards", action="hand")
        commits.append(transaction.commit(git, {}, closed, closing, person, at).commit)
    if own:
        commits.append(transaction.commit(git, {}, own, message, person, at).commit)
    warnings = []
    for path, kept in mended.items():
        message = Message(f"Drop newer lines of {id_of(path)} by saving an older copy", action="stale-save")
        commits.append(transaction.commit(git, {}, {path: changed[path]}, message, person, at).commit)
        warnings.append(stale_saves.warning(path, commits[-1].id, kept or b"", changed[path] or b""))
    return HandCommits(tuple(commits), tuple(warnings))


def uncommitted_removals(view: View) -> list[Removal]:
    """List what committing the hand edits would record as removed, for a dry run that commits nothing."""
    index, head = view.index, view.index.head()
    paths = [path for path in index.git.changed_paths() if is_persons(path) and is_document(path)] if head else []
    before: list[Entry] = []
    after: list[Entry] = []
    for path, committed in zip(paths, index.git.blobs([f"{head}:{path}" for path in paths]), strict=True):
        new = parse(id_of(path), files.read(index.root / path) or b"")
        if new._whole:
            before += statements(parse(new.id, committed or b""))
            after += statements(new)
    at = _time_of(index, paths, view.now)
    removed = ((entry, view.last_claim(entry.id)) for entry in compare(before, after).removed)
    return [Removal(entry.doc, entry.text, at, claim.evidence if claim else ()) for entry, claim in removed]


def _respelled(index: Index, head: str | None, paths: list[str]) -> list[str]:
    """List the documents that are gone, though their paths still open a file of another spelling."""
    found = spelling.on_disk(index.root, filter(is_document, paths))
    blobs = index.git.blobs([f"{head}:{path}" for pair in found.items() for path in pair]) if head else []
    for pair, old, new in zip(found.items(), blobs[::2], blobs[1::2], strict=False):
        if old is not None and new is not None and old != new:
            raise spelling.collision(*pair)  # Git holds both, and nobody deleted either.
    return list(found)


def _through_link(index: Index, path: str) -> bool:
    # On Windows the real path has the disk's case.
    return os.path.normcase(os.path.realpath(index.root / path)) != os.path.normcase(index.root / path)


def _subject(changed: dict[str, bytes | None], committed: dict[str, bytes | None]) -> str:
    verbs = {
        "Delete" if data is None else "Edit" if committed[path] is not None else "Add" for path, data in changed.items()
    }
    what = min(changed).removesuffix(".md") if len(changed) == 1 else count(len(changed), "file")
    return f"{min(verbs) if len(verbs) == 1 else 'Edit'} {what} by hand"


def _time_of(index: Index, changed: Iterable[str], now: datetime) -> datetime:
    """When the person saved, where the files' clock agrees with ours; it may be long before this commit."""
    signatures = filter(None, (files.signature(index.root / path) for path in changed))
    saved = max((int(signature.split(":")[1]) / 1e9 for signature in signatures), default=0)
    last = index.meta("head time")
    return datetime.fromtimestamp(saved, now.tzinfo) if last and last <= saved <= now.timestamp() else now
