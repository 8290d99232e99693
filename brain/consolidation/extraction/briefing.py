"""Build the request about a batch of messages, with the documents that they touch, within a bound."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from brain.config import Config
from brain.consolidation.extraction.messages import earlier
from brain.consolidation.extraction.protocol import ModelRequest, json_lines, prompt
from brain.index.listing import Listing
from brain.index.view import View
from brain.markdown.ids import WORKSPACE, user_document
from brain.markdown.model import Entry
from brain.markdown.sections import RULE_KINDS, SectionKind
from brain.recall.scope import find_scope
from brain.store.observation import Observation
from brain.text.terms import terms

_MAX_CANDIDATES = 5
_MAX_DOCUMENTS = 30
_MAX_LINES_CHARS = 24_000
_MAX_DIRECTORY_CHARS = 6000
# About what a line's id and punctuation take.
_LINE_OVERHEAD = 24


@dataclass(frozen=True)
class Briefing:
    """`entries` are the lines that the model is shown, and so the only ones that it may name."""

    messages: tuple[Observation, ...]
    entries: dict[str, Entry]
    request: ModelRequest


def brief(owner: View, batch: Sequence[Observation]) -> Briefing:
    view = owner.narrowed(batch[0].user)
    before = earlier(view, batch)
    listings = list({d.id: d for d in _touched(view, [*batch, *before])}.values())
    shown = _best_lines(view, listings[:_MAX_DOCUMENTS], {term for m in (*batch, *before) for term in terms(m.text)})
    sessions = list(dict.fromkeys(message.session for message in (*before, *batch)))
    text = prompt(
        "messages",
        folders=json_lines([{kind.folder: kind.sections for kind in view.config.types}]),
        directory=json_lines(_directory(view, listings)),
        documents=json_lines(row for listing, entries in shown for row in _document(listing, entries)),
        earlier=json_lines(_message(view, message, sessions) for message in before),
        messages=json_lines(_message(view, message, sessions) for message in batch),
    )
    request = ModelRequest("draw", prompt("draw", rules=_rule_forms(view.config)), text)
    return Briefing(tuple(batch), {entry.id: entry for _, entries in shown for entry in entries}, request)


def _touched(view: View, messages: Sequence[Observation]) -> Iterator[Listing]:
    """The surest first: the workspace, what is surely mentioned, then what a doubtful mention may mean."""
    names = view.names
    yield from filter(None, [names.get(WORKSPACE)])
    for message in messages:
        about = [listing.id for listing in names.matching(message.about)] if message.about else []
        cited = [entry.doc for entry in map(view.entry, view.entries_from(message.id)) if entry]
        yield from find_scope(view, message.text, filter(names.get, (*about, *cited))).documents.values()
    for mention in (mention for message in messages for mention in names.mentions(message.text)):
        for listing in filter(None, map(names.get, mention.candidates[:_MAX_CANDIDATES])):
            yield from names.chain(listing)[0]
            if view.user and (own := names.get(user_document(view.user, listing.id))):
                yield own


def _best_lines(view: View, listings: list[Listing], said: set[str]) -> list[tuple[Listing, list[Entry]]]:
    """Where not all fit: the rules, then the lines that share most words with the messages."""

    def worth(entry: Entry) -> tuple[bool, int]:
        return view.config.kind(entry._headings) in RULE_KINDS, len(said.intersection(terms(entry.text)))

    found = [(d, [e for e in view.entries(d) if view.config.kind(e._headings) != SectionKind.HABITS]) for d in listings]
    room, kept = _MAX_LINES_CHARS, set()
    for entry in sorted((entry for _, entries in found for entry in entries), key=worth, reverse=True):
        if (size := len(entry.text) + len(entry.section) + _LINE_OVERHEAD) <= room:
            room -= size
            kept.add(entry.id)
    return [(listing, [entry for entry in entries if entry.id in kept]) for listing, entries in found]


def _document(listing: Listing, entries: list[Entry]) -> Iterator[object]:
    header = {"document": listing.id}
    if listing.sensitivity != "sensitive":
        header |= {name: value[:200] for name, value in (("name", listing.name), ("parent", listing.parent)) if value}
    yield header
    yield from ([entry.id, entry.section, entry.text] for entry in entries)


def _directory(view: View, touched: list[Listing]) -> Iterator[list[str]]:
    seen, room = {listing.id for listing in touched[:_MAX_DOCUMENTS]}, _MAX_DIRECTORY_CHARS
    for listing in (*touched, *view.names.all()):
        if listing.id not in seen and listing.sensitivity != "sensitive":
            seen.add(listing.id)
            room -= len(listing.id) + len(listing.name) + 9
            if room < 0:
                return
            yield [listing.id, listing.name]


def _message(view: View, message: Observation, sessions: list[str | None]) -> dict[str, object]:
    at = message.at.astimezone(view.config.zone) if 1 < message.at.year < 9999 else message.at
    fields = {
        "day": f"{at:%A} {at.date()}",
        "conversation": len(sessions) > 1 and sessions.index(message.session) + 1,
        "speaker": message.speaker or message.user,
        "about": message.about,
        "text": message.text,
    }
    return {name: value for name, value in fields.items() if value}


def _rule_forms(config: Config) -> str:
    sections = [f"{title} ({kind})" for kind in RULE_KINDS if (title := config.section_for(kind, ()))]
    if not sections:
        return ""
    topics = (f"{topic} (part of {parent})" if parent else topic for topic, parent in config.topics.parents.items())
    conditions = ", ".join(config.conditions) or "none"
    return prompt("rules", sections=", ".join(sections), topics=", ".join(topics), conditions=conditions)
