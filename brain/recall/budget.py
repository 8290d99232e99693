"""Fill a budget with whole lines."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from brain.errors import BrainError
from brain.recall.items import KINDS
from brain.recall.layout import DigestLine, Group
from brain.validation import number

Counter = Callable[[str], int]
_LIMIT = number("a whole number, zero or more", 0, math.inf)


@dataclass(frozen=True)
class Budget:
    """Limits in tokens, characters and lines; `None` is no limit."""

    tokens: int | None = None
    chars: int | None = None
    items: int | None = None


@dataclass(slots=True)
class Room:
    tokens: float
    chars: float
    items: float

    @classmethod
    def of(cls, budget: Budget | int) -> "Room":
        limits = (budget.tokens, budget.chars, budget.items) if isinstance(budget, Budget) else (budget, None, None)
        for limit in limits:
            _LIMIT.check("a budget", 0 if limit is None else limit)
        return cls(*(math.inf if limit is None else limit for limit in limits))

    def holds(self, cost: "Room") -> bool:
        return cost.tokens <= self.tokens and cost.chars <= self.chars and cost.items <= self.items

    def times(self, factor: float) -> "Room":
        return Room(self.tokens * factor, self.chars * factor, self.items * factor)

    def spend(self, cost: "Room") -> None:
        self.tokens -= cost.tokens
        self.chars -= cost.chars
        self.items -= cost.items


class Packer:
    """Takes lines in the order offered, for as long as they and their headings fit, in all and for their kind."""

    def __init__(self, budget: Budget, kinds: Mapping[str, Budget | int], counter: Counter) -> None:
        if unknown := kinds.keys() - set(KINDS):
            raise BrainError(f"{min(unknown)!r} is not a kind of line", f"use {', '.join(KINDS)}")
        self.room = Room.of(budget)
        self.room.chars += 1  # The last line has no line end.
        self.lines: list[DigestLine] = []
        self._kinds = {kind: Room.of(limit) for kind, limit in kinds.items()}
        self.has_kinds = bool(kinds)
        # Counting tokens is dear, and needless where only characters or items are limited.
        is_limited = any(room.tokens < math.inf for room in (self.room, *self._kinds.values()))
        self._counter = counter if is_limited else len
        self._groups: set[Group] = set()

    def cost(self, text: str, items: int = 0) -> Room:
        """Measure what a line takes, with its line end."""
        return Room(self._counter(text) + 1, len(text) + 1, items)

    def parts(self, line: DigestLine) -> list[str]:
        """List the line and the headings that it would be the first to need."""
        new = (group for group in line.groups if group not in self._groups)
        return [line.text, *(text for group in new for text in (group.opening, group.closing) if text)]

    def take(self, line: DigestLine, *limits: Room) -> bool:
        cost = self.cost("\n".join(self.parts(line)), 1)
        rooms = [self.room, *limits, *filter(None, [self._kinds.get(line.item.kind)])]
        if not all(room.holds(cost) for room in rooms):
            return False
        for room in rooms:
            room.spend(cost)
        self._groups.update(line.groups)
        self.lines.append(line)
        return True

    def pool_leftovers(self, wanting: set[str]) -> bool:
        """Hand what the satisfied kinds have left to the kinds that want more; say whether there was any."""
        spare = [room for kind, room in self._kinds.items() if kind not in wanting]
        short = [room for kind, room in self._kinds.items() if kind in wanting]
        if not spare or not short:
            return False
        shared = Room(0, 0, 0)
        for unit in ("tokens", "chars", "items"):
            limits = [getattr(room, unit) for room in short]
            gifts = [left for room in spare if (left := getattr(room, unit)) < math.inf]
            total = sum(n for n in (*limits, *gifts) if n < math.inf)
            setattr(shared, unit, math.inf if min(limits) == math.inf else total)
        self._kinds |= dict.fromkeys(wanting & self._kinds.keys(), shared)
        return True
