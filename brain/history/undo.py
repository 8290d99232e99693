"""Taking a commit back with a new one. Later edits stay."""

from collections.abc import Iterator, Set
from dataclasses import replace

from brain.editing.edit import Change, identity
from brain.editing.writer import WriteTransaction
from brain.errors import BrainError, Conflict
from brain.history.changes import EntryPair, entry_pairs
from brain.history.reclosing import Floors, has_left_its_user, opens_field
from brain.history.revisions import History, parse_both
from brain.history.why import entry_histories
from brain.index.line_history import claimed_in
from brain.markdown.closing import CLOSING_TAGS
from brain.markdown.draft import Draft, Slot
from brain.markdown.ids import id_of, is_document, path_of
from brain.markdown.merge import merge
from brain.markdown.model import Document, Entry, Section
from brain.markdown.parse import parse
from brain.markdown.splice import Spliced, splice
from brain.store import files
from brain.store.commits import IMPORT, IMPORTED, Claim, Commit, Message
from brain.store.journal import is_segment
from brain.store.objects import read_changes
from brain.store.proposals import Target, diff_of, is_proposal
from brain.store.transaction import Rewrite
from brain.text.normalize import plain, text_print, without_tag

FINAL = {
    "first": ("the first commit", "remove the lines that you do not want"),
    "join": ("a merge of two histories", "undo the edits inside it"),
    "propose": ("a proposal", "to close it, reject it"),
    "erase": ("an erasure", "write the line again, if it should be back"),
}
_CLOSING_FIELDS = frozenset({"sensitivity", "user"})


def kind_of(commit: Commit) -> str:
    """Return a commit's action; `first` for one without a parent, and `join` for a merge."""
    return "join" if commit.parents[1:] else commit.message.action if commit.parents else "first"


def undo(write: WriteTransaction, name: str, author: str | None, reason: str) -> Change:
    history = History(write.view)
    commit = history.commit(name)
    if (kind := kind_of(commit)) in FINAL:
        what, hint = FINAL[kind]
        raise BrainError(
            f"{commit.id[:8]} is {what}: it cannot be undone", hint, kind="final_change", what=what, instead=hint
        )
    reversal = _Reversal(history, commit)
    if reversal.kept and not reversal.rewrites:
        hint = "edit the lines as they are now"
        raise Conflict(f"nothing of {commit.id[:8]} can be undone: {reversal.kept[0]}", hint, kind="changed_since")
    handed_back = tuple(_adopted_claims(history, commit))
    if not reversal.rewrites and not handed_back:
        reasons = ("the memory holds nothing of that commit any more",)
        return Change("unchanged", reasons=reasons, warnings=tuple(write.warnings))
    versions = [parse_both(path, r.before, r.after) for path, r in reversal.rewrites.items() if is_document(path)]
    done = entry_pairs(versions, lambda _: None)
    subject = f"Undo {commit.id[:8]}: {commit.message.subject}"
    claims = tuple(_restored_claims(history, commit, [step.new for step in done if step.new and not step.is_move]))
    is_import = commit.message.action == "import" or commit.message.reason == IMPORTED
    origin = IMPORT if is_import else ""
    message = Message(subject, reason, "human", "undo", commit.id, claims + handed_back, origin=origin)
    made = write.commit(reversal.rewrites, message, identity(write, author, "human"))
    changes = (step.as_change(lambda _: None, "") for step in done if not step.is_move)
    diff = diff_of(Target(c.doc, c.section, c.id, None, c.before, c.after) for c in changes)
    return Change("applied", made, warnings=(*write.warnings, *reversal.kept), summary=subject, diff=diff)


def _adopted_claims(history: History, commit: Commit) -> Iterator[Claim]:
    """Give a machine its lines back that the commit made a person's without changing them."""
    view = history.view
    for id in commit.message.dropped if commit.message.source == "human" else ():
        entry, claim = view.entry(id), view.last_claim(id)
        if entry and claim and claimed_in(view.index, id) == commit.id and not view.claim(entry):
            yield claim


def _restored_claims(history: History, commit: Commit, restored: list[Entry]) -> Iterator[Claim]:
    """Give each line that comes back the origin that it had before the commit."""
    for doc in {entry.doc for entry in restored}:
        earlier = {
            text_print(past.change.after or ""): past
            for past in entry_histories(history, doc, commit.parents[0]).values()
            if not past.ended
        }
        for entry in (entry for entry in restored if entry.doc == doc):
            prints = map(text_print, (entry.text, without_tag(entry.text, entry.sensitivity)))
            past = next(filter(None, map(earlier.get, prints)), None)
            claims = map(history.view.last_claim, reversed(past.ids)) if past and past.change.origin != "hand" else ()
            if claim := next(filter(None, claims), None):
                yield replace(claim, id=entry.id, doc=doc, print=text_print(entry.text))


class _Reversal:
    """Reverses a commit: a file untouched since gets its old bytes back, and any other goes entry by entry."""

    def __init__(self, history: History, commit: Commit) -> None:
        self._history = history
        self._root = history.view.index.root
        self.rewrites: dict[str, Rewrite] = {}
        self.kept: list[str] = []
        reopens = commit.message.action == "reject"
        changes = [c for c in commit.files if not is_segment(c.path) and (reopens or not is_proposal(c.path))]
        contents = read_changes(history.view.index.git, changes)
        versions = {change.path: Rewrite(*both) for change, both in zip(changes, contents, strict=True)}
        now = {path: files.read(files.inside(self._root, path)) for path in versions}
        self._claims = {claim.id: claim for claim in commit.message.wrote}
        edited = [path for path, version in versions.items() if now[path] not in (version.before, version.after)]
        if edited and self._moves_between_documents(versions):
            hint = "rename or move them back instead"
            raise Conflict(f"{edited[0]} has been edited since its lines were moved", hint, kind="changed_since")
        for path, version in versions.items():
            if now[path] == version.after:
                self.rewrites[path] = Rewrite(version.after, version.before)
            elif is_document(path) and (path in edited or now[path] is None):
                self._by_entry(path, version)
            elif path in edited:
                self._by_line(path, version, now[path])

    def _moves_between_documents(self, versions: dict[str, Rewrite]) -> bool:
        pairs = [parse_both(path, v.before, v.after) for path, v in versions.items() if is_document(path)]
        return any(p.old and p.new and p.old.doc != p.new.doc for p in entry_pairs(pairs, self._claims.get))

    def _by_line(self, path: str, version: Rewrite, now: bytes | None) -> None:
        merged, clean = merge(version.after or b"", version.before or b"", now) if now is not None else (None, False)
        if not clean:
            self.kept.append(f"{path} has been changed since, and stays as it is")
        elif merged != now:
            self.rewrites[path] = Rewrite(now, merged)

    def _by_entry(self, path: str, version: Rewrite) -> None:
        old, new = parse_both(path, version.before, version.after)
        doc = next((d for d in self._history.view.names.later_ids(id_of(path)) if self._history.view.has_file(d)), None)
        data = files.read(self._root / path_of(doc)) if doc else None
        if doc is None or data is None or not (current := parse(doc, data))._whole:
            if version.before is not None:
                self.kept.append(f"{path} has been deleted or broken since")
            return
        spliced = Spliced(data, current)
        # A document that the commit created has gained lines since, so it stays, with its header.
        if version.before is not None:
            # These two decide how closed all else will be.
            spliced = self._reverse_fields(spliced, old, new, _CLOSING_FIELDS)
            names = {*old._header.fields, *new._header.fields} - _CLOSING_FIELDS
            spliced = self._reverse_fields(spliced, old, new, names)
        draft, floors = Draft(spliced.document), Floors(self._history.view, old, new, spliced.document)
        for step in entry_pairs([(old, new)], self._claims.get):
            entry = step.new or step.old
            if entry and entry._form != "field":
                self._reverse(draft, step, floors)
        if (after := floors.enforced(splice(draft))) != data:
            self.rewrites[current.path] = Rewrite(data, after)

    def _reverse(self, draft: Draft, step: EntryPair, floors: Floors) -> None:
        slot, doc = _slot_of(draft, step.new) if step.new else None, draft.document.id
        if step.new and slot is None:
            self.kept.append(f"a line it wrote in {doc} has been changed or removed since, and that stands")
        elif step.old is None:
            assert slot is not None
            draft.put(slot, None)
        elif not step.is_move and has_left_its_user(floors.old, draft.document):
            self.kept.append(f"a line of {doc} was one user's own, and stays out now that the document is not")
        elif slot or not _slot_of(draft, step.old):
            now = slot.after if slot else None
            if slot and step.is_move:
                draft.put(slot, None)
            if slot is None or step.is_move:
                slot = Slot(_section_of(draft, step.old, floors.old), None, None)
            entry = draft.entry(slot.section, step.old.text, slot.after)
            floors.restoring(entry, step.old, step.new, now)
            draft.put(slot, entry)

    def _reverse_fields(self, spliced: Spliced, old: Document, new: Document, names: Set[str]) -> Spliced:
        draft, doc = Draft(spliced.document), spliced.document.id
        for name in sorted(names):
            before, after = old._header.values(name), new._header.values(name)
            if before in (after, draft.values(name)):
                continue
            if draft.values(name) != after:
                self.kept.append(f"the field {name!r} of {doc} has been changed since, and that stands")
            elif opens_field(name, old, draft.document):
                self.kept.append(f"the field {name!r} of {doc} was closed, and would not be if it came back")
            else:
                draft.fields[name] = before or None
        return splice(draft) if draft.fields else spliced


def _section_of(draft: Draft, entry: Entry, old: Document) -> Section:
    """Find the section that an entry stood in, or make it again with the tags that closed it."""
    has_path = any(section.headings == entry._headings for section in draft.document._sections)
    section = draft.section(" > ".join(entry._headings[-2:]) if has_path else entry.section)
    if section.start >= 0:
        return section
    tags = (tag for was in old._sections if was.headings == entry._headings for tag in was.tags & CLOSING_TAGS)
    return replace(section, tags=section.tags.union(tags))


def _slot_of(draft: Draft, entry: Entry) -> Slot | None:
    """Where the entry's text stands now; in its own section, if it stands in several."""
    text = plain(entry.text)
    same = [slot for slot in draft.saying(entry.text) if slot.after and plain(slot.after.text) == text]
    return next((slot for slot in reversed(same) if slot.section.title == entry.section), same[-1] if same else None)
