"""Habits: what a user keeps doing, learnt from events and written as lines that fade.

A habit's strength is kept in its line's claim, and events are folded into it in order of time. So the result is the
same however often consolidation runs, and it outlives the events, which may be pruned.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial

from brain.consolidation.filing import home_of
from brain.editing import documents, entries
from brain.editing.changeset import Changeset
from brain.editing.plan import Effect
from brain.editing.provenance import Provenance
from brain.errors import BrainError
from brain.index.view import View
from brain.markdown import decay
from brain.markdown.decay import Strength
from brain.markdown.ids import WORKSPACE, user_document
from brain.markdown.operations import Create
from brain.markdown.sections import SectionKind
from brain.store import events
from brain.store.commits import Claim
from brain.store.observation import Observation
from brain.text.normalize import one_line

# A habit starts with this many events within the window.
_REPEATS = 3
WINDOW = timedelta(days=7)
_WORDING = {
    events.TOOL_USED: "Often uses `{}`",
    events.TOOL_FAILED: "`{}` keeps failing",
    events.OPENED: "Often opens {}",
    events.ASKED_ABOUT: "Often asks about {}",
}
_MAX_SUBJECT_CHARS = 120


@dataclass(frozen=True)
class State:
    strength: Strength
    at: datetime

    def score(self, now: datetime) -> float:
        return self.strength.after((now - self.at) / timedelta(days=1))


def _key(event: Observation) -> str:
    return f"{event.key}: {event.text[:_MAX_SUBJECT_CHARS]}"


def _grouped(found: Iterable[Observation]) -> dict[tuple[str | None, str], list[Observation]]:
    groups = defaultdict(list)
    for event in found:
        if event.kind == "event" and event.key in _WORDING and event.source != "untrusted":
            groups[event.user, _key(event)].append(event)
    return groups


def _claims(view: View, user: str | None) -> dict[str, Claim]:
    doc = user_document(user, WORKSPACE) if user else WORKSPACE
    return {claim.key or "": claim for claim in view.unfiltered.habit_claims() if claim.doc == doc}


def _fold(view: View, held: Claim | None, new: Sequence[Observation], earlier: Sequence[Observation]) -> State | None:
    """`earlier` are the habit's recent events that are consumed already; they count only towards starting it."""
    strategy = decay.STRATEGIES[view.config.decay]

    def step(state: State | None, at: datetime) -> State:
        if state is None:
            return State(Strength(1), at)
        return State(decay.reinforced(state.strength, (at - state.at) / timedelta(days=1), strategy), max(at, state.at))

    state = State(held.strength, held.at) if held and held.strength else None
    seen = [event.at for event in earlier]
    for at in sorted(event.at for event in new):
        if state and state.score(at) >= decay.EXPIRED:
            state = step(state, at)
        else:
            seen, state = sorted(time for time in (*seen, at) if at - time < WINDOW), None
            for time in seen if len(seen) >= _REPEATS else ():
                state = step(state, time)
    return state


def learn_habits(changes: Changeset, pending: Sequence[Observation]) -> Iterator[str]:
    """Fold the events into their lines, and take out the lines that have faded. Yield what could not be written."""
    plan, groups = changes.plan, _grouped(pending)
    view = plan.view
    first = min((event.at for group in groups.values() for event in group), default=None)
    earlier = _grouped(view.unfiltered.observations.consumed_events(first - WINDOW)) if first else {}
    claims = {user: _claims(view, user) for user in {user for user, _ in groups}}
    renewed = set()
    for (user, key), new in groups.items():
        held = claims[user].get(key)
        state = _fold(view, held, new, earlier.get((user, key), ()))
        if state and state.score(view.now) >= decay.EXPIRED:
            try:
                _write(changes, new[-1], held, state)
            except BrainError as error:
                yield f"a habit could not be written: {error}"
            renewed.add(held)
    for claim in view.unfiltered.habit_claims():
        if claim not in renewed and claim.strength and State(claim.strength, claim.at).score(view.now) < decay.EXPIRED:
            with suppress(BrainError):  # Its file is broken, or a person has just changed the line.
                effect = entries.remove(plan, *entries.find_entry(plan, claim.id))
                plan.apply([effect] if effect.before and not effect.before.pinned else [])


def _write(changes: Changeset, event: Observation, held: Claim | None, state: State) -> None:
    plan, provenance = changes.plan, Provenance("inferred", state.at, (event,))
    text = _wording(plan.view, event)
    if text is None:
        return
    if held and (entry := plan.view.entry(held.id)):
        open, slot = entries.find_entry(plan, entry.id)
        confirmation = Effect("confirm", open, entry, slot.after, slot, held, held)
        effects = list(entries.rewrite(plan, open, slot, text, provenance)) or [confirmation]
    else:
        home = home_of(plan, replace(event, about=None))
        effects = list(documents.create(plan, home, provenance)) if isinstance(home, Create) else []
        open = effects[0].open if isinstance(home, Create) else home
        title = plan.view.config.section_for(SectionKind.HABITS, (s.title for s in open.draft.document._sections))
        effects += entries.add(plan, open, title or "Habits", text, None, provenance)
    as_habit = partial(replace, key=_key(event), at=state.at, strength=state.strength)
    effects = [replace(e, claim=as_habit(e.claim)) if e.claim and e.slot else e for e in effects]
    # A habit is not worth a question: what the gate would hold back is simply not written.
    changes.submit(effects, provenance)


def _wording(view: View, event: Observation) -> str | None:
    subject = one_line(event.text[:_MAX_SUBJECT_CHARS]).replace("`", "'").replace("#", "")
    if event.key != events.OPENED:
        subject = subject.replace("-", " ") if event.key == events.ASKED_ABOUT else subject
        return _WORDING[event.key or ""].format(subject)
    found = view.names.matching(event.about or event.text)
    if len(found) != 1 or found[0].user not in (None, event.user):
        return None
    parents = view.names.matching(found[0].parent) if found[0].parent and len(found[0].name) <= 4 else []
    name = " at ".join(listing.name.replace("#", "") for listing in (found[0], *parents[:1]))
    is_closed = any(listing.sensitivity == "sensitive" for listing in (found[0], *parents[:1]))
    return _WORDING[events.OPENED].format(name) + (" #sensitive" if is_closed else "")


def tool_affinities(view: View) -> dict[str, float]:
    """From -1 for a tool that only fails to 1 for one that is used all the time; the best first."""
    user = view.user
    groups = _grouped(view.unfiltered.observations.pending_events())
    earlier = _grouped(view.unfiltered.observations.consumed_events(view.now - WINDOW))
    claims = _claims(view, user)
    scores: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for key in {*claims, *(key for owner, key in (*groups, *earlier) if owner == user)}:
        action, _, tool = key.partition(": ")
        if action in (events.TOOL_USED, events.TOOL_FAILED):
            new, old = groups.get((user, key), []), earlier.get((user, key), [])
            state = _fold(view, claims.get(key), new, old)
            # Too few for a habit yet: they still tell a tried tool from an untried one.
            few = (State(Strength(1), event.at) for event in (*new, *old) if view.now - event.at < WINDOW)
            scores[tool][action] = state.score(view.now) if state else sum(one.score(view.now) for one in few)
    ranked = {}
    for tool, score in scores.items():
        used, failed = score.get(events.TOOL_USED, 0), score.get(events.TOOL_FAILED, 0)
        ranked[tool] = round((used - failed) / (used + failed + _REPEATS), 4)
    return dict(sorted(ranked.items(), key=lambda pair: (-pair[1], pair[0])))
