"""Find the documents in play: those named or mentioned, their scope chains, the user's and the workspace's."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from brain.index.archived import Archived
from brain.index.listing import Listing
from brain.index.paths import documents_about
from brain.index.view import View
from brain.markdown.ids import ARCHIVE, WORKSPACE, user_document
from brain.text.globs import paths_in
from brain.text.normalize import name_key

_MAX_MENTIONS = 8
_MAX_NAMESAKES = 3


@dataclass
class Scope:
    """The documents in play. `subjects` were named or mentioned; `documents` has those and the rest, nearest first."""

    subjects: dict[str, Listing] = field(default_factory=dict)
    named: set[str] = field(default_factory=set)
    documents: dict[str, Listing] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    # Those that were named or mentioned, and are not in play because they are archived.
    archived: list[Archived] = field(default_factory=list)


def find_scope(view: View, query: str, about: Iterable[str], with_archived: bool = True) -> Scope:
    names = view.names
    named = [names.resolve(name) for name in about]
    by_path = documents_about(view, paths_in(query))[:_MAX_MENTIONS]
    subjects = {listing.id: listing for listing in (*named, *_mentioned(view, query), *by_path)}
    archived = [] if with_archived else list(filter(None, map(view.archived, subjects)))
    for found in archived:
        del subjects[found.doc]
    scope = Scope(subjects, {listing.id for listing in named}, dict(subjects), archived=archived)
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
    """The documents that the query refers to. An exact name brings even a few that are in doubt."""
    names, mentions = view.names, view.names.mentions(query)
    sure = filter(None, (names.get(mention.doc) for mention in mentions if mention.doc))
    exact = (names.called(name_key(mention.text), _MAX_NAMESAKES + 1) for mention in mentions if not mention.doc)
    few = (listing for found in exact if len(found) <= _MAX_NAMESAKES for listing in found)
    return list(dict.fromkeys((*sure, *few)))[:_MAX_MENTIONS]
