"""Which messages a model reads, and which of them share a call."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta

from brain.index import observations
from brain.index.access import OWNER
from brain.index.snapshot import Snapshot
from brain.recall.render import bears_our_marks
from brain.store.observation import Observation
from brain.text.normalize import DEFAULT_SENSITIVITIES
from brain.text.secrets import looks_secret

MAX_CHARS = 12_000
_MAX_MESSAGES = 20
_MAX_EARLIER = 4
_MAX_EARLIER_CHARS = 1000


def model_view(snapshot: Snapshot, user: str | None = None) -> Snapshot:
    """All that a call may hold: nothing sensitive, and nothing of another user's."""
    access = OWNER.narrowed(user, DEFAULT_SENSITIVITIES)
    return snapshot if snapshot.access == access else snapshot.seen_by(access)


def is_for_model(snapshot: Snapshot, observation: Observation) -> bool:
    """Untrusted text could make no entry, and an agent's reply may repeat it or the memory itself."""
    return (
        observation.kind == "message"
        and observation.source in ("human", "record")
        and not bears_our_marks(observation.text)
        and model_view(snapshot, observation.user).may_see(observation)
    )


def in_batches(messages: Iterable[Observation]) -> list[list[Observation]]:
    """Oldest first. A call holds one user and one source, so a quote cannot borrow another's trust or audience."""
    groups: defaultdict[tuple[str | None, str], list[list[Observation]]] = defaultdict(lambda: [[]])
    for message in messages:
        group = groups[message.user, message.source]
        if len(group[-1]) == _MAX_MESSAGES or sum(len(m.text) for m in (*group[-1], message)) > MAX_CHARS:
            group.append([])
        group[-1].append(message)
    return sorted((batch for group in groups.values() for batch in group), key=lambda batch: batch[0].at)


def earlier(view: Snapshot, batch: Sequence[Observation]) -> list[Observation]:
    """What was said just before, without which "sorry, 750" means nothing."""
    openers = {message.session: message for message in reversed(batch)}
    found = [message for opener in openers.values() for message in _before(view, opener)]
    return sorted(found, key=lambda message: message.at)[-_MAX_EARLIER:]


def _before(view: Snapshot, opener: Observation) -> Iterator[Observation]:
    query = f"""
        SELECT {observations.COLUMNS} FROM observations o
        WHERE num >= ? AND num < (SELECT num FROM observations WHERE id = ?)
        AND kind = 'message' AND source = ? AND session IS ? AND user IS ? ORDER BY num DESC LIMIT ?"""
    since = observations.first_number(opener.at - timedelta(days=1) if opener.at.year > 1 else opener.at)
    rows = view.db.run(query, since, opener.id, opener.source, opener.session, opener.user, _MAX_EARLIER).fetchall()
    for message in map(observations.from_row, reversed(rows)):
        # A message would give away the line drawn from it, which may be sensitive or removed by now.
        is_open = all(map(view.entry, view.entries_from(message.id))) and not looks_secret(message.text)
        if is_open and is_for_model(view, message) and len(message.text) <= _MAX_EARLIER_CHARS:
            yield message
