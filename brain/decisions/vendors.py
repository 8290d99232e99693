"""Who a rule or a job names."""

from dataclasses import dataclass

from brain.documents.text import name_key
from brain.index.snapshot import Snapshot


@dataclass(frozen=True)
class Vendor:
    """A name in brackets needs no document, and then has no `id`."""

    id: str | None
    name: str
    ref: str | None = None

    @property
    def _key(self) -> str:
        return self.id or name_key(self.name)


def find_vendor(snapshot: Snapshot, name: str) -> Vendor:
    """The vendor with this id, name, alias or `ref`, former ones included; or else just the name."""
    found = snapshot.names.matching(name)
    return Vendor(found[0].id, found[0].name, found[0].ref) if len(found) == 1 else Vendor(None, name)
