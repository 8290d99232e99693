"""Describe a reader's limits. `View` applies them."""

from collections.abc import Iterable
from dataclasses import dataclass

from brain.errors import BrainError
from brain.markdown.model import NOBODY
from brain.text.normalize import SENSITIVITIES


@dataclass(frozen=True)
class Access:
    """A reader's limits. Only the workspace's owner, with `every_user`, sees what belongs to other users."""

    user: str | None = None
    sensitivities: frozenset[str] = frozenset(SENSITIVITIES)
    every_user: bool = False

    def narrowed(self, user: str | None, sensitivities: Iterable[str]) -> "Access":
        """These limits with further ones; a view can never widen itself."""
        wanted = frozenset([sensitivities] if isinstance(sensitivities, str) else sensitivities)
        if unknown := wanted - set(SENSITIVITIES):
            raise BrainError(f"{min(unknown)!r} is not a sensitivity", f"use {', '.join(SENSITIVITIES)}")
        if user == NOBODY:
            raise BrainError(f"{NOBODY} is not a user", "it marks a document whose `user` cannot be read")
        if not self.every_user and user not in (None, self.user):
            raise BrainError("this view is limited to another user", "leave `user` out")
        return Access(user or self.user, wanted & self.sensitivities)

    def allows(self, sensitivity: str, user: str | None) -> bool:
        return sensitivity in self.sensitivities and self.sees_user(user)

    def sees_user(self, user: str | None) -> bool:
        return self.every_user or user in (None, self.user)


OWNER = Access(every_user=True)
