"""Measure how much text an edit takes out of each document, in entries, lines and characters."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from brain.editing.plan import Effect, OpenDocument
from brain.markdown.draft import Slot
from brain.markdown.model import Entry
from brain.text.encoding import decode
from brain.text.normalize import plain, words
from brain.text.similarity import is_rewording
from brain.text.terms import terms

MAX_SHARE = 0.25
# So much may go whatever its share, or no short document could be corrected.
FREE_ENTRIES = 3
FREE_LINES = 5
FREE_CHARS = 250
# A changed line is looked for among so many new ones, which keeps the cost linear.
_NEAR_LINES = 12


@dataclass(frozen=True)
class _Loss:
    """What goes of one entry: how many of its lines, and which words."""

    entry: Entry
    lines: int
    words: Counter[str]


def mass_removals(effects: Sequence[Effect]) -> Iterator[str]:
    """Describe each large loss, from a document as a whole or from one long entry of it."""
    changes: dict[Slot, tuple[OpenDocument, Entry | None, Entry | None]] = {}
    for effect in effects:
        if effect.slot and not effect.is_accounted_for:
            first = changes[effect.slot][1] if effect.slot in changes else effect.before
            changes[effect.slot] = effect.open, first, effect.after
        elif effect.action in ("write", "delete") and not effect.is_accounted_for:
            yield from _between_entries(effect)
    if not any(old for _, old, _ in changes.values()):
        return
    diffs = [(open, old, *_line_diff(old, new)) for open, old, new in changes.values()]
    written = Counter(line for _, _, _, added in diffs for line in added.elements())
    moved = written & Counter(line for _, _, removed, _ in diffs for line in removed.elements())
    fresh = list((written - moved).elements())
    said, spare = Counter(term for line in fresh for term in terms(line)), _words(fresh)
    losses: defaultdict[OpenDocument, list[_Loss]] = defaultdict(list)
    for open, old, own, added in diffs:
        if old:
            arrived = own & moved
            moved.subtract(arrived)
            # A line whose words are all written again was re-wrapped or merged.
            gone = [
                line for line in (own - arrived).elements() if any(said[t] < n for t, n in Counter(terms(line)).items())
            ]
            losses[open].append(_Loss(old, _unmatched(gone, list(added.elements())), _words(gone)))
    for open, lost in losses.items():
        yield from islice(_too_much(open, lost, spare), 1)


def lives_on(source: str, merged: str) -> bool:
    """Tell whether a merged or condensed text keeps at least half the terms of one of its sources."""
    own = set(terms(source))
    return 2 * len(own.intersection(terms(merged))) >= len(own)


def _between_entries(effect: Effect) -> Iterator[str]:
    """Measure what a file's new text drops of its headings, comments and header, which no entry holds."""
    old = effect.open.draft.document
    whole = _words([old.text])
    new = _words([decode(effect.data or b"", old.path)[0]])
    lost = _size(whole - _words(entry.text for entry in old.entries) - new)
    if lost > max(FREE_CHARS, _size(whole) * MAX_SHARE):
        yield f"it removes {lost / _size(whole):.0%} of the text of {old.id}"


def _size(said: Counter[str]) -> int:
    return sum(len(word) * times for word, times in said.items())


def _too_much(open: OpenDocument, lost: list[_Loss], spare: Counter[str]) -> Iterator[str]:
    measures = [(lost, open.draft.document.entries, open.doc)]
    measures += [([loss], (loss.entry,), f"an entry of {open.doc}") for loss in lost]
    for losses, whole, where in measures:
        gone: Counter[str] = Counter()
        for loss in losses:
            gone.update(loss.words)
        number = sum(loss.lines for loss in losses)
        size = sum(len(word) * max(times - spare[word], 0) for word, times in gone.items())
        emptied = sum(loss.lines >= max(len(_lines(loss.entry)), 1) for loss in losses)
        if emptied <= FREE_ENTRIES and number <= FREE_LINES and size <= FREE_CHARS:
            continue
        lines = [line for entry in whole for line in _lines(entry)]
        total = _size(_words(lines))
        if emptied > max(FREE_ENTRIES, len(whole) * MAX_SHARE):
            yield f"it removes {emptied} of the {len(whole)} entries of {where}"
        elif number > max(FREE_LINES, len(lines) * MAX_SHARE):
            yield f"it removes {number} of the {len(lines)} lines of {where}"
        elif size > max(FREE_CHARS, total * MAX_SHARE):
            yield f"it removes {size / total:.0%} of the text of {where}"


def _lines(entry: Entry | None) -> list[str]:
    """List the lines that say something, which a fence does not."""
    lines = map(plain, entry.text.split("\n")) if entry else ()
    return [line for line in lines if words(line) and not (line.startswith(("```", "~~~")) and " " not in line)]


def _line_diff(old: Entry | None, new: Entry | None) -> tuple[Counter[str], Counter[str]]:
    """Count the lines that only the old entry has, and those that only the new one has."""
    had, has = Counter(_lines(old)), Counter(_lines(new))
    return had - has, has - had


def _words(lines: Iterable[str]) -> Counter[str]:
    return Counter(word for line in lines for word in words(line))


def _unmatched(gone: list[str], written: list[str]) -> int:
    """Count the lines that no new line rewords. Each new line stands for one old one at most."""
    left = len(gone)
    for line in gone:
        near = enumerate(written[:_NEAR_LINES])
        if (match := next((n for n, new in near if is_rewording(line, new)), None)) is not None:
            del written[match]
            left -= 1
    return left
