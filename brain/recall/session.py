"""Build digests for one conversation: leave out what it has been given, and say what has changed since."""

from collections import Counter as Tally
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from operator import itemgetter
from pathlib import Path

from brain.index import search
from brain.index.by_id import entry_rows
from brain.index.documents import entry_range
from brain.index.index import Index
from brain.index.view import View
from brain.markdown.contradictions import contradictions
from brain.markdown.model import Entry
from brain.recall.budget import Budget, Room
from brain.recall.digest import Digest, Request, digest
from brain.recall.eligibility import Eligibility
from brain.recall.filters import SqlFilter, checked_query
from brain.recall.items import Candidate
from brain.recall.layout import day_said
from brain.recall.overridden import overridden
from brain.recall.render import defuse
from brain.recall.retractions import Retractions
from brain.recall.scope import Scope, find_scope
from brain.recall.unread import unread_beside
from brain.store.given import MAX_LINES, Given, GivenFile
from brain.store.observation import Observation
from brain.text.memo import memoized
from brain.text.normalize import count, short_hash
from brain.text.similarity import adds_little
from brain.text.terms import terms
from brain.validation import Expected

_NAME = Expected("text that is not empty", lambda value: isinstance(value, str) and value)
_LOST = "(Lines given earlier may be gone. Rely only on those given from here on.)"
_MAX_NAMED = 40
# A line of so many characters is never cut to an excerpt.
_SHORT_LINE = 100
_Source = Entry | Observation
_hash = memoized(short_hash)


class SessionRecall:
    """One turn of a conversation. A digest counts as given only once `record` is called."""

    def __init__(self, root: Path, *key: str) -> None:
        self._file = GivenFile(root, *key)
        self._before = self._file.read()
        self._after: dict[str, Given] | None = None

    @classmethod
    def named(cls, view: View, name: str) -> "SessionRecall":
        """Open a reader's conversation. The same name is another conversation for any other reader."""
        _NAME.check("session", name, "pass the conversation's id, or leave it out")
        reader = view.user, sorted(view.access.sensitivities), view.index.pinned
        return cls(view.index.root, ascii(reader), ascii(name))

    def digest(self, view: View, request: Request) -> Digest:
        self._after = None
        with view.reading():
            turn = _Turn(view, request, self._before or {})
        note, told = (_LOST, []) if self._before is None else turn.note()
        if not _has_room(request, note):
            note, told = "", []
        result = digest(view, replace(request, budget=_less(request, note), choose=turn.choose))
        if result.degraded:
            return result
        text = "\n".join(filter(None, (result.text, note)))
        # A caller's counter may give the whole more than its parts. The note then waits for a later turn.
        if note and (tokens := request.counter(text)) <= Room.of(request.budget).tokens:
            result = replace(result, text=text, tokens=tokens)
        else:
            told = []
        if not result.held_out:
            with view.reading():
                self._after = turn.given_after(result, told)
        return result

    def record(self) -> None:
        """Count the last digest as given."""
        if self._after is not None and self._after != self._before:
            self._file.write(self._after, self._before)

    def count_as_given(self, view: View, ids: Iterable[str]) -> None:
        """Record observations that the conversation holds because they were said in it."""
        if self._before is not None:
            eligibility = Eligibility(view)
            said = (o for o in map(view.observations.get, ids) if o and not eligibility.objection(o))
            self._after = self._before | {o.id: Given("", "", day_said(view, o.at), False, "") for o in said}
            self.record()

    def take_back(self) -> None:
        """Return to what had been given when this turn began."""
        self._file.restore(self._before)

    def forget(self) -> None:
        """Start afresh, as after a compaction."""
        self._file.delete()
        self._before, self._after = {}, None


def session_digest(view: View, request: Request, name: str) -> Digest:
    """Build a conversation's next digest, and count it as given."""
    session = SessionRecall.named(view, name)
    result = session.digest(view, request)
    session.record()
    return result


class _Turn:
    """Compares what a conversation was given with the memory as it is."""

    def __init__(self, view: View, request: Request, given: dict[str, Given]) -> None:
        self._view, self._request, self._given = view, request, given
        self._query = checked_query(request.query)
        self._eligibility = Eligibility(view)
        # Only the documents in play are otherwise checked for a save that the index has not seen.
        if view.index.check({line.doc for line in given.values() if line.doc}):
            view.index.rescan()
        self._standing = {
            source.id: source
            for source, version in self._look_up({id: line.doc for id, line in given.items()})
            if version == given[source.id].version and self._stands(source)
        }
        self._changed = {id: line for id, line in given.items() if id not in self._standing}

    def _look_up(self, docs: Mapping[str, str | None]) -> Iterator[tuple[_Source, str]]:
        """Find the lines that the reader may see, each with a hash of what gives it its meaning beside its id."""
        view = self._view
        # Each turn asks for all that the turns before it were given, and the documents seldom change in between.
        kept = view.index.derived(_nothing_kept, view.index.meta("names stamp"), view.access)
        if len(kept) > 2 * MAX_LINES:
            kept.clear()
        ids = [id for id, doc in docs.items() if doc]
        for row in entry_rows(view, (id for id in ids if id not in kept)):
            line = Candidate(row, is_entry=True)
            if isinstance(entry := line.source, Entry):
                context = line.lead_in(view), str(line.step), *entry._headings, *entry._columns
                kept[entry.id] = line.number, entry, short_hash(entry.text, str(entry.pinned), *context)
        yield from (found[1:] for found in sorted(filter(None, map(kept.get, ids)), key=itemgetter(0)))
        said = {o.id: o for o in view.observations.with_ids(id for id, doc in docs.items() if not doc)}
        yield from ((said[id], "") for id in docs if id in said)

    def _stands(self, source: _Source) -> bool:
        is_archived = isinstance(source, Entry) and self._view.archived(source.doc)
        return not is_archived and not self._eligibility.objection(source)

    def note(self) -> tuple[str, list[str]]:
        """Name as many changed lines as there is room for, and list their ids. The rest wait for a later turn."""
        entries_first = sorted(self._changed, key=lambda id: not self._changed[id].doc)
        for size in range(min(len(entries_first), _MAX_NAMED), 0, -1):
            ids = entries_first[:size]
            # A digest shows a message under its day, and without its id.
            days = Tally(self._changed[id].place for id in ids if not self._changed[id].doc)
            names = [f"[{id}]" for id in ids if self._changed[id].doc]
            names += [f"{count(number, 'message')} of {day}" for day, number in sorted(days.items())]
            if rest := len(entries_first) - size:
                names.append(f"and {rest} more")
            if _has_room(self._request, note := f"(Changed or gone since given earlier: {', '.join(names)}.)"):
                return note, ids
        return "", []

    def choose(self, ranked: list[Candidate]) -> list[Candidate]:
        """Keep the lines that are news to the conversation."""
        ranked = self._request.choose(self._with_successors(ranked))
        known = [line for line in ranked if self._is_known(line)]
        if not known and not self._standing:
            return ranked
        ids = {line.id for line in known}
        # To say again what had been outdated is news.
        said = {line.statement for line in known if not self._given[line.id].outdated}
        written = {line.terms for line in known if line.doc}
        fresh = [
            line
            for line in ranked
            if line.id not in ids and line.statement not in said and not self._is_written(line, written)
        ]
        kept = {line.id for line in fresh} | self._in_doubt(known, fresh)
        return [*self._retractions(known, kept), *(line for line in ranked if line.id in kept)]

    def _retractions(self, known: list[Candidate], kept: set[str]) -> list[Candidate]:
        """Find what takes back a given message that the query matches, and would otherwise not come."""
        where = SqlFilter(self._view, self._request.filters).observations
        found, retractions = {}, Retractions(self._view, where, known)
        for statement in known:
            for line in retractions.chain(statement):
                if line.id not in self._standing and line.id not in kept:
                    line.score = max(line.score, statement.score)
                    found[line.id] = line
        return list(found.values())

    def _is_known(self, line: Candidate) -> bool:
        if line.id not in self._standing:
            return False
        given = self._given[line.id]
        is_same_passage = not given.passage or given.passage == self._passage(line.text)
        return is_same_passage and (given.outdated or not line.outdated)

    def _passage(self, text: str) -> str:
        """Make a key for the excerpt that the query gets of a long line."""
        return short_hash(*sorted(set(terms(self._query)).intersection(terms(text))))

    def _is_written(self, line: Candidate, written: set[str]) -> bool:
        """Tell whether a message says what an entry that was given says."""
        if line.doc:
            return False
        made = (self._standing.get(id) for id in self._view.entries_from(line.id))
        return line.terms in written or any(entry and adds_little(line.text, entry.text) for entry in made)

    def _in_doubt(self, known: list[Candidate], fresh: list[Candidate]) -> set[str]:
        """Find the given entries that a new line is at odds with. A mark needs both, so they come again."""
        view, found = self._view, set()
        entries = [line for line in known if line.doc]
        if not entries:
            return set()
        scope = find_scope(view, self._query, self._request.about, with_archived=False)
        for id, messages in unread_beside(view, scope, entries, self._eligibility).items():
            if any(message.id not in self._standing for message in messages):
                found.add(id)
        found |= self._competing(scope, entries, fresh)
        new = {line.id: line for line in fresh if line.doc and line.score}
        notes: defaultdict[str, list[Entry]] = defaultdict(list)
        for line in (*entries, *new.values()) if new else ():
            if isinstance(entry := line.source, Entry) and line.kind(view) == "notes" and entry.in_force(view.today):
                notes[entry.doc].append(entry)
        for doc in notes.keys() & {line.doc for line in new.values()}:
            found.update(id for id, rivals in contradictions(notes[doc]).items() if not new.keys().isdisjoint(rivals))
        return found

    def _competing(self, scope: Scope, known: list[Candidate], fresh: list[Candidate]) -> set[str]:
        """Find the given rules that override a new one, or that a new one overrides."""
        marks = partial(overridden, self._view, self._eligibility.book, scope)
        old, new = ([c for c in lines if c.kind(self._view) in ("pinned", "rules")] for lines in (known, fresh))
        if not new or not marks((*old, *new)):
            return set()
        alone = marks(new)
        return {line.id for line in old if marks((line, *new)) != alone}

    def _with_successors(self, ranked: list[Candidate]) -> list[Candidate]:
        """Put first the entries that stand in place of changed ones, whether or not the query matches them."""
        view = self._view
        places = {(line.doc, key) for line in self._changed.values() if line.doc for key in line.place.split()}
        if not places or not (where := (sql_filter := SqlFilter(view, self._request.filters)).entries):
            return ranked
        by_id, successors = {line.id: line for line in ranked if line.doc}, []
        best = max((line.score for line in ranked), default=0) or 1.0
        for listing in filter(None, map(view.names.get, sorted({doc for doc, _ in places}))):
            if view.archived(listing.id):
                continue
            for row in search.rows(view, "entries", where.between(*entry_range(listing._number))):
                line = by_id.get(row[0]) or Candidate(row, is_entry=True)
                if line.id not in self._standing and self._succeeds(line.source, places) and sql_filter.passes(line):
                    line.score, line.why = best, "it stands in place of a line that was given"
                    successors.append(line)
        return list(dict.fromkeys((*successors, *ranked)))

    def _succeeds(self, entry: _Source, places: set[tuple[str, str]]) -> bool:
        assert isinstance(entry, Entry)
        claim = self._view.claim(entry)
        replaces_one = claim is not None and claim.replaces in self._changed
        return replaces_one or any((entry.doc, key) in places for key in self._place(entry).split())

    def _place(self, source: _Source) -> str:
        if isinstance(source, Entry):
            return f"{source.line} {_hash(source.text)}"
        return day_said(self._view, source.at)

    def given_after(self, result: Digest, told: list[str]) -> dict[str, Given]:
        """List what the conversation holds once it has these lines, and has been told of those changes."""
        given = {id: line for id, line in self._given.items() if id not in told}
        for id, source in self._standing.items():
            given[id] = given[id]._replace(place=self._place(source))
        items, shown = {item.id: item for item in result.items}, defuse(result.text)
        for source, version in self._look_up({id: item.doc for id, item in items.items()}):
            item = items[source.id]
            is_excerpt = len(source.text) > _SHORT_LINE and defuse(source.text) not in shown
            passage = self._passage(source.text) if is_excerpt else ""
            given.pop(item.id, None)
            given[item.id] = Given(item.doc or "", version, self._place(source), item.outdated, passage)
        return given


def _nothing_kept(_: Index) -> dict[str, tuple[int, Entry, str]]:
    return {}


def _has_room(request: Request, note: str) -> bool:
    """Tell whether a note takes at most half of the budget."""
    return Room.of(request.budget).times(1 / 2).holds(Room(request.counter(note) + 1, len(note) + 1, 0))


def _less(request: Request, note: str) -> Budget:
    budget = request.budget
    if not note:
        return budget
    tokens = None if budget.tokens is None else budget.tokens - request.counter(note) - 1
    return replace(budget, tokens=tokens, chars=None if budget.chars is None else budget.chars - len(note) - 1)
