"""Filling a budget with whole lines."""

from dataclasses import dataclass

from brain.loader.layout import Group, Line
from brain.loader.tokens import estimate_tokens


@dataclass(slots=True)
class Room:
    tokens: float
    chars: float

    def holds(self, cost: "Room") -> bool:
        return cost.tokens <= self.tokens and cost.chars <= self.chars

    def share(self, fraction: float) -> "Room":
        return Room(self.tokens * fraction, self.chars * fraction)

    def spend(self, cost: "Room") -> None:
        self.tokens -= cost.tokens
        self.chars -= cost.chars


def cost_of(text: str) -> Room:
    """What a line takes, with its line end."""
    return Room(estimate_tokens(text) + 1, len(text) + 1)


class Packer:
    """Takes lines in the order offered, for as long as they and their headings fit."""

    def __init__(self, room: Room) -> None:
        self.room = room
        self.lines: list[Line] = []
        self._groups: set[Group] = set()

    def could_take(self, text: str) -> bool:
        """A quick no for a text that cannot fit, before the work of laying it out."""
        return len(text) < self.room.chars and len(text.split()) < self.room.tokens

    def take(self, line: Line, *limits: Room) -> bool:
        new = [group for group in line.groups if group not in self._groups]
        cost = cost_of("\n".join([line.text, *(text for g in new for text in (g.opening, g.closing) if text)]))
        if not all(room.holds(cost) for room in (self.room, *limits)):
            return False
        for room in (self.room, *limits):
            room.spend(cost)
        self._groups.update(new)
        self.lines.append(line)
        return True
