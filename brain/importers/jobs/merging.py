"""Find the orders that are news to the history: new jobs, cancellations and changes of vendor."""

from brain.importers.jobs.catalogue import Catalogue, Known
from brain.importers.jobs.orders import Order
from brain.importers.jobs.records import Records
from brain.index.index import Index
from brain.index.job_queries import versions
from brain.store.jobs import Row
from brain.text.normalize import name_key, short_hash


class Merger:
    def __init__(self, index: Index, catalogue: Catalogue, records: Records) -> None:
        # The rows to write, and the orders of this file that the history has already.
        self.rows: dict[str, Row] = {}
        self._seen: dict[str, list[Row]] = {}
        self._index = index
        self._catalogue = catalogue
        self._records = records

    def take(self, order: Order) -> str | None:
        """The reason why the order was skipped, if it was."""
        building, place = self._places(order)
        id = order.id
        known = self._seen.get(id) or versions(self._index, id)
        if known and not self._is_same(known[0], order, building):
            id = f"{id}~{short_hash(order.on.isoformat(), order.property.key)[:6]}"
            known = self._seen.get(id) or versions(self._index, id)
        if known and order.cancelled and not known[0].cancelled:
            return self._write(known[0]._replace(cancelled=True), known)
        if order.vendor is None:
            return "cancelled" if order.cancelled else "no vendor"
        if order.cancelled:
            # Kept, so that an older export does not bring the job to life. Its vendor gets no document for it.
            row = Row(id, order.on, order.topic, place, order.vendor.name, True)
            return "cancelled" if known else self._write(row, [])
        if id in self._seen:
            if id in self.rows and not self.rows[id].topic:
                self.rows[id] = self.rows[id]._replace(topic=order.topic)
            return "another line of the same order"
        if known and (known[0].cancelled or known[0].check != known[0].fingerprint):
            self._seen[id] = known
            return "already imported"
        vendor = self._catalogue.ensure("vendor", order.vendor)
        if not known:
            return self._write(Row(id, order.on, order.topic, place, vendor.id), [])
        return self._revise(known, order, vendor)

    def _revise(self, known: list[Row], order: Order, vendor: Known) -> str | None:
        """A vendor that the job has had before comes from an older export, and is no news."""
        row = known[0]
        if not any(self._is(version.vendor, vendor) for version in known):
            row = row._replace(vendor=vendor.id)
        row = row._replace(topic=row.topic or order.topic)
        self._seen[row.id] = known
        return "already imported" if row == known[0] else self._write(row, known)

    def _write(self, row: Row, known: list[Row]) -> str | None:
        if known and row.id not in self.rows:
            row = row._replace(revision=row.revision + 1, check="")
        self.rows[row.id] = row
        self._seen[row.id] = [row, *known]
        return "cancelled" if row.cancelled and row.revision == 1 else None

    def _places(self, order: Order) -> tuple[Known, str]:
        owner = self._catalogue.ensure("owner", order.owner) if order.owner else None
        building = self._catalogue.ensure("property", order.property, owner)
        # An old order names the owner of its day, so it never replaces one.
        if owner and not building.parent:
            self._records.set_owner(building, owner)
        unit = self._catalogue.ensure("unit", order.unit, building) if order.unit else None
        return building, unit.id if unit and unit.exists else building.id

    def _is(self, stored: str, known: Known) -> bool:
        return stored == known.id or self._catalogue.current(stored) is known or name_key(stored) in known.keys

    def _is_same(self, row: Row, order: Order, building: Known) -> bool:
        """Two systems, or two spreadsheets, may use one number for different jobs."""
        if order.identity == "content":
            return True
        place = self._catalogue.current(row.place)
        is_there = place is not None and building.id in (place.id, place.parent)
        if order.identity == "number" or row.logged or (row.check and row.check != row.fingerprint):
            return is_there or row.on == order.on
        return is_there and row.on == order.on
