"""Find the documents that an export's names mean: by `ref`, else by the very name, else new."""

from collections import defaultdict
from dataclasses import dataclass, field

from brain.errors import BrainError
from brain.importers.jobs.changes import Changes
from brain.importers.jobs.parties import Party, has_address, street_key
from brain.markdown.ids import WORKSPACE, collision_key, new_id
from brain.markdown.operations import Create, SetField
from brain.rules.job_cache import successor
from brain.text.normalize import label, name_key, short_hash, slug, value_of

_FOLDERS = {"owner": "owners", "property": "properties", "unit": "units", "vendor": "vendors"}
_MAX_NEW = 50_000
_MAX_COMPARED = 20


class Ambiguous(Exception):
    """Several documents have the name, and the row gives nothing to choose by."""


@dataclass(eq=False)
class Known:
    id: str
    name: str
    type: str | None
    ref: str = ""
    parent: str | None = None
    # The `Name - address` by which an export has called it.
    address: str = ""
    # False for one that a person deleted: jobs still name it, but it is not made again.
    exists: bool = True
    keys: set[str] = field(default_factory=set)
    # The first owner that the export gives it, and the keys of the streets that it gives.
    owner: "Known | None" = None
    streets: set[str] = field(default_factory=set)


class Catalogue:
    def __init__(self, changes: Changes) -> None:
        self.created: list[str] = []
        self._changes = changes
        self._view = view = changes.plan.view
        listings = view.names.all()
        self._by_id: dict[str, Known] = {}
        self._by_key: defaultdict[str, list[Known]] = defaultdict(list)
        self._units: defaultdict[tuple[str | None, str], list[Known]] = defaultdict(list)
        self._settled: dict[tuple[str, Party, Known | None, str], Known] = {}
        self._stored_streets: dict[Known, set[str]] = {}
        self._current: dict[str, Known | None] = {}
        self._taken = {collision_key(listing.id) for listing in listings}
        self._folders = _FOLDERS | {kind.name: kind.folder for kind in view.config.types}
        self._compared = 0
        keys = defaultdict(set)
        for key, doc in view.names.all_keys():
            keys[doc].add(key)
        for d in listings:
            type = d.type or next((t for t, folder in self._folders.items() if d.id.startswith(folder + "/")), None)
            if d.id != WORKSPACE and not d.user:
                self._by_id[d.id] = Known(d.id, d.name, type, d.ref or "", d.parent, keys=keys[d.id])
        for known in list(self._by_id.values()):
            known.parent = parent.id if known.parent and (parent := self.current(known.parent)) else known.parent
            self._enter(known)

    def current(self, stored: str) -> Known | None:
        """The document that an id or name in the history means today."""
        if stored not in self._by_id and stored not in self._current:
            listing = successor(self._view, stored)
            self._current[stored] = self._by_id.get(listing.id) if listing else None
        return self._by_id.get(stored) or self._current[stored]

    def is_shared(self, name: str) -> bool:
        return len(self._by_key[name_key(name)]) > 1

    def buildings(self) -> dict[str | None, list[Known]]:
        """The properties of each owner."""
        found = defaultdict(list)
        for known in self._by_id.values():
            if known.type == "property" and known.exists:
                found[known.parent].append(known)
        return found

    def take_name(self, known: Known, name: str) -> Known:
        """Give a document a further name, unless another has it. Return the one that has it."""
        if not self._by_key[key := name_key(name)]:
            self._by_key[key].append(known)
            known.keys.add(key)
        return self._by_key[key][0]

    def ensure(self, type: str, party: Party, parent: Known | None = None, street: str = "") -> Known:
        """`parent` is a unit's property, or a property's owner. With its `street`, that tells it from a namesake."""
        key = (type, party, parent, street := street if type == "property" else "")
        if key not in self._settled:
            known = self._find(type, party, parent, street) or self._create(type, party, parent, street)
            self._settled[key] = known
            known.owner = known.owner or parent
            known.streets.update([street_key(street)] if street else [])
            known.address = known.address or (party.alias if has_address(party.alias) else "")
            if party.ref and not known.ref:
                known.ref = self._free_ref(type, party.ref)
                self._by_key[name_key(known.ref)].append(known)
                if known.exists:
                    self._changes.make(SetField(known.id, "ref", known.ref), may_ask=False)
        return self._settled[key]

    def _find(self, type: str, party: Party, parent: Known | None, street: str) -> Known | None:
        if party.name in self._by_id and "/" in party.name:
            return self._by_id[party.name]
        refs = (party.ref, _typed(type, party.ref)) if party.ref else ()
        if found := [k for ref in refs for k in self._by_key.get(name_key(ref), ()) if k.type == type]:
            return found[0]
        for named in self._named(type, party, parent, street):
            found = [k for k in dict.fromkeys(named) if k.type == type or k.type not in _FOLDERS]
            found = [k for k in found if k.type == type] or found
            found = [k for k in found if not _other_ref(k.ref, party.ref) and not self._elsewhere(k, party)]
            found = self._at(found, parent, street) if type == "property" else found
            if len(found) > 1:
                raise Ambiguous(f"several documents have the name of its {type}")
            if found:
                return found[0]
        if not self._view.names.renamed_to(id := self._id(type, party, parent)):
            return None
        moved = None if id in self._by_id else self.current(id)
        if not moved or _other_ref(moved.ref, party.ref) or self._elsewhere(moved, party):
            return None
        return next(iter(self._at([moved], parent, street)), None)

    def _at(self, named: list[Known], owner: Known | None, street: str) -> list[Known]:
        """Keep the buildings that an owner and a street may mean. One that differs in both is another building."""
        owned = [known for known in named if owner and (known.parent == owner.id or known.owner is owner)]
        if not street or (len(named) == 1 and (owned or not owner)):
            return owned or named
        there = [known for known in named if street_key(street) in self._streets(known)]
        undecided = [k for k in named if not (owner and (k.parent or k.owner) and self._streets(k))]
        return [known for known in there if known in owned] or there or owned or undecided

    def _streets(self, known: Known) -> set[str]:
        """Collect the keys of a building's addresses: in this export, among its names, and in an `Address:` line."""
        if known not in self._stored_streets and known.exists and self._view.names.get(known.id):
            document = self._view.unfiltered.load(known.id)[1]
            lines = (value_of(entry.text, "Address") for entry in document.entries if label(entry.text) == "address")
            names = (name for name in (document.name, *document.aliases) if _holds_a_street(name))
            self._stored_streets[known] = set(map(street_key, (*names, *lines)))
        return known.streets | self._stored_streets.get(known, set())

    def _unlike(self, party: Party, street: str) -> Party:
        """Add the street to a new building's name if others call their parent by it, and would then mean two."""
        namesakes = self._by_key.get(name_key(party.name), ()) if street else ()
        children = (child for known in namesakes for child in self._view.names.children(known.id, -1))
        is_used = any(name_key(child.parent or "") == name_key(party.name) for child in children)
        return party._replace(name=_with_street(party, street)) if is_used else party

    def _named(self, type: str, party: Party, parent: Known | None, street: str) -> list[list[Known]]:
        if type == "unit" and parent:
            names = (party.name, f"unit {party.name}", f"{parent.name} {party.name}")
            return [self._units.get((parent.id, name_key(name)), []) for name in names]
        names = (street and _with_street(party, street), party.alias, party.name)
        return [self._by_key.get(name_key(name), []) for name in names if name]

    def _elsewhere(self, known: Known, party: Party) -> bool:
        """Two buildings may have one name. Their addresses tell them apart."""
        if not has_address(party.alias) or name_key(party.alias) in known.keys:
            return False
        if known.address or not known.exists:
            return name_key(known.address or party.alias) != name_key(party.alias)
        return known.id not in self.created and any(map(has_address, self._view.unfiltered.load(known.id)[1].aliases))

    def _enter(self, known: Known) -> None:
        self._by_id[known.id] = known
        for key in known.keys:
            self._by_key[key].append(known)
            self._units[known.parent, key].append(known)

    def _id(self, type: str, party: Party, parent: Known | None) -> str:
        building = [parent.id.rpartition("/")[2]] if type == "unit" and parent else []
        id = "/".join([self._folders[type], *building, slug(party.name)[:48].strip("-")])
        try:
            return new_id(id)
        except BrainError:  # A name like "Con" or "Aux", which Windows cannot store.
            return new_id(f"{id}-{type}")

    def _free_ref(self, type: str, ref: str) -> str:
        """A system numbers its vendors and its properties separately, and a `ref` must name one document."""
        return _typed(type, ref) if ref and self._by_key.get(name_key(ref)) else ref

    def _create(self, type: str, party: Party, parent: Known | None, street: str) -> Known:
        if len(self.created) >= _MAX_NEW:
            hint = "check that the property and vendor columns are the right ones, or import the file in parts"
            raise BrainError(f"the import would create more than {_MAX_NEW:,} documents", hint)
        party = self._unlike(party, street)
        id = self._id(type, party, parent)
        while collision_key(id) in self._taken:
            id += "-" + short_hash(party.key + ("" if party.ref or party.alias else street))[:4]
        name = party.name
        aliases, ref = [party.alias] if party.alias else [], self._free_ref(type, party.ref)
        keys = {name_key(text) for text in (name, ref, *aliases) if text}
        known = Known(id, name, type, ref, parent.id if parent else None, keys=keys)
        above = parent.id if parent and parent.exists else None
        if type == "unit" and not above:
            known.exists = False
        elif self._changes.make(Create(id, name, type, above, aliases, ref or None), may_ask=False):
            self.created.append(id)
            self._compare(known)
        else:
            known.exists = False
            self._changes.warnings.append(f"a person deleted {id}, so it is not made again; its jobs still count")
        self._taken.add(collision_key(id))
        self._enter(known)
        return known

    def _compare(self, known: Known) -> None:
        if known.type != "unit" and self._compared < _MAX_COMPARED:
            self._compared += 1
            near = [self._by_id.get(id) for id in self._view.names.near(known.name, cutoff=0.85)]
            if namesake := next((other for other in near if other and other.type == known.type), None):
                self._changes.warnings.append(f"{known.id} is new; if it is the same as {namesake.id}, merge the two")


def _with_street(party: Party, street: str) -> str:
    return f"{party.name} ({street})"


def _holds_a_street(name: str) -> bool:
    """`410 Juniper St` and `Calle Mayor 5` do, and `Building 2` does not."""
    said = name.split()
    return len(said) > 1 and (said[0][0].isdigit() or (len(said) > 2 and said[-1][0].isdigit()))


def _typed(type: str, ref: str) -> str:
    return ref.replace(":", f":{type}:", 1)


def _other_ref(one: str, other: str) -> bool:
    """Whether one system gives the two different ids."""
    return bool(one and other) and one.partition(":")[0] == other.partition(":")[0]
