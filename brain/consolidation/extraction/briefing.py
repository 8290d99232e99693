"""Build the request about a batch of messages, with the documents that they touch, within a bound."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import count

from brain.config import Config
from brain.consolidation.extraction.codes import HIDDEN, Codes
from brain.consolidation.extraction.messages import earlier
from brain.consolidation.extraction.protocol import ModelRequest, json_lines, prompt
from brain.history.why import why
from brain.index.listing import Listing
from brain.index.view import View
from brain.markdown.ids import WORKSPACE, user_document
from brain.markdown.model import Entry
from brain.markdown.sections import RULE_KINDS, SectionKind
from brain.recall.filters import Filters
from brain.recall.scope import find_scope
from brain.recall.search import search
from brain.store.observation import Observation
from brain.text.secrets import safe_label, secret_spans
from brain.text.terms import terms

_MAX_CANDIDATES = 5
_MAX_DOCUMENTS = 40
_MAX_HITS = 4
_MAX_CHILDREN = 20
_MAX_HIDDEN = 20
# A number this soon after a code may be its correction.
_SOON = timedelta(minutes=15)
_MAX_LINES_CHARS = 24_000
_MAX_DIRECTORY_CHARS = 8000
# About what a line's id and punctuation take.
_LINE_OVERHEAD = 34


@dataclass(frozen=True)
class Briefing:
    """A request, with what is needed to check its reply.

    `entries` are the lines that the model may name, by the ids that it is given. `texts` has those lines and the
    messages as it is shown them, by id. `said` is all that the messages hold or wrote over, and `names` are the
    shown documents'.
    """

    messages: tuple[Observation, ...]
    entries: dict[str, Entry]
    texts: dict[str, str]
    said: tuple[str, ...]
    names: tuple[str, ...]
    codes: Codes
    request: ModelRequest


def brief(owner: View, batch: Sequence[Observation], wanted: Sequence[str] = ()) -> Briefing:
    """`wanted` names the documents that the model has asked to read."""
    view, codes = owner.narrowed(batch[0].user), Codes()
    before = earlier(view.as_owner(), batch)
    messages = [*before, *batch]
    asked = [listing for name in wanted[:_MAX_DOCUMENTS] for listing in view.names.matching(name)]
    listings = list({d.id: d for d in _touched(view, asked, batch, before)}.values())
    shown = _best_lines(view, listings[:_MAX_DOCUMENTS], {term for m in messages for term in terms(m.text)})
    texts = {}
    for last, message in zip([None, *messages], messages, strict=False):
        follows_a_code = last and abs(message.at - last.at) <= _SOON and secret_spans(last.text)
        texts[message.id] = codes.hide(view, message.text, bool(follows_a_code))
    entries: dict[str, Entry] = {}
    rows: list[object] = []
    formers: list[str] = []
    hidden_numbers = count(1)
    for listing, lines in shown:
        rows.append(_header(view, listing))
        open_lines = [(entry, entry.section, codes.hide(view, entry.text)) for entry in lines]
        closed = [(entry, section, f"{safe_label(entry.text)} {HIDDEN}") for entry, section in _hidden(view, listing)]
        for entry, section, text in (*open_lines, *closed):
            # An entry's own id is a hash of its text, from which a short code could be worked out.
            id = entry.id if text == entry.text else f"hidden-{next(hidden_numbers)}"
            entries[id], texts[id] = view.with_origin(entry), text.strip()
            rows.append([id, section, entries[id].origin, texts[id]])
            if text == entry.text and (former := _text_before(view, entry, before)):
                rows.append({"before the earlier message, that line read": codes.hide(view, former)})
                formers.append(codes.hide(view, former))
    sessions = list(dict.fromkeys(message.session for message in messages))
    text = prompt(
        "messages",
        folders=json_lines([{kind.folder: kind.sections for kind in view.config.types}]),
        directory=json_lines(_directory(view, listings)),
        documents=json_lines(rows),
        earlier=json_lines(_message(view, replace(m, text=texts[m.id]), sessions) for m in before),
        messages=json_lines(_message(view, replace(m, text=texts[m.id]), sessions) for m in batch),
    )
    said = tuple(f"{texts[m.id]} ; {m.speaker or m.user or ''}" for m in messages)
    names = tuple(listing.name for listing in listings)
    further = f"\n{prompt('conclusions')}" if batch[0].source == "agent" else _rule_forms(view.config)
    request = ModelRequest(prompt("draw", rules=further), text)
    return Briefing(tuple(batch), entries, texts, (*said, *formers), names, codes, request)


def _text_before(view: View, entry: Entry, earlier: Sequence[Observation]) -> str | None:
    """What the last of the earlier messages wrote this line over, without which "leave it as it was" cannot be done."""
    claim = view.claim(entry) if earlier else None
    is_its_work = claim and claim.replaces and earlier[-1].id in claim.evidence
    return next(iter(why(view, entry.id).replaced), None) if is_its_work else None


def _touched(
    view: View, asked: list[Listing], batch: Sequence[Observation], before: Sequence[Observation]
) -> Iterator[Listing]:
    """The surest first: the workspace, what is mentioned or may be, the best search hits, then their children."""
    names = view.names
    yield from filter(None, [names.get(WORKSPACE)])
    yield from asked
    for message in batch:
        yield from _in_scope(view, message)
    mentioned = [doc for m in batch for found in names.mentions(m.text) for doc in found.candidates[:_MAX_CANDIDATES]]
    filters = Filters(kinds=["pinned", "rules", "notes"])
    hits = [hit.doc for m in batch for hit in search(view, m.text, _MAX_HITS, filters, is_view=False) if hit.doc]
    for listing in filter(None, map(names.get, (*mentioned, *hits))):
        yield from names.chain(listing)[0]
        if view.user and (own := names.get(user_document(view.user, listing.id))):
            yield own
    for message in reversed(before):
        yield from _in_scope(view, message)
    for doc in (*(listing.id for listing in asked), *mentioned, *hits):
        yield from (child for child in names.children(doc, _MAX_CHILDREN) if child.entries)


def _in_scope(view: View, message: Observation) -> Iterator[Listing]:
    about = [listing.id for listing in view.names.matching(message.about)] if message.about else []
    cited = [entry.doc for entry in map(view.as_owner().entry, view.entries_from(message.id)) if entry]
    yield from find_scope(view, message.text, filter(view.names.get, (*about, *cited))).documents.values()


def _hidden(view: View, listing: Listing) -> Iterator[tuple[Entry, str]]:
    """List the sensitive lines of an open document, each with its section, unless that is sensitive too."""
    closed = [entry for entry in view.unfiltered.entries(listing) if entry.sensitivity == "sensitive"]
    if closed and listing.sensitivity != "sensitive":
        sections = view.unfiltered.load(listing.id)[1]._sections
        secret = {section.title for section in sections if "sensitive" in section.tags}
        for entry in closed[-_MAX_HIDDEN:]:
            yield entry, entry.section if secret.isdisjoint(entry._headings) else HIDDEN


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


def _header(view: View, listing: Listing) -> dict[str, object]:
    if listing.sensitivity == "sensitive":
        return {"document": listing.id}
    document = view.document(listing.id)[0]
    fields = {
        "document": listing.id,
        "name": listing.name[:200],
        "aliases": document and [alias[:200] for alias in document.aliases[:_MAX_CHILDREN]],
        "parent": (listing.parent or "")[:200],
        "children": [child.id for child in view.names.children(listing.id, _MAX_CHILDREN)],
    }
    return {name: value for name, value in fields.items() if value}


def _directory(view: View, touched: list[Listing]) -> Iterator[list[str]]:
    seen, room = {listing.id for listing in touched[:_MAX_DOCUMENTS]}, _MAX_DIRECTORY_CHARS
    listings = view.names.all()
    # The third level, such as units, is the most numerous, and its ids can be told from its parents'.
    inner = {listing.id for listing in listings if listing.parent}
    for listing in (*touched, *sorted(listings, key=lambda listing: listing.parent in inner)):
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
