"""Ask the log when a line was written, and what ended it. Nothing here returns a line's text."""

import json
from itertools import takewhile
from typing import Any, NamedTuple

from brain.index.documents import read_bytes
from brain.index.index import Index
from brain.index.names import Names
from brain.markdown.changed_part import parse_changed
from brain.markdown.ids import path_of
from brain.markdown.model import Document, Entry, field_entry
from brain.progress import batches
from brain.store.commits import Commit
from brain.store.log import changes_to, count_commits
from brain.text.normalize import gist, short_hash

# Besides its lines, a document's history dates its present parent, and its last move away from another.
PARENT, MOVE = "parent", "move"
_BATCH = 200


class Written(NamedTuple):
    commit: str
    seconds: int


def line_key(entry: Entry) -> str:
    """Identify a line within its document, whatever its tags and its section."""
    return short_hash(gist(entry.text))


def written_in(index: Index, doc: str) -> dict[str, Written]:
    """Date a document's committed lines, by `line_key`. Git is asked once after each change to the file."""
    head, name = index.meta("head"), f"written {doc}"
    kept = json.loads(index.meta(name) or "{}")
    row = index.db.run("SELECT signature, hex(checksum) FROM documents WHERE id = ?", doc).fetchone()
    if not head or not row:
        return {}
    signature, checksum = row
    is_untouched = signature and signature == kept.get("signature")
    if checksum != kept.get("checksum") or not (is_untouched or head == kept["head"]):
        kept = _caught_up(index, doc, head, kept) | {"head": head, "checksum": checksum}
        # A file that differs from its last commit can gain history without being touched.
        kept["signature"] = signature if kept.pop("is_committed") else None
        index.db.set_meta(name, json.dumps(kept))
    return {key: Written(*value) for key, value in kept["lines"].items()}


def _caught_up(index: Index, doc: str, head: str, kept: dict[str, Any]) -> dict[str, Any]:
    names, log = Names(index), changes_to(index.git, head, path_of(doc))
    commits = list(takewhile(lambda commit: commit.id != kept.get("commit"), log))
    # A merge can bring in commits that are listed after the last one seen.
    is_continued = len(commits) < len(log) and len(log) - len(commits) == kept["count"]
    lines: dict[str, tuple[str, int]] = kept["lines"] if is_continued else {}
    if not is_continued:
        former = (path_of(id) for id in names.former_ids(doc) if id != doc)
        commits = [*log, *(commit for path in former for commit in changes_to(index.git, head, path))]
    steps = [(commit, change) for commit in reversed(commits) for change in commit.files if change.after]
    for batch in batches(steps, _BATCH, "reading history"):
        ids = sorted({blob for _, change in batch for blob in (change.before, change.after) if blob})
        blobs: dict[str | None, bytes | None] = dict(zip(ids, index.git.blobs(ids), strict=True))
        for commit, change in batch:
            old, new = parse_changed(doc, blobs.get(change.before) or b"", blobs[change.after] or b"")
            if new._whole:
                _follow(lines, names, commit, old if change.before else None, new)
    is_committed = index.git.blobs([f"{head}:{path_of(doc)}"])[0] == read_bytes(index.root, doc)
    return {"commit": log[0].id if log else None, "count": len(log), "lines": lines, "is_committed": is_committed}


def _follow(
    lines: dict[str, tuple[str, int]], names: Names, commit: Commit, old: Document | None, new: Document
) -> None:
    written = commit.id, int(commit.at.timestamp())
    had, has = set(map(line_key, old.entries if old else ())), set(map(line_key, new.entries))
    for key in had - has:
        lines.pop(key, None)
    for key in has - had:
        lines.setdefault(key, written)
    if old is None:
        lines.setdefault(PARENT, written)
    elif old._whole and not commit.message.moved and not is_same_parent(names, old.parent, new.parent):
        lines.update(dict.fromkeys((PARENT, MOVE) if old.parent else (PARENT,), written))


def is_same_parent(names: Names, old: str | None, new: str | None) -> bool:
    """Tell whether two values of `parent` mean one document, by another of its names or an id that it had."""
    if old == new or not old or not new:
        return old == new
    meant = {id for listing in names.matching(new) for id in names.former_ids(listing.id)}
    return old in meant or any(listing.id in meant for listing in names.matching(old))


def depth(index: Index, commit: str) -> int:
    """Count the commits that lead to this one, which orders commits whatever their clocks said."""
    if (known := index.meta(f"depth {commit}")) is None:
        known = count_commits(index.git, commit) if index.git.contains(commit) else 0
        index.db.set_meta(f"depth {commit}", known)
    return int(known)


def claimed_in(index: Index, entry: str) -> str:
    """Return the commit that holds a machine's claim to an entry, or whose trailers dropped it."""
    return str(index.db.value("SELECT commit_id FROM claims WHERE id = ?", entry) or "")


def may_have_moved(index: Index, doc: str, parent: str) -> bool:
    """Tell, without asking git, whether a person or a machine has replaced a document's parent."""
    by_person = index.db.value("SELECT 1 FROM removals WHERE doc = ? AND gist GLOB 'parent: *'", doc)
    query = "SELECT replaces FROM claims WHERE id = ? AND live"
    return bool(by_person or index.db.value(query, field_entry(doc, "parent", (parent,)).id))


def was_imported(index: Index, doc: str, text_print: str) -> bool:
    query = """
        SELECT 1 FROM claims WHERE print = ? AND doc = ? AND origin = 'record'
        AND 'undone:' || commit_id NOT IN consumed"""
    return bool(index.db.value(query, text_print, doc))


def record_was_ended(index: Index, doc: str, text_print: str) -> bool:
    """Tell whether a machine's line is gone because of a statement. What a person removes is among the removals."""
    query = "SELECT id, live FROM claims WHERE print = ? AND doc = ? AND origin != 'inferred'"
    claims = dict(index.db.run(query, text_print, doc))
    if not claims or any(claims.values()):
        return False
    log = (c for id in Names(index).former_ids(doc) for c in changes_to(index.git, index.meta("head"), path_of(id)))
    last = next((commit.message for commit in log if claims.keys() & set(commit.message.dropped)), None)
    return last is not None and last.source not in ("record", "human")
