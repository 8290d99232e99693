"""Send a model's edit to the gate. The code, never the model, says where it came from and who said yes."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import replace

from brain.agent.memory import Memory
from brain.editing.edit import Change
from brain.markdown.operations import Add, Create, Operation, Rename, Replace, SetField
from brain.text.normalize import with_tag
from brain.text.wordlists import CHARACTER_WORDS

UNCHANGED = "Nothing changed."
_UNSEEN = "The line is kept as sensitive, so you will not be shown it."
_WORD = re.compile(rf"[{CHARACTER_WORDS}]|[^\W{CHARACTER_WORDS}]+(?:[.,']\w+)*")
# A word or two can be found in nearly any turn, and would lend the person's authority to anything.
_FEWEST_WORDS = 3
Ask = Callable[[Change], bool | None]


class Editor:
    """`changes` holds what came of this turn's edits."""

    def __init__(
        self, memory: Memory, author: str, ask: Ask | None, on_change: Callable[[Change], None] | None
    ) -> None:
        self.changes: list[Change] = []
        self._memory = memory
        self._author = author
        self._ask = ask
        self._on_change = on_change
        self._asked: set[str] = set()

    def open_turn(self) -> None:
        self.changes = []
        self._asked.clear()

    def edit(self, operations: Sequence[Operation], quote: str) -> str:
        """Make the edit, and tell the model what came of it."""
        exposure = self._memory.exposure
        evidence = _evidence_for(quote, self._memory.quotable)
        doubt = "The quote is not three or more of the person's own words on record." if quote and not evidence else ""
        # Any three words of the person's would otherwise lend their authority to what an email dictates.
        if evidence and exposure.borrows(" ".join(map(_new_words, operations))):
            evidence, doubt = [], "The edit has words from untrusted text that the person did not say."
        source = "untrusted" if exposure.tainted and not evidence else "agent"
        # The model gives no reason of its own: history must not repeat a claim that the diff may not bear out.
        change = self._memory.view.edit(map(self._guarded, operations), source, evidence, self._author)
        if change.status == "unchanged":
            return "\n".join([UNCHANGED, *change.reasons])
        self._report(change)
        outcome = self._put_to_person(change) if change.status == "proposed" else _applied(change)
        # A model that looked for its line in vain would write it again.
        is_unseen = change.summary.startswith(("Add", "Change")) and change.status == "applied" and not change.diff
        return "\n".join(filter(None, [outcome, _UNSEEN * is_unseen, doubt]))

    def decide(self, change: Change, answer: bool) -> str:
        """Act on the person's own answer to a proposal, and tell the model of it."""
        view, id, user = self._memory.view, change.proposal or "", self._memory.user
        if answer:
            return f"The person said yes. {_applied(self._report(view.approve(id, user)))}"
        self._report(view.reject(id, user))
        return f"Not applied. The person said no to: {change.question}"

    def _guarded(self, operation: Operation) -> Operation:
        """A copy of a secret is a secret, or the next conversation could pass it on."""
        if isinstance(operation, Add | Replace) and self._memory.exposure.secrets.are_in(operation.text):
            return replace(operation, text=with_tag(operation.text, "sensitive"))
        return operation

    def _put_to_person(self, change: Change) -> str:
        view = self._memory.view
        headline = f"Not applied. It waits for a person's review: {change.question}"
        waiting = "\n".join([headline, *change.reasons, *consequences(change)])
        # One that touches a line outside the view is for somebody who may see that line.
        proposal = next((proposal for proposal in view.proposals() if proposal.id == change.proposal), None)
        if proposal is None:
            return waiting
        for target in proposal.targets:
            self._memory.exposure.saw(target.before or "", sensitive=target.sensitivity == "sensitive")
        # A model that tries again must not be able to wear the person down.
        if self._ask is None or change.diff in self._asked:
            return waiting
        self._asked.add(change.diff)
        answer = self._ask(change)
        return self.decide(change, answer) if isinstance(answer, bool) else waiting

    def _report(self, change: Change) -> Change:
        self.changes.append(change)
        if self._on_change:
            self._on_change(change)
        return change


def _applied(change: Change) -> str:
    return "\n".join([f"Applied: {change.summary}", *consequences(change), *change.warnings])


def consequences(change: Change) -> list[str]:
    """List the answers that a change alters, and the places where a nearer rule leaves it without effect."""
    label = "changed" if change.status == "applied" else "would change"
    return [*(f"{label}: {line}" for line in change.answers), *(f"warning: {line}" for line in change.shadowed)]


def _new_words(operation: Operation) -> str:
    match operation:
        case Add(text=text) | Replace(text=text) | Create(name=str(text)) | SetField(value=str(text)):
            return text
        case SetField(value=[*values]):
            return " ".join(values)
        case Rename(to=to, name=name):
            return f"{to} {name or ''}"
    return ""


def _evidence_for(quote: str, messages: dict[str, str]) -> list[str]:
    """Return the id of the last message that holds the quote's words in a row, or nothing."""
    words = _words(quote)
    if len(words.split()) < _FEWEST_WORDS:
        return []
    return next(([id] for id in reversed(messages) if words in _words(messages[id])), [])


def _words(text: str) -> str:
    plain = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    return f" {' '.join(_WORD.findall(plain))} "
