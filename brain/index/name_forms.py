"""The table of the forms in which each document's names may be written, and the queries on it."""

import json
from collections.abc import Callable, Iterable
from itertools import islice
from typing import NamedTuple

from brain.index.database import Database
from brain.index.listing import Listing
from brain.markdown.ids import ARCHIVE, WORKSPACE
from brain.markdown.model import Document
from brain.text.names import Fit, forms, typos
from brain.text.normalize import name_key

# Beyond this many, a form tells nothing and the rest are not read.
MAX_FITTING = 25
CHILD = "d.parent_key IN (SELECT key FROM names WHERE doc = ? UNION SELECT ?)"


def forms_of(document: Document) -> set[tuple[str, Fit]]:
    """A `ref` and a path count only when written whole, as do the names of users' own and archived copies."""
    if document.id == WORKSPACE:
        return set()
    found = {form for name in (document.name, *document.aliases) for form in forms(name, bool(document.parent))}
    if document.user or document.type == ARCHIVE:
        return {(form, fit) for form, fit in found if fit == Fit.NAME}
    found.update(islice(forms(document.ref or "", False), 1))
    # A file that is called by a short form of the name is no better a fit than that short form.
    paths = {
        form for path in (document.id, document.id.rpartition("/")[2]) for form, _ in islice(forms(path, False), 1)
    }
    return found | {(form, Fit.FILE) for form in paths - {form for form, _ in found}}


class Fitting(NamedTuple):
    """The documents that a form fits best. `is_street` says that it is also an address without its number."""

    listings: list[Listing]
    is_whole: bool
    is_street: bool
    has_more: bool


class NameForms:
    """`get` gives a document's listing, if the reader may know of it."""

    def __init__(self, db: Database, get: Callable[[str], Listing | None]) -> None:
        self._db = db
        self._get = get

    def known(self, candidates: Iterable[str]) -> set[str]:
        query = "SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM forms WHERE form = value)"
        return set(self._db.column(query, json.dumps(list(candidates))))

    def typos_of(self, word: str) -> list[str]:
        """List the forms that differ from a word by one slip."""
        # All before the slip is the start of a form, and the forms that share most of it are next to the word in order.
        query = "SELECT (SELECT max(form) FROM forms WHERE form < ?1), (SELECT min(form) FROM forms WHERE form >= ?1)"
        beside = [form for form in self._db.run(query, word).fetchone() if form]
        shared = max((n for form in beside for n in range(len(word) + 1) if form.startswith(word[:n])), default=0)
        return list(self.known(sorted(typos(word, shared)))) if shared else []

    def fitting(self, form: str) -> Fitting:
        query = "SELECT fit, doc FROM forms WHERE form = ? ORDER BY fit, doc LIMIT ?"
        rows = self._db.run(query, form, 2 * MAX_FITTING).fetchall()
        seen = [(fit, listing) for fit, doc in rows if (listing := self._get(doc))]
        is_whole = bool(seen) and seen[0][0] < Fit.PART
        best = list(dict.fromkeys(listing for fit, listing in seen if not is_whole or fit == seen[0][0]))
        has_more = len(rows) == 2 * MAX_FITTING and not (is_whole and rows[-1][0] > seen[0][0])
        return Fitting(best[:MAX_FITTING], is_whole, any(fit == Fit.STREET for fit, _ in seen), has_more)

    def children(self, parent: str, form: str) -> list[Listing]:
        """The documents directly under `parent` that have this form."""
        has_form = "EXISTS (SELECT 1 FROM forms INDEXED BY forms_doc WHERE doc = d.id AND form = ?)"
        query = f"SELECT id FROM documents d INDEXED BY documents_parent WHERE {CHILD} AND {has_form} ORDER BY id"
        return list(filter(None, map(self._get, self._db.column(query, parent, name_key(parent), form))))
