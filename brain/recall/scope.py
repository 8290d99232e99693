"""Find the documents in play: those named or mentioned, their scope chains, the user's and the workspace's."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from brain.index.names import Listing
from brain.index.view import View
from brain.markdown.ids import ARCHIVE, WORKSPACE, user_document
from brain.text.normalize import name_key, words
from brain.text.wordlists import STOP_WORDS

_MAX_NAME_WORDS = 8
_MAX_QUERY_WORDS = 400
_MAX_MENTIONS = 8
_MAX_NAMESAKES = 3


@dataclass
class Scope:
    """The documents in play. `subjects` were named or mentioned; `documents` has those and the rest, nearest first."""

    subjects: dict[str, Listing] = field(default_factory=dict)
    named: set[str] = field(default_factory=set)
    documents: dict[str, Listing] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def find_scope(view: View, query: str, about: Iterable[str]) -> Scope:
    names = view.names
    named = [names.resolve(name) for name in about]
    subjects = {listing.id: listing for listing in (*named, *_mentioned(view, query))}
    scope = Scope(subjects, {listing.id for listing in named}, dict(subjects))
    for subject in subjects.values():
        chain, fault = names.chain(subject)
        scope.documents |= {listing.id: listing for listing in chain}
        if fault:
            scope.warnings.append(str(fault))
    wanted = [WORKSPACE]
    if user := view.user:
        wanted = [*(user_document(user, doc) for doc in (*scope.documents, WORKSPACE)), WORKSPACE]
        elsewhere = (user_document(user, WORKSPACE) + "/", ARCHIVE + "/")
        own = [listing for listing in names.of_user(user) if not listing.id.startswith(elsewhere)]
        scope.documents |= {listing.id: listing for listing in own[:_MAX_MENTIONS]}
    scope.documents |= {doc: listing for doc in wanted if (listing := names.get(doc))}
    return scope


def _mentioned(view: View, query: str) -> list[Listing]:
    """Find documents whose whole name or alias is in the query. Of namesakes, prefer one with a mentioned parent."""
    groups: dict[str, list[Listing]] = {}
    for spelling in dict.fromkeys((tuple(words(query)), tuple(name_key(query).split()))):
        groups |= _names_in(view, spelling[:_MAX_QUERY_WORDS])
    certain = {found[0].id: found[0] for found in groups.values() if len(found) == 1}
    mentioned = dict(certain)
    for key, namesakes in groups.items():
        if len(namesakes) > 1:
            children = [child for parent in certain for child in view.names.called_under(key, parent)]
            if children or len(namesakes) <= _MAX_NAMESAKES:
                mentioned |= {listing.id: listing for listing in children or namesakes}
    return list(mentioned.values())[:_MAX_MENTIONS]


def _names_in(view: View, tokens: tuple[str, ...]) -> dict[str, list[Listing]]:
    """Find the longest name at each place in the query."""
    found: dict[str, list[Listing]] = {}
    start = 0
    while start < len(tokens):
        length = 1
        for end in range(start + 1, min(start + _MAX_NAME_WORDS, len(tokens)) + 1):
            key = " ".join(tokens[start:end])
            following = "".join(view.names.keys_from(key, 1))
            if following == key and key not in STOP_WORDS and (listings := view.names.called(key, _MAX_NAMESAKES + 1)):
                found.pop(" ".join(tokens[start : start + length]), None)
                found[key], length = listings, end - start
            elif not following.startswith(key):
                break
        start += length
    return found
