"""Look up entries by keys that the caller derives from them, so that no search goes through a whole document."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from brain.markdown.model import Entry, Section


class Placed(NamedTuple):
    """An entry, with its section and its position among the document's entries."""

    position: int
    section: Section
    entry: Entry


class Keys:
    """A way to derive keys from an entry, as `function(placed, *context)`. Equal ways share one table."""

    def __init__(self, function: Callable[..., Iterable[Hashable]], *context: Hashable) -> None:
        self.function, self.context = function, context


@dataclass
class _Table:
    positions: defaultdict[Hashable, list[int]] = field(default_factory=lambda: defaultdict(list))
    # How many of the entries it covers.
    size: int = 0


class EntryLookup:
    """Holds a list of entries that may grow. A table is built, or caught up, when it is asked."""

    def __init__(self, entries: Iterable[Placed] = ()) -> None:
        self.entries = list(entries)
        self._tables: defaultdict[Hashable, _Table] = defaultdict(_Table)

    def positions(self, by: Keys, key: Hashable) -> list[int]:
        table = self._tables[by.function, by.context]
        for placed in self.entries[table.size :]:
            for own in by.function(placed, *by.context):
                table.positions[own].append(placed.position)
        table.size = len(self.entries)
        return table.positions.get(key, [])
