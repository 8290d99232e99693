"""Track what a model has been shown. The record outlasts a summary, which may repeat any of it."""

from collections.abc import Iterable, Sequence

from brain.agent.secrets import Secrets
from brain.index.view import View
from brain.markdown.model import Entry
from brain.recall.items import Item
from brain.text.terms import terms
from brain.workspace import Workspace, read_view


class Exposure:
    """`tainted` says that untrusted text is in the conversation, so that the model's own word no longer counts."""

    def __init__(self) -> None:
        self.tainted = False
        self.secrets = Secrets()
        self._trusted: set[str] = set()
        self._untrusted: set[str] = set()

    def saw(self, text: str, trusted: bool = True, sensitive: bool = False) -> None:
        self.tainted |= not trusted
        (self._trusted if trusted else self._untrusted).update(terms(text))
        if sensitive:
            self.secrets.add(text)

    def saw_items(self, view: Workspace, items: Sequence[Item]) -> None:
        sensitive = read_view(view, _sensitive_among, items)
        for item in items:
            self.saw(item.text, item.origin != "untrusted", item.id in sensitive)

    def saw_entries(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            self.saw(entry.text, sensitive=entry.sensitivity == "sensitive")

    def borrows(self, text: str) -> bool:
        """Whether the text has a word that the model has seen in untrusted text and nowhere else."""
        return any(term in self._untrusted and term not in self._trusted for term in terms(text))


def _sensitive_among(view: View, items: Sequence[Item]) -> set[str]:
    """The ids of those that a view without sensitive lines would not have been given, for whatever reason."""
    narrow = view.narrowed()
    shown = {item.id for item in items if (narrow.entry if item.doc else narrow.observations.get)(item.id)}
    return {item.id for item in items} - shown if view.allows("sensitive", None) else set()
