"""Commit what a person changed in the files, as theirs."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime

from brain import config
from brain.index import queries
from brain.index.index import Index
from brain.index.snapshot import Removal
from brain.index.view import View
from brain.markdown.diff import compare
from brain.markdown.ids import id_of, is_document
from brain.markdown.merge import merge
from brain.markdown.model import Entry, statements
from brain.markdown.parse import parse
from brain.store import files, transaction
from brain.store.commits import Commit, Message
from brain.store.log import changes_to
from brain.store.proposals import is_proposal
from brain.text.normalize import count
from brain.text.similarity import is_rewording

_SETTINGS = (config.FILE, "checks.yaml", ".gitignore", ".gitattributes")
_Contents = Mapping[str, bytes | None]
_STALE_DEPTH = 30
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
    git, head = index.git, index.head()
    paths = [path for path in paths if is_persons(path) and not _through_link(index, path)]
    saved = {path: files.read(index.root / path) for path in paths}
    blobs = git.blobs([f"{head}:{path}" for path in saved]) if head else [None] * len(saved)
    committed = dict(zip(saved, blobs, strict=True))
    # An editor that is saving leaves the file missing or cut short for a moment, which must not count as a removal.
    for path, data in saved.items():
        if not data or len(data) < len(committed[path] or b""):
            saved[path] = files.read_settled(index.root / path)
    changed = {path: data for path, data in saved.items() if data != committed[path]}
    if not changed:
        return HandCommits()
    at, person = _time_of(index, changed, now), git.person()
    documents = {path: data for path, data in changed.items() if is_document(path) and len(changed) <= _MANY_FILES}
    mended = {path: kept for path in documents if (kept := _with_dropped_lines(index, path, committed, documents))}
    message = Message(_subject(changed, committed) if head else "Start the workspace", action="hand")
    commits = [transaction.commit(git, {}, changed | mended, message, person, at).commit]
    warnings = []
    for path in mended:
        message = Message(f"Drop newer lines of {id_of(path)} by saving an older copy", action="stale-save")
        commits.append(transaction.commit(git, {}, {path: changed[path]}, message, person, at).commit)
        warnings.append(f"{path} {stale_save_notice(commits[-1].id)}")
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


def stale_save_notice(commit: str) -> str:
    return f"seems saved from an older copy, without its newest lines; `brain undo {commit[:8]}` puts them back"


def _through_link(index: Index, path: str) -> bool:
    return os.path.realpath(index.root / path) != str(index.root / path)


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


def _entries(contents: _Contents, paths: Iterable[str]) -> list[Entry]:
    return [entry for path in paths for entry in parse(id_of(path), contents[path] or b"").entries]


def _with_dropped_lines(index: Index, path: str, old: _Contents, saves: _Contents) -> bytes | None:
    """If the save came from a buffer older than the last machine edits, the save with those edits kept.

    Deleting the newest line and nothing else, rewording it, or moving it to another document is taken as meant.
    """
    committed, saved = old[path], saves[path]
    if committed is None or saved is None:
        return None
    doc = id_of(path)
    new = parse(doc, saved)
    lost = compare(parse(doc, committed).entries, new.entries).removed
    if not new._whole or not any(queries.has_live_claim(index, e.id) for e in lost):
        return None
    if any(entry.doc == doc != now.doc for entry, now in compare(_entries(old, saves), _entries(saves, saves)).moved):
        return None
    base = None
    for commit in changes_to(index.git, "HEAD", path, _STALE_DEPTH):
        change = next((change for change in commit.files if change.path == path), None)
        if commit.message.source == "human" or not change or not change.before or not change.after:
            break
        before, after = (data or b"" for data in index.git.blobs([change.before, change.after]))
        older = parse(doc, before).entries
        written = compare(older, parse(doc, after).entries).added
        own = compare(older, new.entries).added
        if any(is_rewording(line.text, entry.text) for line in written for entry in own):
            break
        base = before
    if base is None or base == saved:
        return None
    kept, clean = merge(base, committed, saved)
    return kept if clean and kept not in (saved, committed) else None
