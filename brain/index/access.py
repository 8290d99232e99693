"""Who may see what."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from brain.errors import BrainError
from brain.markdown.model import Document
from brain.text.normalize import SENSITIVITIES, split_lines, tags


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
        if not self.every_user and user not in (None, self.user):
            raise BrainError("this view is limited to another user", "leave `user` out")
        return Access(user or self.user, wanted & self.sensitivities)

    def allows(self, sensitivity: str, user: str | None) -> bool:
        return sensitivity in self.sensitivities and (self.every_user or user in (None, self.user))

    def redact(self, document: Document) -> Document | None:
        """The document without what this reader may not see; `None` if that is all of it."""
        if self.every_user:
            return document
        shown = tuple(entry for entry in document.entries if self.allows(entry.sensitivity, document.user))
        lines = split_lines(document.text)
        if not self.allows(document.sensitivity, document.user):
            text = "".join(f"- {entry.text}\n" for entry in shown)
            return Document(document.id, document.name, text, shown, _sections=document._sections) if shown else None
        kept = {n for entry in shown for n in range(entry.line - 1, entry._end)}
        hidden = {n for entry in document.entries for n in range(entry.line - 1, entry._end)} - kept
        if "sensitive" not in self.sensitivities:
            hidden.update(n for n, line in enumerate(lines) if "sensitive" in tags(line))
            for section, following in zip(document._sections, [*document._sections[1:], None], strict=False):
                if "sensitive" in section.tags:
                    hidden.update(range(section.start, following.start if following else len(lines)))
        if not document._whole:
            hidden.update(set(range(document._header.end, len(lines))) - kept - {s.start for s in document._sections})
        return replace(document, entries=shown, text="".join(line for n, line in enumerate(lines) if n not in hidden))


OWNER = Access(every_user=True)
