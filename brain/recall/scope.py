"""Find the documents in play: those named or mentioned, their scope chains, the user's and the workspace's."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from brain.index.names import Listing
from brain.index.snapshot import Snapshot
from brain.markdown.ids import ARCHIVE, WORKSPACE, user_document
from brain.text.normalize import name_key, words
from brain.text.wordlists import STOP_WORDS

_MAX_NAME_WORDS = 8
_MAX_QUERY_WORDS = 400
_MAX_MENTIONS = 8
_MAX_TWINS = 3


@dataclass
class Scope:
    """The documents in play. `subjects` were named or mentioned; `documents` has those and the rest, nearest first."""

    subjects: dict[str, Listing] = field(default_factory=dict)
    named: set[str] = field(default_factory=set)
    documents: dict[str, Listing] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def find_scope(snapshot: Snapshot, query: str, about: Iterable[str]) -> Scope:
    names = snapshot.names
    named = [names.resolve(name) for name in about]
    subjects = {listing.id: listing for listing in (*named, *_mentioned(snapshot, query))}
    scope = Scope(subjects, {listing.id for listing in named}, dict(subjects))
    for subject in subjects.values():
        chain, fault = names.chain(subject)
        scope.documents |= {listing.id: listing for listing in chain}
        if fault:
            scope.warnings.append(str(fault))
    wanted = [WORKSPACE]
    if user := snapshot.access.user:
        wanted = [*(user_document(user, doc) for doc in (*scope.documents, WORKSPACE)), WORKSPACE]
        own = [
            d for d in names.of_user(user) if not d.id.startswith((user_document(user, WORKSPACE) + "/", ARCHIVE + "/"))
        ]
        scope.documents |= {listing.id: listing for listing in own[:_MAX_MENTIONS]}
    scope.documents |= {doc: listing for doc in wanted if (listing := names.get(doc))}
    return scope


def _mentioned(snapshot: Snapshot, query: str) -> list[Listing]:
    """Find documents whose whole name or alias is in the query. Of namesakes, prefer one with a mentioned parent."""
    groups: dict[str, list[Listing]] = {}
    for spelling in dict.fromkeys((tuple(words(query)), tuple(name_key(query).split()))):
        groups |= _names_in(snapshot, spelling[:_MAX_QUERY_WORDS])
    certain = {found[0].id: found[0] for found in groups.values() if len(found) == 1}
    mentioned = dict(certain)
    for key, twins in groups.items():
        if len(twins) > 1:
            children = _children_called(snapshot, key, certain)
            mentioned |= {listing.id: listing for listing in children or (twins if len(twins) <= _MAX_TWINS else ())}
    return list(mentioned.values())[:_MAX_MENTIONS]


def _children_called(snapshot: Snapshot, key: str, parents: dict[str, Listing]) -> list[Listing]:
    query = """
        SELECT d.id FROM documents d CROSS JOIN names n ON n.key = ? AND n.doc = d.id
        WHERE d.parent_key IN (SELECT key FROM names WHERE doc = ? UNION SELECT ?) ORDER BY d.id"""
    found = (doc for parent in parents for doc in snapshot.db.column(query, key, parent, name_key(parent)))
    return [listing for doc in found if (listing := snapshot.names.get(doc))]


def _names_in(snapshot: Snapshot, tokens: tuple[str, ...]) -> dict[str, list[Listing]]:
    """Find the longest name at each place in the query."""
    found: dict[str, list[Listing]] = {}
    start = 0
    while start < len(tokens):
        length = 1
        for end in range(start + 1, min(start + _MAX_NAME_WORDS, len(tokens)) + 1):
            key = " ".join(tokens[start:end])
            following = snapshot.db.value("SELECT min(key) FROM names WHERE key >= ?", key) or ""
            if following == key and key not in STOP_WORDS and (listings := snapshot.names.called(key, _MAX_TWINS + 1)):
                found.pop(" ".join(tokens[start : start + length]), None)
                found[key], length = listings, end - start
            elif not following.startswith(key):
                break
        start += length
    return found
