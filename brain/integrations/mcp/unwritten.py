"""Lay out the person's messages on which no entry or proposal rests, in their conversations and in pages."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import tzinfo
from functools import cache

from brain.agent.prompting import RESULT_CHARS
from brain.agent.tools import clipped
from brain.index.conversations import around
from brain.index.view import View
from brain.recall.eligibility import Eligibility
from brain.store.observation import Observation

_REVIEWED = 2000
_REACH = 2
_MESSAGE_CHARS, _CONTEXT_CHARS = 2000, 400
# What a line takes besides its message: the date and the speaker.
_FRAME_CHARS = 40


@dataclass(frozen=True)
class Page:
    """`messages` are those in `text` that wait to be written down, oldest first."""

    messages: list[Observation]
    text: str


def pages(view: View) -> list[Page]:
    """List the pages, the one with the newest conversations first.

    Whether a message is pending says nothing here: a consolidation without a model consumes what it cannot read.
    """
    objection, zone = cache(Eligibility(view).objection), view.config.zone
    proposed = {id for proposal in view.proposals() for id in proposal.evidence}
    conversations: dict[object, list[Observation]] = {}
    for turn in view.observations.human_messages(view.user, _REVIEWED):
        if not (turn.id in proposed or view.entries_from(turn.id) or objection(turn)):
            conversations.setdefault(turn._conversation(zone), []).append(turn)
    # Each page's messages, newest first, and whether each waits or is context.
    found: list[dict[Observation, bool]] = []
    room = 0
    for turn in (turn for turns in conversations.values() for turn in turns):
        near = [o for o in around(view, turn, _REACH) if o.source != "untrusted" and not objection(o)]
        lines = {o: o is turn for o in reversed(near)}
        if not found or _cost(lines, found[-1]) > room:
            found.append({})
            room = RESULT_CHARS
        page = found[-1]
        room -= _cost(lines, page)
        page.update({o: waits or page.get(o, False) for o, waits in lines.items()})
    return [_page(list(reversed(lines.items())), zone) for lines in found]


def _cost(lines: dict[Observation, bool], page: dict[Observation, bool]) -> int:
    """Count the characters that these lines add to a page, which may hold some of them already."""

    def size(said: Observation, waits: bool) -> int:
        return min(len(said.text), _MESSAGE_CHARS if waits else _CONTEXT_CHARS) + _FRAME_CHARS

    return sum(max(size(o, waits) - (size(o, page[o]) if o in page else 0), 0) for o, waits in lines.items())


def _page(lines: Iterable[tuple[Observation, bool]], zone: tzinfo) -> Page:
    messages = []
    conversations: dict[object, list[str]] = {}
    for said, waits in lines:
        speaker = said.speaker or {"human": "the person", "agent": "the assistant"}.get(said.source, "a record")
        text = clipped(said.text, _MESSAGE_CHARS if waits else _CONTEXT_CHARS)
        line = f"{'-' if waits else '>'} {said.at.astimezone(zone):%A %Y-%m-%d}, {speaker}: {text}"
        conversations.setdefault(said._conversation(zone), []).append(line)
        messages += [said] * waits
    parts = ("\n".join([f"Conversation {number}:", *shown]) for number, shown in enumerate(conversations.values(), 1))
    return Page(sorted(messages, key=lambda said: said.at), "\n\n".join(parts))
