"""Filter the memory down to what one reader may see. There is no other read filter.

Whatever answers a caller reads through a `View`. Code that takes `unfiltered` or `as_owner` gives up that guarantee,
so `tests/test_layout.py` lists where it may.
"""

import re
from collections.abc import Callable, Collection, Iterable
from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import partial

from brain.errors import NotFound, Problem
from brain.index.access import OWNER, Access
from brain.index.archived import Archived, any_archived, find_archived
from brain.index.closures import STAMP, Closures, Summary, marks_of
from brain.index.hidden_lines import HiddenLines
from brain.index.index import Index
from brain.index.listing import Listing
from brain.index.mentions import Mention
from brain.index.names import Names
from brain.index.observation_queries import Observations
from brain.index.snapshot import Snapshot
from brain.markdown.comments import comments_beside
from brain.markdown.ids import WORKSPACE, id_of, path_of
from brain.markdown.model import HEADER, Document, Entry
from brain.store.observation import Observation
from brain.store.proposals import Proposal, Target
from brain.store.receipts import write_receipt
from brain.text.memo import memoized
from brain.text.normalize import DEFAULT_SENSITIVITIES, name_key, split_lines, words
from brain.text.secret_values import Wording
from brain.text.secrets import is_marked_sensitive, looks_secret, may_hold_a_code
from brain.text.terms import terms

_BARE_CHARS, _SAME_TALK = 25, timedelta(minutes=10)
# This spares most messages the patterns of `text.secrets`, which are slow to compile and to run.
_MAY_BE_SECRET = re.compile(r"\d\W?\d\W?\d|pass|pw|secret|token|key|contrase|clave|://|\S{16}", re.IGNORECASE)


@memoized
def _may_be_secret(text: str) -> bool:
    return bool(_MAY_BE_SECRET.search(text))


def _codes(text: str) -> set[str]:
    return {word for word in words(text) if len(word) > 3 and not word.isalpha()}


def _summary(index: Index) -> Summary:
    return Closures(index.db).summary()


class View:
    """The memory as one reader may see it at one moment. The owner's view hides nothing."""

    def __init__(self, snapshot: Snapshot, access: Access = OWNER, leaves_receipts: bool = True) -> None:
        self.unfiltered = snapshot
        self.access = access
        self._leaves_receipts = leaves_receipts and not snapshot.index.pinned
        self.is_owner, self.user, self.allows = access.every_user, access.user, access.allows
        self.index, self.config, self.now = snapshot.index, snapshot.config, snapshot.now
        self.today = self.now.date()
        self._hidden: dict[str, tuple[object, HiddenLines]] = {}
        # These give ids, origins and times, and no text.
        self.claim, self.last_claim, self.with_origin = snapshot.claim, snapshot.last_claim, snapshot.with_origin
        self.entries_from, self.has_file = snapshot.entries_from, snapshot.has_file

    @property
    def names(self) -> Names:
        return self.unfiltered.names if self.is_owner else Names(self.index, self._shown_listing)

    @property
    def observations(self) -> Observations:
        return self.observations_behind(())

    def observations_behind(self, entries: Collection[str]) -> Observations:
        """Return the observations, for a reader who is being shown these entries, even if they are gone by now."""
        return Observations(self.index.db, partial(self.may_see, behind=entries))

    def reading(self) -> AbstractContextManager[None]:
        """Make the many small queries inside cheaper. They do not see what another process indexes meanwhile."""
        return self.index.db.reading()

    def as_owner(self) -> "View":
        return self if self.is_owner else View(self.unfiltered)

    def narrowed(self, user: str | None = None, sensitivities: Iterable[str] = DEFAULT_SENSITIVITIES) -> "View":
        """Return the view that a prompt or a model gets unless somebody asks for more: nothing sensitive."""
        return View(self.unfiltered, self.access.narrowed(user, sensitivities), self._leaves_receipts)

    def unrecorded(self) -> "View":
        """The same view for a check or a preview, which is nobody's recall and so leaves no receipt."""
        return View(self.unfiltered, self.access, leaves_receipts=False)

    def sees_user(self, user: str | None) -> bool:
        """Tell whether what belongs to this user, or with `None` to everybody, is open to the reader."""
        return self.access.sees_user(user)

    def sql_condition(self, alias: str) -> tuple[str, list[object]]:
        """Write `allows` as a condition on a table, so that closed rows take no place in a search."""
        levels = sorted(self.access.sensitivities)
        sql = f"coalesce({alias}.sensitivity, 'private') IN ({', '.join('?' * len(levels))})"
        mine = f"({alias}.user IS NULL OR {alias}.user = ?)"
        return (sql, [*levels]) if self.is_owner else (f"{sql} AND {mine}", [*levels, self.user])

    def _shown_listing(self, listing: Listing) -> Listing | None:
        """Filter a listing. One open line makes a document known, but not its header."""
        if self.allows(listing.sensitivity, listing.user):
            return listing
        return replace(listing, ref=None) if self.sees_user(listing.user) and self.entries(listing) else None

    def mentions(self, text: str) -> list[Mention]:
        """Find the documents that a text refers to, as their files are now."""
        found = self.names.mentions(text)
        if self.index.check({doc for mention in found for doc in mention.candidates}):
            self.index.rescan()
            return self.names.mentions(text)
        return found

    def reads_as_owner(self, text: str, mentions: list[Mention], within: Listing | None = None) -> bool:
        """Whether the text would be read the same way with the hidden documents counted."""
        found = mentions if self.is_owner else self.unfiltered.names.mentions(text, within)
        return {(m._span, m.doc) for m in mentions if m.doc} <= {(m._span, m.doc) for m in found}

    def archived(self, doc: str, day: date | None = None) -> Archived | None:
        """Say why a document counts as archived on a day, or today. A closed header holds too, and is not named."""
        found = find_archived(self.index, doc)
        if found is None or found.since > (day or self.today):
            return None
        by = self.unfiltered.names.get(found.by)
        return found if by and self.allows(by.sensitivity, by.user) else Archived(date.min, "", doc)

    def listings(self, type: str | None = None) -> list[Listing]:
        self.index.rescan()
        faulty = {problem.path for problem in self.problems()}
        found = (d if self.allows(d.sensitivity, d.user) else replace(d, parent=None) for d in self.names.all(type))
        if any_archived(self.index):
            found = (replace(d, archived=True) if self.archived(d.id) else d for d in found)
        return [replace(d, problems=tuple(self.problems([d.id]))) if path_of(d.id) in faulty else d for d in found]

    def read(self, name: str) -> Document:
        document = self.document(self.names.resolve(name).id)[0]
        if document is None:
            raise NotFound(f"there is no document {name!r}", "`brain list` shows the documents")
        return replace(document, archived=True) if self.archived(document.id) else document

    def document(self, doc: str) -> tuple[Document | None, bool]:
        """Return what the reader may see of the file with this id, and whether that is all of it."""
        whole = self.unfiltered.load(doc)[1]
        shown = self.redact(whole)
        return shown, shown is not None and shown.text == whole.text

    def redact(self, document: Document) -> Document | None:
        """Return the document without what this reader may not see; `None` if that is all of it."""
        if self.is_owner:
            return document
        shown = tuple(entry for entry in document.entries if self.allows(entry.sensitivity, document.user))
        lines = split_lines(document.text)
        if not self.allows(document.sensitivity, document.user):
            text = "".join(f"- {entry.text}\n" for entry in shown)
            return Document(document.id, document.name, text, shown, _sections=document._sections) if shown else None
        kept = {n for entry in shown for n in range(entry.line - 1, entry._end)}
        hidden = {n for entry in document.entries for n in range(entry.line - 1, entry._end)} - kept
        if not self.allows("sensitive", None):
            # In an entry that is open the tag is code, unless it stands in a comment, which is no part of the entry.
            loose = ((n, line) for n, line in enumerate(lines) if n not in kept or "<!--" in line)
            hidden.update(n for n, line in loose if is_marked_sensitive(line.lstrip()))
            for section, following in zip(document._sections, [*document._sections[1:], None], strict=False):
                if "sensitive" in section.tags:
                    hidden.update(range(section.start, following.start if following else len(lines)))
        hidden |= comments_beside(document, hidden) - kept
        if not document._whole:
            hidden.update(set(range(document._header.end, len(lines))) - kept - {s.start for s in document._sections})
        return replace(document, entries=shown, text="".join(line for n, line in enumerate(lines) if n not in hidden))

    def entries(self, listing: Listing) -> list[Entry]:
        return [entry for entry in self.unfiltered.entries(listing) if self.allows(entry.sensitivity, listing.user)]

    def entry(self, id: str) -> Entry | None:
        """Look up an entry, or a header field that is recalled as one."""
        found = self.unfiltered.entry(id)
        return found[0] if found and self.allows(found[0].sensitivity, found[1]) else None

    def may_see(self, observation: Observation, behind: Collection[str] = ()) -> bool:
        """Tell whether an observation is open, and gives away no line that is not.

        An entry that was made from it and is gone may have been a secret, unless it is among those `behind`.
        """
        return self.is_owner or self.made_from(observation, behind) is not None

    def made_from(self, observation: Observation, behind: Collection[str] = ()) -> list[Entry | None] | None:
        """Look up the entries made from an observation, or return `None` if the reader may not see it."""
        if not self.is_owner and self._is_closed(observation):
            return None
        made = [self.entry(id) for id in self.entries_from(observation.id) if id not in behind]
        if self.index.pinned and not all(self.allows(*c) for c in self.unfiltered.closures.made_from(observation.id)):
            return None
        return made if self.is_owner or (all(made) and not self._gives_a_code(observation, made, behind)) else None

    def _gives_a_code(self, said: Observation, made: list[Entry | None], behind: Collection[str]) -> bool:
        """A message with a code is as closed as a sensitive line, unless an open line made from it has that code."""
        if said.kind != "message" or said.sensitivity == "public" or self.allows("sensitive", None):
            return False
        if not _may_be_secret(said.text):
            return False
        # Where there are no trades there are no buildings, and a "code" is as often an exit code.
        holds_code = may_hold_a_code if self.config.topics.parents else looks_secret
        if holds_code(said.text):
            shown = (entry.text for entry in (*made, *map(self.entry, behind)) if entry)
            return not _codes(said.text) or not _codes(said.text) <= _codes(" ".join(shown))
        # "Sorry, 5513" gives a code if the message before it spoke of one.
        is_bare = not made and len(said.text) <= _BARE_CHARS and _codes(said.text)
        before = self.unfiltered.observations.just_before(said, 1) if is_bare else ()
        asked = (" ".join(filter(str.isalpha, words(m.text[-200:]))) for m in before if said.at - m.at <= _SAME_TALK)
        return any(holds_code(f"{text} {said.text}") for text in asked)

    def _is_closed(self, said: Observation) -> bool:
        if not self.may_quote(said) or self.repeats_a_secret(said._statement()) or self._sets_a_closed_key(said):
            return True
        return not self.allows("sensitive", None) and self.unfiltered.closures.repeats_an_erased_secret(said.id)

    def may_quote(self, observation: Observation) -> bool:
        """Tell whether its own marks and its subject leave it open. A reader who knows its words may cite it."""
        marked = "sensitive" in observation.tags or is_marked_sensitive(observation.text)
        if not self.allows("sensitive" if marked else observation.sensitivity or "private", observation.user):
            return False
        subjects = self.unfiltered.names.matching(observation.about) if observation.about else ()
        if observation.about and self.was_closed_subject(observation.about, observation.received, bool(subjects)):
            return False
        return all(self.allows(d.sensitivity, d.user) for d in subjects if d.user or d.sensitivity == "sensitive")

    def quotable_turns(self, limit: int) -> list[Observation]:
        """List the latest human messages that the reader may cite, newest first. They are matched, and never shown."""
        return list(filter(self.may_quote, self.unfiltered.observations.human_messages(self.user, limit)))

    def was_closed_subject(self, name: str, at: datetime, is_taken: bool = False) -> bool:
        """Tell whether, at that time, a name meant a closed document that is deleted, merged or renamed by now."""
        if self.is_owner or not self._closed().has_documents:
            return False
        return not all(self.allows(*closure) for closure in self.unfiltered.closures.of_name(name, at, is_taken))

    def _closed(self) -> Summary:
        return self.index.derived(_summary, self.index.meta(STAMP))

    def repeats_a_secret(self, text: str) -> bool:
        """Tell whether a text holds the value of a line that is, or was when it went, too sensitive for the reader."""
        if self.allows("sensitive", None) or not (known := self._closed().value_keys):
            return False
        wording, snapshot = Wording(text), self.unfiltered
        keys = wording.keys() & known
        return any(
            value.is_cued_in(text) or (value.stands_alone and not snapshot.is_said_openly(terms(value.text)))
            for value in filter(wording.holds, snapshot.closures.values(keys) if keys else ())
        )

    def _sets_a_closed_key(self, fact: Observation) -> bool:
        if not fact._is_claim:
            return False
        about = fact.about or WORKSPACE
        subjects = self.unfiltered.names.matching(about)
        # The closures of a document that was moved by hand or deleted are still found by its old id.
        docs = [d.id for d in subjects] or filter(str.isprintable, [about])
        hidden, marks = list(map(self._hidden_in, docs)), marks_of(fact._statement(), fact.section or "")
        is_closed = any(not marks.isdisjoint(h.marks) or (fact.key and h.has_value_of(fact.key)) for h in hidden)
        return is_closed or self.was_closed_before_a_merge(fact, subjects)

    def was_closed_before_a_merge(self, fact: Observation, subjects: list[Listing] | None = None) -> bool:
        """Tell whether a fact was for a sensitive section or label of a document that is part of another by now.

        `subjects` are all the documents that its `about` could mean, if the caller has looked them up.
        """
        if not (fact._is_claim and fact.about) or self.allows("sensitive", None):
            return False
        for heir in self.unfiltered.names.matching(fact.about) if subjects is None else subjects:
            # Another name may be the merged document's, in a clone that had not heard of the merge.
            is_own_name = name_key(fact.about) in (name_key(heir.id), name_key(heir.name))
            closed = self.unfiltered.closures.merged_into(heir.id, fact.received.timestamp() if is_own_name else 0)
            if closed and not closed.isdisjoint(marks_of(fact._statement(), fact.section or "")):
                return True
        return False

    def _hidden_in(self, doc: str) -> HiddenLines:
        """Return what is or was closed to the reader in a document. It is looked up again if the index has changed."""
        state = self.index.db.state()
        if doc not in self._hidden or self._hidden[doc][0] != state:
            self._hidden[doc] = state, HiddenLines(self.unfiltered, self.access, doc)
        return self._hidden[doc][1]

    def proposals(self, wanted: Callable[[Proposal], object] | None = None) -> list[Proposal]:
        """List the open proposals, or the `wanted` ones, that the reader may see whole, oldest first."""
        return [p for p in filter(wanted, self.unfiltered.proposals()) if self.is_owner or self._may_read(p)]

    def proposal_for(self, entry: str) -> Proposal | None:
        """Find the latest open proposal that would change an entry, and that the reader may see."""
        return next(
            (p for p in reversed(self.unfiltered.proposals_for(entry)) if self.is_owner or self._may_read(p)), None
        )

    def _may_read(self, proposal: Proposal) -> bool:
        docs = {target.doc for target in proposal.targets}
        if any(self.was_closed_subject(doc, proposal.at, self.has_file(doc)) for doc in docs):
            return False
        return all(map(self._may_review, proposal.targets)) and not self.repeats_a_secret(proposal.reason)

    def _may_review(self, target: Target) -> bool:
        texts = [text for text in (target.before, target.after) if text]
        # A proposal for a whole file holds every line of it.
        is_file = target.slot.startswith("file:")
        hidden = self._hidden_in(target.doc).marks
        marks = hidden if is_file else {mark for text in texts for mark in marks_of(text, target.section)}
        if not hidden.isdisjoint(marks) or any(map(self.repeats_a_secret, texts)):
            return False
        return bool(
            self.allows(target.sensitivity, target.user)
            and (self.names.get(target.doc) or not self.unfiltered.names.get(target.doc))
            and (not target.entry or target.before is None or self.entry(target.entry) or target.section == HEADER)
        )

    def problems(self, docs: Iterable[str] | None = None) -> list[Problem]:
        """List the faults met while loading these documents, or any file."""
        found = self.unfiltered.problems(docs)
        return [p for p in found if self.is_owner or (p.path.endswith(".md") and self.names.get(id_of(p.path)))]

    def leave_receipt(
        self, kind: str, lines: Iterable[tuple[str | None, str]], turn: str | None = None, **facts: object
    ) -> str:
        """Note which lines, by document and id, a caller was given. A disk that takes no receipt costs no answer."""
        given: dict[str, list[str]] = {}
        for doc, id in lines:
            given.setdefault(doc or "", []).append(id)
        fields = {"kind": kind, "commit": self.index.meta("head"), "user": self.user, "turn": turn, "lines": given}
        try:
            return write_receipt(self.index.root, self.now, {**fields, "facts": facts}) if self._leaves_receipts else ""
        except OSError:
            return ""
