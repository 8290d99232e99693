"""Tell which of a directory's columns become lines, under which label and on whose document."""

from typing import NamedTuple

from brain.importers.jobs.columns import ADDRESSES, CONTACT, Columns, header_words

_RESIDENTS = frozenset(("tenant", "tenants", "resident", "residents", "occupant", "occupants", "renter", "lessee"))
_NOTES = frozenset(("note", "notes", "comment", "comments", "remarks", "memo", "instructions", "quirks", "notas"))
_CODES = frozenset(("lockbox", "combo", "combination", "keypad", "pin", "alarm", "password"))
_LOCKS = frozenset(("gate", "door", "entry", "access", "box", "lock", "garage", "room", "key"))
_OTHERS = frozenset(("contact", "access", "manager", "super", "superintendent", "description"))
_SUBJECTS = {
    **dict.fromkeys(("owner", "owners", "landlord", "propietario"), "owner"),
    **dict.fromkeys(("unit", "apt", "apartment"), "unit"),
    **dict.fromkeys(("property", "building", "site", "vendor"), "row"),
}
_TOWN = ("city", "town", "state", "zip", "zipcode", "postalcode", "postcode")
_READ = {
    "properties": ("property", "property_id", "owner", "owner_id", "limit", "unit", "unit_id", "units"),
    "owners": ("owner", "owner_id", "limit"),
    "vendors": ("vendor", "vendor_id", "do_not_use", "insurance", "trades", "name", "first_name", "last_name"),
}


class Detail(NamedTuple):
    """A column that becomes a line. `subject` is `owner`, `unit`, `row` (what it lists), or `either` of those two."""

    position: int
    label: str
    subject: str
    is_code: bool = False


class Layout:
    """The use of each column of a directory, beyond the fields of `Columns`."""

    def __init__(self, columns: Columns) -> None:
        self._columns, kind = columns, columns.kind or ""
        keys = ["".join(header_words(header)) for header in columns.header]
        self._used = {columns.at[field][0] for field in _READ[kind] if field in columns}
        streets = [*columns.at.get("address", ()), *(keys.index(key) for key in ADDRESSES if key in keys)]
        self.street = next(iter(streets), None)
        self.town = [n for n, key in enumerate(keys) if key.removeprefix("property") in _TOWN] if streets else []
        self.name = None
        if kind == "properties" and columns.key("property") in ADDRESSES and "name" in columns:
            has_residents = any(_RESIDENTS.intersection(header_words(header)) for header in columns.header)
            self.name = None if has_residents or "unit" in columns else columns.at["name"][0]
        trades = [*columns.at.get("trades", ()), *columns.at.get("category", ())]
        trades += [n for n, key in enumerate(keys) if key in ("services", "specialty", "specialties", "speciality")]
        self.trades = next(iter(trades), None) if kind == "vendors" else None
        self._used.update(n for n in (self.street, self.name, self.trades, *self.town) if n is not None)
        self.details = self._details()
        self._used.update(detail.position for detail in self.details)

    def unused(self) -> list[int]:
        return [n for n in range(len(self._columns.header)) if n not in self._used]

    def _details(self) -> list[Detail]:
        """A plain `Phone` or `Email` belongs to whoever the columns before it are about."""
        columns, found, before = self._columns, [], "row"
        is_rent_roll = any(_RESIDENTS.intersection(header_words(header)) for header in columns.header)
        for n, header in enumerate(columns.header):
            said = header_words(header)
            named = next((_SUBJECTS[word] for word in said if word in _SUBJECTS), None)
            rest = [word for word in said if word not in _SUBJECTS and word not in ("number", "no", "s")]
            label = " ".join(rest).replace("e mail", "email").replace("email address", "email").capitalize()
            if _RESIDENTS.intersection(said):
                before = "resident"
            elif n in self._used:
                before = "owner" if n in columns.at.get("owner", ()) else before if before == "resident" else "row"
            elif CONTACT.intersection(said) or (named == "owner" and "address" in said):
                is_plain = CONTACT.issuperset(label.lower().split())
                if named or not is_rent_roll or before == "owner":
                    label = "Phone" if label in ("Tel", "Telephone", "Ph") else label
                    found.append(Detail(n, label, named or ("owner" if is_plain and before == "owner" else "row")))
            elif _CODES.intersection(said) or (_LOCKS.intersection(said) and {"code", "codes"} & set(said)):
                found.append(Detail(n, label, named or "either", is_code=True))
            elif _NOTES.intersection(said) or (rest and _OTHERS.issuperset(set(rest) - {"name"}) and label != "Name"):
                found.append(Detail(n, label, named or "either"))
        return found
