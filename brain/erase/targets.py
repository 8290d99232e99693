"""Select the entries, observations and file versions that an erasure must remove."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime

from brain.erase.lineage import Lineage
from brain.erase.phrase import Phrase
from brain.erase.survey import Survey, Version
from brain.errors import BrainError, NotFound
from brain.markdown.ids import WORKSPACE, id_of, path_of, user_document
from brain.markdown.model import HEADER, Document, Entry
from brain.store.observation import FIELDS, Observation
from brain.text import normalize

# Without these a document would be open to other readers, or fall out of its scope.
_GUARDS = ("user", "sensitivity")
_FRAME = (*_GUARDS, "type", "name", "parent")
_FREE_FIELDS = [name for name in FIELDS if name not in ("source", "kind", "at", "received", "sensitivity", "tags")]


@dataclass
class Targets:
    # Goes wherever it stands.
    phrase: Phrase | None = None
    # The words of the erased entries, which go from commit messages and from files that cannot be parsed.
    quotes: list[Phrase] = field(default_factory=list)
    versions: set[Version] = field(default_factory=set)
    entries: set[str] = field(default_factory=set)
    observations: set[str] = field(default_factory=set)
    # The name keys of the erased documents.
    names: set[str] = field(default_factory=set)
    user: str | None = None
    speaker: str | None = None

    def is_person(self, name: str) -> bool:
        return name == self.user or (self.speaker is not None and name.casefold() == self.speaker.casefold())


Chooser = Callable[[Survey, Lineage], Targets]


def select(by: str, value: str, survey: Survey, lineage: Lineage) -> Targets:
    if by == "text":
        return of_text(survey, Phrase(value))
    if by == "entry":
        targets = _by_entry(survey, lineage, value)
    elif by == "doc":
        targets = of_document(survey, lineage, _find(survey, lineage, value))
    else:
        targets = of_person(survey, lineage, Targets(user=value) if by == "user" else Targets(speaker=value))
    return completed(survey, targets)


def completed(survey: Survey, targets: Targets) -> Targets:
    """Add the entries that stood only in the versions that go."""
    kept = {id for version, ids in survey.said.items() if version not in targets.versions for id in ids}
    targets.entries |= survey.entries.keys() - kept
    return targets


def of_text(survey: Survey, phrase: Phrase) -> Targets:
    return Targets(
        phrase,
        entries={e.id for e in survey.entries.values() if e.section != HEADER and phrase.is_in(e.text)},
        observations={o.id for o in survey.observations if phrase.is_in(free_text(o))},
    )


def free_text(observation: Observation) -> str:
    """Join the fields that an observation's writer chose. The separator keeps a match inside one field."""
    return " 0x0 ".join((*(getattr(observation, name) or "" for name in _FREE_FIELDS), *observation.tags))


def _by_entry(survey: Survey, lineage: Lineage, id: str) -> Targets:
    if id not in survey.entries:
        raise NotFound(f"no entry ever had the id {id[:40]!r}", "`brain show` and `brain log` give the ids")
    if _is_field(survey.entries[id], _GUARDS):
        raise BrainError("this header field limits who may read the document", "erase by text, document or user")
    return of_entries(survey, lineage, lineage.values(id))


def of_entries(survey: Survey, lineage: Lineage, ids: set[str]) -> Targets:
    entries = [survey.entries[id] for id in ids if id in survey.entries]
    quotes = [Phrase(text) for text in sorted({normalize.without_own_tags(entry.text) for entry in entries})]
    targets = Targets(quotes=quotes, entries=ids, observations=_evidence(lineage, ids))
    for proposal in survey.proposals:
        if any(target.entry in ids for target in proposal.targets):
            targets.observations.update(proposal.evidence)
    docs = {entry.doc for entry in entries}
    names = _names(d for d in survey.documents.values() if d.id in docs)
    keys, gists = lineage.keys(ids), {normalize.gist(normalize.without_own_tags(entry.text)) for entry in entries}
    standing = _evidence(lineage, survey.current - ids)
    for o in survey.observations:
        is_about = name_key(o.about or WORKSPACE) in names
        is_value = o.key and normalize.name_key(o.key) in keys and o.id not in standing
        if is_about and (is_value or normalize.gist(normalize.without_own_tags(o.text)) in gists):
            targets.observations.add(o.id)
        elif is_about or not o.about:
            targets.observations.update(o.id for q in quotes if q.is_distinct and q.is_in(o.text))
    return targets


def of_document(survey: Survey, lineage: Lineage, doc: str) -> Targets:
    versions = lineage.versions([doc])
    docs = {id_of(path) for path, _ in versions}
    # What single users said about the document is kept in documents of their own.
    owned = (d for d in survey.documents.values() if d.user)
    private = {d.id for d in owned if any(d.id == user_document(d.user or "", id) for id in docs)}
    targets = Targets(versions=versions | lineage.versions(private))
    others = (d for v in survey.working.items() if v not in targets.versions and (d := survey.documents.get(v)))
    targets.names = _names(survey.documents[v] for v in targets.versions if v in survey.documents) - _names(others)
    ids = {id for version in targets.versions for id in survey.said.get(version, ())}
    standing = survey.current - ids
    targets.observations = _evidence(lineage, (id for id in ids if not lineage.same(id) & standing)) | {
        o.id for o in survey.observations if name_key(o.about or (WORKSPACE if o._is_claim else "")) in targets.names
    }
    return targets


def _find(survey: Survey, lineage: Lineage, name: str) -> str:
    """Find a document by name: one that exists, or else one that did."""
    current = [survey.documents[version] for version in survey.working.items() if version in survey.documents]
    for documents in (current, list(survey.documents.values())):
        exact = {d.id for d in documents if d.id == name.removesuffix(".md")}
        found = exact or {d.id for d in documents if name_key(name) in _names([d])}
        found = found if documents is current else set(map(lineage.last_id, found))
        if len(found) > 1:
            raise BrainError(f"{name[:80]!r} could be {' or '.join(sorted(found)[:5])}", "name the document by its id")
        if found:
            return found.pop()
    raise NotFound(
        f"there is no document {name[:80]!r}, and never was",
        "`brain list` shows the documents",
        kind="no_document",
        name=name[:80],
    )


def of_person(survey: Survey, lineage: Lineage, targets: Targets, until: datetime | None = None) -> Targets:
    """Select what a user or speaker said. With `until`, what was observed after that second stays."""
    for o in survey.observations:
        is_later = until is not None and o.received.replace(microsecond=0) > until
        if not is_later and targets.is_person((o.user if targets.user else o.speaker) or ""):
            targets.observations.add(o.id)
    for id in lineage.claims.keys() & survey.entries.keys():
        group = lineage.same(id)
        provenance = [set(claim.evidence) for member in group for claim in lineage.claims.get(member, ())]
        if not group & lineage.by_hand and all(cited and cited <= targets.observations for cited in provenance):
            targets.entries |= group
    # A document goes whole if it was made for their words and never held another's.
    shared = {entry.doc for entry in survey.entries.values() if entry.id not in targets.entries}
    own = {e.doc for e in map(survey.entries.get, targets.entries) if e and e.section == HEADER} - shared
    targets.entries -= {entry.id for entry in survey.entries.values() if is_frame(entry)}
    if targets.user:
        latest = {path: document for (path, _), document in survey.documents.items()}
        latest |= {v[0]: survey.documents[v] for v in survey.working.items() if v in survey.documents}
        own |= {id_of(path) for path, document in latest.items() if document.user == targets.user}
        targets.versions = {version for version, document in survey.documents.items() if document.user == targets.user}
    for version in lineage.versions(own - {WORKSPACE}):
        owner = survey.documents[version].user if version in survey.documents else None
        if not (targets.user and owner and owner != targets.user):
            targets.versions.add(version)
    return targets


def is_frame(entry: Entry) -> bool:
    return _is_field(entry, _FRAME)


def _is_field(entry: Entry, names: tuple[str, ...]) -> bool:
    return entry.section == HEADER and entry.text.partition(":")[0] in names


def _evidence(lineage: Lineage, ids: Iterable[str]) -> set[str]:
    return {cited for id in ids for claim in lineage.claims.get(id, ()) for cited in claim.evidence}


def name_key(name: str) -> str:
    return normalize.name_key(next(iter(normalize.links(name)), name).removesuffix(".md"))


def _names(documents: Iterable[Document]) -> set[str]:
    typed = {n for d in documents for n in (path_of(d.id), d.id.rpartition("/")[2], d.name, d.ref, *d.aliases) if n}
    return set(map(name_key, typed))
