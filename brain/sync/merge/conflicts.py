"""Who wins where both sides changed one entry."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from brain.markdown.merge import merge
from brain.markdown.model import HEADER
from brain.sync.merge.sides import Alteration, field_of
from brain.text import normalize as texts


@dataclass(frozen=True)
class MergeConflict:
    """With `combined`, the two changed different lines of the entry, and this is its text with both changes."""

    winner: Alteration
    loser: Alteration
    combined: str | None = None

    @property
    def is_agreed(self) -> bool:
        one, other = (a.after and texts.plain(a.after.text) for a in (self.winner, self.loser))
        return one == other

    @property
    def keeps_both(self) -> bool:
        """Two people's lines both stay. A header field has room for one value."""
        lost = self.loser.after
        is_line = lost is not None and lost.section != HEADER
        return is_line and self.loser.origin == "hand" and not self.is_agreed and self.combined is None


def clashes(ours: Sequence[Alteration], theirs: Sequence[Alteration]) -> Iterator[MergeConflict]:
    """A person beats a machine, a statement a guess, and the newer the older. Between equals a text beats a removal."""
    by_target = {target: alteration for alteration in theirs if (target := _target(alteration))}
    for own in ours:
        if other := by_target.get(_target(own) or ""):
            is_ours = _strength(own) > _strength(other)
            yield MergeConflict(*((own, other) if is_ours else (other, own)), _combined(own, other))


def _target(alteration: Alteration) -> str | None:
    entry = alteration.before or alteration.after
    if entry and entry.section == HEADER:
        return "field:" + field_of(entry)
    return alteration.before.id if alteration.before else None


def _strength(alteration: Alteration) -> tuple[object, ...]:
    trust, at = alteration.rank
    return trust, _closeness(alteration), alteration.after is not None, at


def _closeness(alteration: Alteration) -> int:
    """Of two values for who may read a document, the stricter stays until somebody decides."""
    field = alteration.after
    if field is None or field.section != HEADER or field_of(field) != "sensitivity":
        return 0
    value = field.text.partition(": ")[2].lower()
    return texts.SENSITIVITIES.index(value if value in texts.SENSITIVITIES else "sensitive")


def _combined(own: Alteration, other: Alteration) -> str | None:
    if not (own.before and own.after and other.after and own.origin == other.origin == "hand"):
        return None
    merged, clean = merge(*(f"{entry.text}\n".encode() for entry in (own.before, own.after, other.after)))
    return merged.decode().rstrip("\n") if clean and own.after.section != HEADER else None
