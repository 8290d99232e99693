"""Choose which messages a model reads, and which of them share a call."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import timedelta

from brain.index import queries
from brain.index.view import View
from brain.recall.render import bears_our_marks
from brain.store.observation import Observation
from brain.text.requests import is_worth_reading
from brain.text.secrets import looks_secret, secret_spans

MAX_CHARS = 12_000
_MAX_MESSAGES = 20
_MAX_EARLIER = 5
_RECENT = timedelta(days=4)
_MAX_EARLIER_CHARS = 1000


def is_for_model(view: View, observation: Observation) -> bool:
    """Untrusted text could make no entry, and any reply of an agent but a conclusion may repeat it or the memory."""
    return (
        observation.kind == "message"
        and (observation.source in ("human", "record") or observation._is_conclusion)
        and not bears_our_marks(observation.text)
        and _may_send(view.narrowed(observation.user), observation)
    )


def _may_send(view: View, message: Observation) -> bool:
    """A message that is closed for its code may go, since the code does not. One that is marked sensitive may not."""
    if secret_spans(message.text):
        return view.may_quote(message)
    return view.may_see(message) and not looks_secret(message.text)


def read_mark(id: str) -> str:
    """Make the mark, among a commit's consumed ids, of a message that a model has read."""
    return f"read:{id}"


def unread(view: View, message: Observation, is_backlog: bool) -> Observation | None:
    """Look a message up again: since it was listed it may have been consumed, read, dismissed or erased."""
    if queries.was_consumed(view.index, read_mark(message.id)):
        return None
    return view.observations.get(message.id) if is_backlog else view.observations.get_pending(message.id)


def in_batches(messages: Iterable[Observation]) -> list[list[Observation]]:
    """Oldest first. A call holds one user and one source, so a quote cannot borrow another's trust or audience."""
    groups: defaultdict[tuple[str | None, str], list[list[Observation]]] = defaultdict(lambda: [[]])
    for message in messages:
        group = groups[message.user, message.source]
        if len(group[-1]) == _MAX_MESSAGES or sum(len(m.text) for m in (*group[-1], message)) > MAX_CHARS:
            group.append([])
        group[-1].append(message)
    return sorted((batch for group in groups.values() for batch in group), key=lambda batch: batch[0].at)


def is_worth_a_call(batch: Iterable[Observation]) -> bool:
    return any(message.source != "human" or is_worth_reading(message.text) for message in batch)


def earlier(view: View, batch: Sequence[Observation]) -> list[Observation]:
    """What was said just before, without which "sorry, 750" means nothing."""
    openers = {message.session: message for message in reversed(batch)}
    before = (m for opener in openers.values() for m in list(view.observations.just_before(opener, _MAX_EARLIER))[::-1])
    first = batch[0]
    latest = view.observations.human_messages(first.user, _MAX_MESSAGES + _MAX_EARLIER)
    recent = (m for m in latest if m.user == first.user and timedelta(0) < first.at - m.at <= _RECENT)
    found = (m for m in dict.fromkeys((*reversed(list(before)), *recent)) if len(m.text) <= _MAX_EARLIER_CHARS)
    kept = [message for message in found if message not in batch and is_for_model(view, message)][:_MAX_EARLIER]
    kept.reverse()  # Messages of the same second keep their order.
    return sorted(kept, key=lambda message: message.at)
