"""Find documents by id, name, alias or `ref`, and follow their parents."""

import difflib
import heapq
import json
from collections.abc import Callable, Iterator
from typing import cast

from brain.errors import BrainError, NotFound
from brain.index.documents import NAME_RANK
from brain.index.index import Index
from brain.index.listing import Listing
from brain.index.mentions import Mention, Resolver
from brain.index.name_forms import CHILD, NameForms
from brain.markdown.ids import USERS, WORKSPACE, collision_key, path_of, safe_part
from brain.text.normalize import links, name_key
from brain.text.ordering import natural_key

_COLUMNS = "d.id, d.name, d.type, d.parent, d.ref, d.user, d.sensitivity, d.size, d.num"
_LINEAGE = "WITH RECURSIVE ids(id) AS (VALUES (?) UNION SELECT {} FROM renames JOIN ids ON {} = id) SELECT * FROM ids"
_MAX_SUGGESTION_POOL = 3000


class Names:
    """The named queries on documents. Each gives a listing as `show` leaves it, and omits it if that is `None`."""

    def __init__(self, index: Index, show: Callable[[Listing], Listing | None] = lambda listing: listing) -> None:
        self._index = index
        self._db = index.db
        self._show = show

    def _select(self, condition: str, *values: object) -> list[Listing]:
        rows = self._db.run(f"SELECT {_COLUMNS} FROM documents d WHERE {condition}", *values).fetchall()
        return [listing for row in rows if (listing := self._show(Listing(*row)))]

    def get(self, doc: str) -> Listing | None:
        return next(iter(self._select("d.id = ?", doc)), None)

    def all(self, type: str | None = None) -> list[Listing]:
        return self._select("? IS NULL OR d.type = ? ORDER BY d.id", type, type)

    def of_user(self, user: str) -> list[Listing]:
        return self._select("d.user = ? ORDER BY d.id", user)

    def called(self, key: str, limit: int = -1) -> list[Listing]:
        """List the documents that answer to a name key at the best rank."""
        rows = self._db.run("SELECT rank, doc FROM names WHERE key = ? LIMIT ?", key, limit).fetchall()
        found = [(rank, listing) for rank, doc in sorted(rows) if (listing := self.get(doc))]
        return [listing for rank, listing in found if rank == found[0][0]]

    def called_between(self, first: str, last: str, limit: int) -> list[tuple[str, Listing]]:
        """List the name keys in this range, each with a document that answers to it."""
        rows = self._db.run("SELECT key, doc FROM names WHERE key BETWEEN ? AND ? LIMIT ?", first, last, limit)
        return [(key, listing) for key, doc in rows.fetchall() if (listing := self.get(doc))]

    def keys_from(self, key: str, limit: int) -> list[str]:
        """List the next name keys in order, of any document. They tell whether a longer name is worth looking for."""
        return self._db.column("SELECT DISTINCT key FROM names WHERE key >= ? ORDER BY key LIMIT ?", key, limit)

    def keys_of(self, doc: str) -> list[str]:
        """List the keys of a document's name, aliases and `ref`."""
        return self._db.column("SELECT key FROM names WHERE doc = ? AND rank = ?", doc, NAME_RANK)

    def all_keys(self) -> list[tuple[str, str]]:
        """List every name key of any document, with that document's id."""
        return self._db.run("SELECT key, doc FROM names").fetchall()

    def namesakes(self) -> list[list[str]]:
        """List the ids of the documents that share a name, alias or `ref`, in groups."""
        query = "SELECT json_group_array(doc) FROM names WHERE rank = ? GROUP BY key HAVING count(*) > 1"
        return list(map(json.loads, self._db.column(query, NAME_RANK)))

    def same_file(self, doc: str) -> list[Listing]:
        """List the documents whose id is this one on a disk that ignores case."""
        return self._select("d.folded = ?", collision_key(doc))

    def in_folder(self, folder: str, limit: int = -1) -> list[Listing]:
        return self._select("d.id > ?1 || '/' AND d.id < ?1 || '0' ORDER BY d.id LIMIT ?2", folder, limit)

    def count(self) -> int:
        return int(self._db.value("SELECT count(*) FROM documents"))

    def former_ids(self, doc: str) -> list[str]:
        """List the document's id, and those it had before it was renamed or took over another."""
        return self._db.column(_LINEAGE.format("old", "new"), doc)

    def later_ids(self, doc: str) -> list[str]:
        return self._db.column(_LINEAGE.format("new", "old"), doc)

    def renamed_to(self, doc: str) -> str | None:
        return cast(str | None, self._db.value("SELECT max(new) FROM renames WHERE old = ?", doc))

    def matching(self, name: str) -> list[Listing]:
        """List every document that `name` could mean, as the index has it."""
        name = next(iter(links(name)), name).encode(errors="replace").decode().strip().removesuffix(".md")
        exact = self.get(name)
        found = [exact] if exact else self.same_file(name)
        return found or [listing for listing in self.called(name_key(name), 50) if self._may_go_by(listing, name)]

    def _may_go_by(self, listing: Listing, name: str) -> bool:
        """Tell whether a name can mean a document. One under `users/` means that user's, or one moved from there."""
        top, folder, *_ = *collision_key(name).split("/"), ""
        if top != USERS or not folder or (listing.user and safe_part(listing.user) == folder):
            return True
        return listing.id in self.later_ids(name)

    def find(self, name: str) -> Listing | None:
        """Return the one document that `name` means now; an error if it could mean several."""
        if not isinstance(name, str):
            raise BrainError(f"a document is named by text, not by {type(name).__name__}", "pass its id")
        found = self.matching(name)
        if self._index.check(listing.id for listing in found):
            found = self.matching(name)
        if not found and self._index.rescan():
            found = self.matching(name)
        if len(found) > 1:
            some = _some([d.id for d in found])
            raise BrainError(
                f"{name!r} could be {some}", "name one by its id", kind="ambiguous", name=name, candidates=some
            )
        return found[0] if found else None

    def resolve(self, name: str) -> Listing:
        if found := self.find(name):
            return found
        near = self.near(name)
        hint = f"did you mean {_some(near)}?" if near else "`brain list` shows the documents"
        nearest = f"; the nearest is {_some(near)}" if near else ""
        kind, some = ("near_document", _some(near)) if near else ("no_document", "")
        raise NotFound(f"there is no document {name[:80]!r}{nearest}", hint, kind=kind, name=name[:80], near=some)

    def mentions(self, text: str, within: Listing | None = None) -> list[Mention]:
        """Find the documents that a text refers to. A unit's label by itself means one of the building `within`."""
        return Resolver(text, NameForms(self._db, self.get), self._index.config).mentions(within)

    def near(self, name: str, cutoff: float = 0.7) -> list[str]:
        """List ids of documents that a name which is not exact may mean, to suggest and never to use."""
        meant = [doc for mention in self.mentions(name.rpartition("/")[2]) for doc in mention.candidates]
        return list(dict.fromkeys([*meant, *self.spelt_like(name, cutoff)]))[:3]

    def spelt_like(self, name: str, cutoff: float) -> list[str]:
        key = name_key(name.rpartition("/")[2])[:100]
        half = _MAX_SUGGESTION_POOL // 2
        pool = self.keys_from(key, half)
        pool += self._db.column("SELECT DISTINCT key FROM names WHERE key < ? ORDER BY key DESC LIMIT ?", key, half)
        containing = [k for k in pool if f" {key} " in f" {k.rpartition(' slash ')[2]} "]
        keys = containing[:3] + difflib.get_close_matches(key, pool, 3, cutoff)
        return list(dict.fromkeys(listing.id for k in keys for listing in self.called(k, 5)))[:3]

    def parent(self, listing: Listing) -> Listing | None:
        """Return the next document on the scope chain; an error if the header names one that cannot be told."""
        if listing.id == WORKSPACE or not listing.parent:
            return None
        try:
            found = self.find(listing.parent)
        except BrainError as error:
            raise BrainError(f"its parent {error.message}", error.hint, path_of(listing.id), 1) from None
        if found is None:
            hint = "correct `parent:` in the header, or create that document"
            raise NotFound(
                f"its parent {listing.parent!r} does not exist",
                hint,
                path_of(listing.id),
                1,
                "no_parent",
                name=listing.parent,
            )
        return found

    def children(self, doc: str | None, limit: int, offset: int = 0) -> list[Listing]:
        """List one page of the documents whose parent is this one; or, for None, of those with no parent."""
        condition, values = _under(doc)
        return self._select(f"{condition} ORDER BY d.id LIMIT ? OFFSET ?", *values, limit, offset)

    def children_by_name(self, doc: str | None, limit: int, offset: int = 0) -> list[Listing]:
        """List them as a person would: folder by folder, and by name, as in 1A, 2, 10."""
        condition, values = _under(doc)
        rows = self._db.run(f"SELECT d.id, d.name FROM documents d WHERE {condition}", *values).fetchall()
        first = heapq.nsmallest(offset + limit, rows, lambda r: (r[0].rpartition("/")[0], natural_key(r[1]), r[0]))
        return list(filter(None, (self.get(id) for id, _ in first[offset:])))

    def below(self, doc: str) -> Iterator[Listing]:
        """List the documents that have this one on their scope chain."""
        seen, waiting = {doc}, [doc]
        while waiting:
            parent = waiting.pop()
            for child in self._select(CHILD, parent, name_key(parent)):
                if child.id not in seen:
                    seen.add(child.id)
                    waiting.append(child.id)
                    yield child

    def chain(
        self, start: Listing, planned: Callable[[str], Listing | None] = lambda _: None
    ) -> tuple[list[Listing], BrainError | None]:
        """Return the document, its ancestors and the workspace; and what broke the chain, if anything did."""
        chain = {start.id: start}
        fault = None
        try:
            current = start
            while parent := planned(current.parent or "") or self.parent(current):
                parent = planned(parent.id) or parent
                if parent.id in chain:
                    message = "its parents form a circle: " + " -> ".join([*chain, parent.id])
                    raise BrainError(message, "correct `parent:`", path_of(current.id), 1)
                chain[parent.id] = current = parent
        except BrainError as error:
            fault = error
        if WORKSPACE not in chain:
            self._index.check([WORKSPACE])
            if top := self.get(WORKSPACE):
                chain[WORKSPACE] = top
        return list(chain.values()), fault


def _under(doc: str | None) -> tuple[str, tuple[str, str]]:
    if doc is not None:
        return CHILD, (doc, name_key(doc))
    top = (
        "NOT EXISTS (SELECT 1 FROM documents WHERE id = d.parent AND id != ?)"
        " AND NOT EXISTS (SELECT 1 FROM names WHERE key = d.parent_key AND doc != ?)"
    )
    return top, (WORKSPACE, WORKSPACE)


def _some(ids: list[str]) -> str:
    return " or ".join(ids[:5]) + (" or others" if len(ids) > 5 else "")
