"""Decide who wins where both sides changed one entry."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from brain.markdown.merge import merge
from brain.markdown.model import HEADER
from brain.sync.merge.sides import SideChange, field_of
from brain.text.normalize import SENSITIVITIES, plain
from brain.text.trust import trust


@dataclass(frozen=True)
class MergeConflict:
    """Two changes to one entry. If they changed different lines of it, `combined` is its text with both."""

    winner: SideChange
    loser: SideChange
    combined: str | None = None

    @property
    def is_agreed(self) -> bool:
        one, other = (c.after and plain(c.after.text) for c in (self.winner, self.loser))
        return one == other

    @property
    def keeps_both(self) -> bool:
        """Whether both lines stay, as two people's do. A header field has room for one value."""
        lost = self.loser.after
        is_line = lost is not None and lost.section != HEADER
        return is_line and self.loser.origin == "hand" and not self.is_agreed and self.combined is None


def find_conflicts(ours: Sequence[SideChange], theirs: Sequence[SideChange]) -> Iterator[MergeConflict]:
    """Find and decide conflicts: person over machine, statement over guess, new over old, text over removal."""
    by_target = {target: change for change in theirs if (target := _target(change))}
    for own in ours:
        if other := by_target.get(_target(own) or ""):
            is_ours = _strength(own) > _strength(other)
            yield MergeConflict(*((own, other) if is_ours else (other, own)), _combined(own, other))


def _target(change: SideChange) -> str | None:
    entry = change.before or change.after
    if entry and entry.section == HEADER:
        return "field:" + field_of(entry)
    return change.before.id if change.before else None


def _strength(change: SideChange) -> tuple[object, ...]:
    at = change.claim.at if change.claim else datetime.min.replace(tzinfo=UTC)
    return trust(change.origin), _strictness(change), change.after is not None, at


def _strictness(change: SideChange) -> int:
    """Rank a `sensitivity` field, so that the stricter of two values stays until somebody decides."""
    field = change.after
    if field is None or field.section != HEADER or field_of(field) != "sensitivity":
        return 0
    value = field.text.partition(": ")[2].lower()
    return SENSITIVITIES.index(value if value in SENSITIVITIES else "sensitive")


def _combined(own: SideChange, other: SideChange) -> str | None:
    if not (own.before and own.after and other.after and own.origin == other.origin == "hand"):
        return None
    if own.before.text in (own.after.text, other.after.text):
        return None  # One of them has said the line again as it was.
    merged, clean = merge(*(f"{entry.text}\n".encode() for entry in (own.before, own.after, other.after)))
    return merged.decode().rstrip("\n") if clean and own.after.section != HEADER else None
