"""Recognise a save from an editor's buffer that is older than the last machine edits or the last sync."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from brain.index import queries
from brain.index.index import Index
from brain.markdown.diff import compare
from brain.markdown.ids import id_of
from brain.markdown.merge import merge
from brain.markdown.model import Document, Entry, is_stricter, statements
from brain.markdown.parse import parse
from brain.store import reflog
from brain.store.log import changes_to, read_commits
from brain.text.normalize import DEFAULT_SENSITIVITIES, count, gist, one_line
from brain.text.similarity import is_rewording

Contents = Mapping[str, bytes | None]
_DEPTH = 30
_QUOTED_LINES = 3
_QUOTED_CHARS = 80


class _Step(NamedTuple):
    """A change to a file that an open editor would not have seen."""

    before: bytes
    after: bytes
    is_pull: bool = False


def notice(commit: str) -> str:
    return f"seems saved from an older copy, without its newest lines; `brain undo {commit[:8]}` puts them back"


def warning(path: str, commit: str, kept: bytes, saved: bytes) -> str:
    """Word the notice with the dropped lines. A sensitive one is only counted, since warnings are logged."""
    old, new = parse(id_of(path), kept), parse(id_of(path), saved)
    dropped = compare(old.entries, new.entries).removed
    shown = [entry for entry in dropped if entry.sensitivity in DEFAULT_SENSITIVITIES][:_QUOTED_LINES]
    named = [f'"{one_line(entry.text)[:_QUOTED_CHARS]}"' for entry in shown]
    if others := len(dropped) - len(shown):
        named.append(count(others, "other line" if shown else "line"))
    named += [
        f"the field `{name}`" for name in old._header.fields if old._header.values(name) != new._header.values(name)
    ]
    opening = ". Until then, text that was closed is open" if _opens(old, new) else ""
    return f"{path} {notice(commit)}" + (f": {', '.join(named)}" if named else "") + opening


def _opens(old: Document, new: Document) -> bool:
    """Tell whether text that stays has lost a user, or a tag or header field that closed it."""
    was = {gist(entry.text): entry.sensitivity for entry in reversed(old.entries)}
    now = {gist(entry.text): entry.sensitivity for entry in reversed(new.entries)}
    return old.user not in (None, new.user) or any(is_stricter(was.get(said, "public"), now[said]) for said in now)


def with_dropped_lines(index: Index, path: str, old: Contents, saves: Contents) -> bytes | None:
    """Return the save with the changes that it undoes kept; `None` unless it seems to come from an older buffer.

    Rewording a line or moving it to another document is taken as meant. So is deleting a machine's newest line and
    nothing else, unless the line came by a sync.
    """
    committed, saved, doc = old[path], saves[path], id_of(path)
    if committed is None or saved is None:
        return None
    last, new = parse(doc, committed), parse(doc, saved)
    lost = compare(statements(last), statements(new)).removed
    if not new._whole or not (lost or _opens(last, new)):
        return None
    if any(entry.doc == doc != now.doc for entry, now in compare(_entries(old, saves), _entries(saves, saves)).moved):
        return None
    unseen = list(_unseen(new, _steps_in_this_clone(index, path)))
    if any(step.is_pull for step in unseen):
        kept = merge(unseen[-1].before, committed, saved)[0]
        return kept if kept != saved else None
    if not any(queries.has_live_claim(index, entry.id) for entry in lost):
        return None
    if not (unseen := list(_unseen(new, _machine_commits(index, path)))):
        return None
    kept, clean = merge(unseen[-1].before, committed, saved)
    return kept if clean and kept not in (saved, committed) else None


def _entries(contents: Contents, paths: Iterable[str]) -> list[Entry]:
    return [entry for path in paths for entry in parse(id_of(path), contents[path] or b"").entries]


def _unseen(saved: Document, steps: Iterable[_Step]) -> Iterator[_Step]:
    """Yield the newest steps, back to the first of whose lines the save holds one, as written or reworded."""
    for step in steps:
        older, newer = (statements(parse(saved.id, data)) for data in (step.before, step.after))
        written, own = compare(older, newer).added, compare(older, statements(saved)).added
        if any(_is_edit_of(line, entry) for line in written for entry in own):
            return
        yield step


def _is_edit_of(one: Entry, other: Entry) -> bool:
    if "field" in (one._form, other._form):
        return one._form == other._form and one.text.partition(": ")[0] == other.text.partition(": ")[0]
    return is_rewording(one.text, other.text)


def _machine_commits(index: Index, path: str) -> Iterator[_Step]:
    for commit in changes_to(index.git, "HEAD", path, _DEPTH):
        change = next((change for change in commit.files if change.path == path), None)
        if commit.message.source == "human" or not change or not change.before or not change.after:
            return
        before, after = index.git.blobs([change.before, change.after])
        yield _Step(before or b"", after or b"")


def _steps_in_this_clone(index: Index, path: str) -> Iterator[_Step]:
    """Yield the pulls and machine edits since a person last changed the file in this clone."""
    for move, blobs in reflog.moves_changing(index.git, path)[:_DEPTH]:
        if not move.is_pull and read_commits(index.git, move.new)[0].message.source == "human":
            return
        before, after = index.git.blobs(blobs)
        if before is None or after is None:
            return
        yield _Step(before, after, move.is_pull)
