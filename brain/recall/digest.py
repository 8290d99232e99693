"""Build the digest: the lines that matter to a query, as prompt text under a budget."""

import hashlib
from collections import Counter as Tally
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from brain.index.archived import Archived
from brain.index.gaps import history_warnings
from brain.index.view import View
from brain.markdown.ids import ARCHIVE
from brain.recall import relevance
from brain.recall.archived import REASON, split_off_archived
from brain.recall.budget import Budget, Counter, Packer, Room
from brain.recall.eligibility import HIDDEN, Eligibility
from brain.recall.family import family_notes
from brain.recall.filters import Filters, SqlFilter, checked_query
from brain.recall.items import Candidate, Item, best_first
from brain.recall.layout import assemble, in_order, stable_length
from brain.recall.ranking import POOL, Ranker
from brain.recall.render import ARCHIVED_NOTE
from brain.recall.retractions import Retractions
from brain.recall.scope import find_scope
from brain.recall.selection import Selection
from brain.recall.tokens import estimate_tokens
from brain.recall.unread import unread_beside
from brain.store import kill_switches
from brain.text.normalize import count
from brain.text.terms import terms

_FIRM = ("pinned", "rules")
_SHORT_NOTE = "(More was left out.)"
NO_MATCH = "(Nothing in memory matched the query.)"
# A line takes about this many tokens at the least, which bounds how many are worth ranking.
_TOKENS_A_LINE, _CHARS_A_LINE = 20, 40
_MAX_POOL = 5000


@dataclass(frozen=True)
class Explanation:
    id: str
    text: str
    score: float
    included: bool
    why: str


@dataclass(frozen=True)
class Digest:
    """Prompt text and its lines; `omitted` has the ids that found no room, and with `overflow`, some were pinned.

    The first `stable_chars` of `text` depend on the documents in play, and not on the rest of the query.
    A `degraded` digest is empty because memory was off, slow or broken; `warnings` says which.
    """

    text: str = ""
    tokens: int = 0
    items: tuple[Item, ...] = ()
    omitted: tuple[str, ...] = ()
    overflow: bool = False
    stable_chars: int = 0
    warnings: tuple[str, ...] = ()
    explanations: tuple[Explanation, ...] = ()
    receipt: str = ""
    held_out: bool = False
    degraded: bool = False


@dataclass(frozen=True)
class Request:
    query: str
    about: Sequence[str]
    budget: Budget
    kinds: Mapping[str, Budget | int] = field(default_factory=dict)
    filters: Filters = field(default_factory=Filters)
    counter: Counter = estimate_tokens
    explain: bool = False
    turn: str | None = None
    # Without it, a note that is not pinned needs a match, or a document that the query names.
    background: bool = True
    # Given the ranked lines, the only ones that the digest may hold, besides what takes those back.
    choose: Callable[[list[Candidate]], list[Candidate]] = list
    # Whether to name the parent and children of the documents that are asked about.
    family: bool = True


def digest(view: View, request: Request) -> Digest:
    """Build a digest as an agent gets it: subject to the switches and the hold-out, and with a receipt."""
    if not view.config.inject:
        return Digest(degraded=True, warnings=("recall is switched off by memory.inject in brain.toml",))
    trips = kill_switches.trips(view.index.root)
    alarms = (*(f"{trip} ({trip.hint})" for trip in trips), *history_warnings(view.index))
    if any(kill_switches.CRITERIA[trip.criterion] == kill_switches.RECALL for trip in trips):
        return Digest(degraded=True, warnings=alarms)
    turn = None if request.turn is None else str(request.turn)[:200]
    held_out = _is_held_out(view.config.monitor.holdout, turn)
    result = compose(view, request, firm_only=bool(held_out))
    user = view.user
    receipt = view.leave_receipt(
        "digest",
        [(item.doc, item.id) for item in result.items],
        turn,
        held_out=held_out,
        matched=sum(item.score > 0 and item.kind not in _FIRM for item in result.items) if request.query.strip() else 0,
        memories=sum(d.entries for d in view.names.of_user(user) if d.type != ARCHIVE) if user else 0,
    )
    return replace(result, receipt=receipt, held_out=bool(held_out), warnings=(*alarms, *result.warnings))


def _is_held_out(share: float, turn: str | None) -> bool | None:
    """Tell whether a turn gets no recall, the same way on every machine. `None` is outside the experiment."""
    if not share or turn is None:
        return None
    return int.from_bytes(hashlib.sha256(turn.encode(errors="replace")).digest()[:8]) < share * 2**64


def compose(view: View, request: Request, firm_only: bool = False) -> Digest:
    """Choose and lay out a digest's lines. With `firm_only` it holds just the pinned lines and the rules."""
    room = Room.of(request.budget)
    pool = int(min(_MAX_POOL, max(POOL, min(room.tokens / _TOKENS_A_LINE, room.chars / _CHARS_A_LINE))))
    while True:
        with view.reading():
            result, pool = _attempt(view, request, firm_only, pool)
        if result:
            return result


def _attempt(view: View, request: Request, firm_only: bool, pool: int) -> tuple[Digest | None, int]:
    """Compose from so many matches. If they are too few or a file has changed, give the number to try again with."""
    query, sql_filter = checked_query(request.query), SqlFilter(view, request.filters)
    scope = find_scope(view, query, request.about, with_archived=False)
    ranker = Ranker(view, query, sql_filter, pool)
    subject_terms = (term for subject in scope.subjects.values() for term in terms(subject.name))
    ranked, archived = split_off_archived(view, ranker.rank(scope.documents.values(), subject_terms))
    if len(archived) > pool / 2 and len(ranked) < len(archived) and pool < _MAX_POOL:
        return None, min(4 * pool, _MAX_POOL)  # They may have taken the places of lines that can be given.
    eligibility = Eligibility(view, is_briefing=not query.strip() and request.filters == Filters())
    weak = dict.fromkeys(relevance.weak_matches(view, scope, ranker, ranked, eligibility))
    retractions = Retractions(view, sql_filter.observations, ranked)
    ranked = [candidate for candidate in ranked if candidate not in weak]
    is_unmatched = bool(query.strip()) and not firm_only and not scope.archived and not scope.subjects
    is_unmatched = is_unmatched and not any(c.score and not eligibility.objection(c.source) for c in ranked)
    ranked = request.choose(ranked)
    if firm_only:
        ranked = [c for c in ranked if c.doc in scope.documents and c.kind(view) in _FIRM]
    if not request.background:
        ranked = [c for c in ranked if c.score or c.doc in scope.subjects or c.kind(view) in _FIRM]
    packer = Packer(request.budget, request.kinds, request.counter)
    is_whole = not firm_only and request.filters == Filters()
    unread = unread_beside(view, scope, ranked, eligibility) if is_whole else {}
    if not query.strip():  # What a briefing's caller leaves out must not come back beside a line.
        unread = {id: chosen for id, messages in unread.items() if (chosen := request.choose(messages))}
    selection = Selection(view, scope, ranked, packer, eligibility, ranker.shares, retractions, unread)
    selection.verdicts |= dict.fromkeys(archived, REASON)
    notice = _reserve_notice(selection.packer, scope.archived)
    family = family_notes(view, scope.subjects.values()) if request.family and is_whole else ()
    note, overflow = _select(selection, ranked, ranker.unread, family)
    # Without `background` nobody asked, and silence is the cheaper answer.
    if is_unmatched and request.background and packer.room.holds(packer.cost(f"{note}\n{NO_MATCH}")):
        notice = NO_MATCH
    note = "\n".join(filter(None, (notice, note)))
    docs = {*scope.documents, *(candidate.doc for candidate in selection.chosen if candidate.doc)}
    if not view.index.check(docs | {found.by or found.doc for found in scope.archived}):
        warnings = (
            *map(str, scope.archived),
            *scope.warnings,
            *ranker.warnings,
            *sorted(map(str, view.problems(docs))),
        )
        considered = list(dict.fromkeys((*ranked, *selection.chosen, *archived)))
        result = _result(request, selection, considered, note, overflow)
        dropped = _explain_weak(weak.keys() - selection.verdicts.keys(), selection) if request.explain else ()
        return replace(result, warnings=warnings, explanations=(*result.explanations, *dropped)), pool
    view.index.rescan()
    return None, pool


def _reserve_notice(packer: Packer, archived: list[Archived]) -> str:
    """Take room to say that documents which were asked about are archived, unless that needs half of the budget."""
    notice = f"({'; '.join(map(str, archived))}. {ARCHIVED_NOTE})"
    if not archived or not packer.room.times(1 / 2).holds(packer.cost(notice)):
        return ""
    packer.room.spend(packer.cost(notice))
    return notice


def _select(
    selection: Selection, ranked: list[Candidate], unread: Mapping[str, int], families: Iterable[str]
) -> tuple[str, bool]:
    """Fill the budget, keeping a little back to say what was left out. Only pinned lines come before that note."""
    packer = selection.packer
    whole = packer.room.times(1)
    lost = selection.take_pinned()
    notes = _notes([c for c in ranked if c not in selection.verdicts], len(lost), unread)
    fitting = (note for note in notes if whole.times(1 / 8 if note != notes[-1] else 1 / 4).holds(packer.cost(note)))
    reserve = packer.cost(next(fitting, ""))
    reserve = reserve if packer.room.holds(reserve) else Room(0, 0, 0)
    packer.room.spend(reserve)
    selection.take_rules()
    family = next((note for note in families if packer.room.times(1 / 4).holds(packer.cost(note))), "")
    packer.room.spend(packer.cost(family) if family else Room(0, 0, 0))
    selection.take_the_rest()
    packer.room.spend(reserve.times(-1))
    left = [candidate for candidate in ranked if selection.may_want(candidate)]
    if 0 < len(left) <= 2:  # The room kept for the note may hold all that it would speak of.
        selection.fill_if_all_fit(left)
        left = [candidate for candidate in left if selection.may_want(candidate)]
    fitting = (note for note in _notes(left, len(lost), unread) if packer.room.holds(packer.cost(note)))
    return "\n".join(filter(None, (family, next(fitting, "")))), bool(lost)


def _notes(left: list[Candidate], pinned: int, unread: Mapping[str, int]) -> list[str]:
    """List ways to say what was left out, the fullest first."""
    if not left:
        return []
    most = Tally(candidate.doc for candidate in left if candidate.doc).most_common(2)
    parts = [f"{count(number + unread.get(doc, 0), 'line')} of {doc}" for doc, number in most]
    if other := len(left) - sum(number for _, number in most):
        parts.append(f"{other} {'other ' if parts else ''}{'match' if other == 1 else 'matches'}")
    alarm = f"{count(pinned, 'pinned line')} did not fit. " if pinned else ""
    return [f"({alarm}Left out: {', '.join(parts)}. {'Read or search' if most else 'Search'} for more.)", _SHORT_NOTE]


def _result(request: Request, selection: Selection, ranked: list[Candidate], note: str, overflow: bool) -> Digest:
    taken, limit = selection.packer.lines, Room.of(request.budget).tokens
    while True:
        lines = in_order(taken)
        text = "\n".join([*assemble(lines), *filter(None, [note])])
        tokens = request.counter(text) if text else 0
        if tokens <= limit:
            break
        # A caller's counter may give the whole more than its lines.
        if taken:
            overflow |= taken.pop().item.kind == "pinned"
            del selection.verdicts[selection.chosen.pop()]
        else:
            note = ""
    return Digest(
        text=text,
        tokens=tokens,
        items=tuple(line.item for line in lines),
        omitted=tuple(candidate.id for candidate in ranked if selection.may_want(candidate)),
        overflow=overflow,
        stable_chars=stable_length(lines),
        explanations=_explain(selection, ranked) if request.explain else (),
    )


def _explain_weak(weak: Iterable[Candidate], selection: Selection) -> list[Explanation]:
    given = {candidate.id for candidate in selection.chosen}
    reasons = ((c, selection.eligibility.objection(c.source) or relevance.REASON) for c in sorted(weak, key=best_first))
    shown = ((c, why) for c, why in reasons if why != HIDDEN and c.id not in given)
    return [Explanation(c.id, c.text, round(c.score, 4), False, why) for c, why in shown]


def _explain(selection: Selection, ranked: list[Candidate]) -> tuple[Explanation, ...]:
    chosen = set(selection.chosen)
    reasons = ((c, "there was no room for it" if selection.is_wanting(c) else selection.verdicts[c]) for c in ranked)
    found = (Explanation(c.id, c.text, round(c.score, 4), c in chosen, why) for c, why in reasons if why != HIDDEN)
    return tuple(sorted(found, key=lambda explanation: not explanation.included))
