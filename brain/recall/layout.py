"""Place each chosen line in the digest, under its headings."""

from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from brain.index.archived import any_archived
from brain.index.view import View
from brain.markdown.contradictions import contradictions
from brain.markdown.model import Entry
from brain.markdown.sections import SectionKind
from brain.recall.eligibility import Eligibility, is_past_request
from brain.recall.items import Candidate, Item
from brain.recall.overridden import overridden
from brain.recall.render import FENCE_CLOSE, FENCE_OPEN, PAST_REQUEST_NOTE, UNREAD, bullet, defuse
from brain.recall.scope import Scope
from brain.rules.archived_vendors import archived_vendor
from brain.store.observation import Observation
from brain.text.normalize import heading_key, one_line

_STABLE, _DOCUMENTS, _SAID, _UNTRUSTED = range(4)
_OUTDATED = "older; a newer line differs"
_SPEAKERS = {"agent": "agent", "record": "record"}


@dataclass(frozen=True, slots=True)
class Group:
    """A heading, written once above all the lines that share it; and the line that closes them, if any."""

    key: tuple[object, ...]
    opening: str
    closing: str = ""


@dataclass(frozen=True, slots=True)
class DigestLine:
    item: Item
    text: str
    groups: tuple[Group, ...]
    place: tuple[int, int, str, int]
    # The key of the group that a lead-in heads. Where that group is written, the line would only repeat it.
    heads: tuple[object, ...] = ()


class Layout:
    def __init__(
        self, view: View, scope: Scope, eligibility: Eligibility, ranked: Iterable[Candidate], doubted: Container[str]
    ) -> None:
        self._doubted = doubted
        self._eligibility = eligibility
        self._rivals: dict[str, dict[str, list[str]]] = {}
        self._siblings: defaultdict[str | None, list[Candidate]] = defaultdict(list)
        for candidate in ranked:
            self._siblings[candidate.doc].append(candidate)
        self._view = view
        self._scope = scope
        self._order = {doc: number for number, doc in enumerate(scope.documents)}
        self._names = {doc: listing.name for doc, listing in scope.documents.items()}

    def line(self, candidate: Candidate) -> DigestLine:
        item, source = candidate.item(self._view), candidate.source
        if isinstance(source, Entry):
            rivals = self._rivals_in(source.doc).get(source.id)
            return self._entry(replace(item, contradicts=tuple(rivals)) if rivals else item, source, candidate)
        return self._observation(item, source, candidate.number)

    def beside(self, line: DigestLine, message: Candidate) -> DigestLine:
        """Place an unread message right under the line that it may outdate."""
        item = message.item(self._view)
        said = one_line(f"{item.speaker}: {item.text}" if item.speaker else item.text)
        said += f" {PAST_REQUEST_NOTE}" if is_past_request(message.source) else ""
        return replace(line, item=item, text=f"  - {UNREAD} {self._day(item)}{',' if item.speaker else ':'} {said}")

    @cached_property
    def _overridden(self) -> dict[str, list[str]]:
        in_play = (line for doc in self._order for line in self._siblings.get(doc, ()))
        return overridden(self._view, self._eligibility.book, self._scope, in_play)

    def _rivals_in(self, doc: str) -> dict[str, list[str]]:
        """Find contradictions among the document's lines under consideration. Rules have their own order."""
        if doc not in self._rivals:
            siblings = self._siblings[doc] if len(self._siblings[doc]) > 1 else ()
            entries = (
                c.source for c in siblings if isinstance(c.source, Entry) and c.source.in_force(self._view.today)
            )
            notes = [entry for entry in entries if self._view.config.kind(entry._headings) == SectionKind.NOTES]
            self._rivals[doc] = contradictions(notes)
        return self._rivals[doc]

    def _entry(self, item: Item, entry: Entry, candidate: Candidate) -> DigestLine:
        # What every turn gets comes first and in a fixed order, so that a prompt cache can keep it.
        is_stable = item.kind in ("pinned", "rules") and entry.doc in self._order
        part = _STABLE if is_stable else _DOCUMENTS
        rank = -self._order[entry.doc] if is_stable else self._order.get(entry.doc, len(self._order))
        name = self._name(entry.doc)
        groups = [Group((part, entry.doc), f"## {name} ({entry.doc})" if name != entry.doc else f"## {name}")]
        headings = [h for n, h in enumerate(candidate.headings) if n or heading_key(h) != heading_key(name)]
        title = " > ".join(headings) + (f" ({' | '.join(entry._columns)})" if entry._columns else "")
        if title and entry._form != "field":
            groups.append(Group((part, entry.doc, title), f"### {title.strip()}"))
        if lead_in := candidate.lead_in(self._view):
            groups.append(Group((part, entry.doc, title, lead_in), f"#### {lead_in}"))
        provenance = f"{item.id} {item.origin}" + (f" {self._day(item)}" if item.at else "")
        if item.outdated:
            provenance += f"; {_OUTDATED}"
        if entry.id in self._doubted:
            provenance += "; a message may outdate it"
        if item.contradicts:
            provenance += f"; contradicts {', '.join(item.contradicts[:3])}"
        if item.kind in ("pinned", "rules") and (nearer := self._overridden.get(entry.id)):
            provenance += "".join(f"; {note}" for note in nearer[:3])
        if item.kind == "rules" and self._eligibility.book.read(entry).flaw:
            provenance += "; not understood as a rule"
        if item.kind == "rules":
            provenance += "".join(f"; {doc} is archived" for doc in self._archived_vendors(entry))
        if proposal := self._view.proposal_for(entry.id):
            provenance += f"; proposal {proposal.id} is pending"
        place = (part, rank, entry.doc, entry.line)
        text = f"{candidate.step}. {entry.text}" if candidate.step else entry.text
        heads = () if ";" in provenance else (part, entry.doc, title, one_line(entry.text))
        return DigestLine(item, f"{bullet(text)} [{provenance}]", tuple(groups), place, heads)

    def _archived_vendors(self, entry: Entry) -> list[str]:
        """A model that reads `plumbing: [[Marlow]]` would send Marlow, unless the line says otherwise."""
        view, book = self._view, self._eligibility.book
        rules = book.read(entry).rules if any_archived(view.index) else ()
        named = (name for rule in rules if rule.verb != "ban" for name in rule.vendors)
        docs = dict.fromkeys(archived_vendor(book, name, view.today) for name in named)
        return [doc for doc in docs if doc and view.names.get(doc)]

    def _observation(self, item: Item, observation: Observation, number: int) -> DigestLine:
        speaker = observation.speaker or _SPEAKERS.get(observation.source)
        if observation.speaker and observation.source == "agent":
            speaker = f"{speaker} (agent)"
        subject = ", ".join(filter(None, (observation.about, observation.key)))
        prefix = " ".join(filter(None, (speaker, subject and f"(on {subject})")))
        text = f"{prefix}: {observation.text}" if prefix else observation.text
        text += f" [{_OUTDATED}]" if item.outdated else ""
        text += f" {PAST_REQUEST_NOTE}" if is_past_request(observation) else ""
        if item.origin == "untrusted":
            group = Group((_UNTRUSTED,), FENCE_OPEN, FENCE_CLOSE)
            return DigestLine(item, bullet(defuse(f"{self._day(item)} {text}")), (group,), (_UNTRUSTED, 0, "", number))
        group = Group((_SAID, self._day(item)), f"## {self._day(item)}")
        return DigestLine(item, bullet(text), (group,), (_SAID, 0, "", number))

    def _day(self, item: Item) -> str:
        assert item.at is not None
        return day_said(self._view, item.at)

    def _name(self, doc: str) -> str:
        if doc not in self._names:
            self._names[doc] = listing.name if (listing := self._view.names.get(doc)) else doc
        return one_line(self._names[doc])[:120]


def in_order(lines: Iterable[DigestLine]) -> list[DigestLine]:
    """Sort lines by place, keeping each group together, with those under no subheading first."""
    ordered = sorted(lines, key=lambda line: line.place)
    first = {}
    for number, line in reversed(list(enumerate(ordered))):
        first.update(dict.fromkeys(line.groups, number))
    return sorted(ordered, key=lambda line: [first[group] for group in line.groups])


def day_said(view: View, at: datetime) -> str:
    """Name the day under which a digest gives a message."""
    return at.astimezone(view.config.zone).date().isoformat()


def assemble(lines: Iterable[DigestLine]) -> list[str]:
    """Write out lines that are in order, opening and closing each group once."""
    text: list[str] = []
    open_groups: tuple[Group, ...] = ()
    lines = list(lines)
    headings = {group.key for line in lines for group in line.groups}
    for line in (line for line in lines if line.heads not in headings):
        text += [group.closing for group in open_groups if group.closing and group not in line.groups]
        fresh = [group for group in line.groups if group not in open_groups]
        # Where the stable part ends in the document with which the rest begins, its heading still stands.
        if len(fresh) == len(line.groups):
            fresh = fresh[_standing(open_groups, line.groups) :]
        text += [group.opening for group in fresh]
        text.append(line.text)
        open_groups = line.groups
    return text + [group.closing for group in open_groups if group.closing]


def _standing(written: tuple[Group, ...], wanted: tuple[Group, ...]) -> int:
    """Count the headings that need not be written again. The last is needed if it has to close a deeper one."""
    same = 0
    while same < min(len(written), len(wanted)) and written[same].opening == wanted[same].opening:
        same += 1
    closes_a_title = same < len(written) and same < len(wanted) and wanted[same].opening.startswith("#### ")
    if closes_a_title and not written[same].opening.startswith("#### "):
        return max(0, same - 1)
    return same - 1 if same == len(wanted) < len(written) else same


def stable_length(lines: Iterable[DigestLine]) -> int:
    return len("\n".join(assemble(line for line in lines if line.place[0] == _STABLE)))
