"""Compare two versions of some documents, entry by entry."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import unified_diff

from brain.markdown.model import Entry
from brain.text import normalize as texts
from brain.text.similarity import ALIKE, likeness

_MAX_PAIRS = 2_500


@dataclass(frozen=True)
class Difference:
    removed: list[Entry]
    added: list[Entry]
    moved: list[tuple[Entry, Entry]]


def compare(before: Iterable[Entry], after: Iterable[Entry]) -> Difference:
    """Find the removed, added and moved entries. Text that left one place and turned up in another has moved."""
    old, new = {e.id: e for e in before}, {e.id: e for e in after}
    gone: defaultdict[str, list[Entry]] = defaultdict(list)
    for entry in old.values():
        if entry.id not in new:
            gone[texts.plain(entry.text)].append(entry)
    moved = []
    arrivals = [entry for entry in new.values() if entry.id not in old]
    # Moves inside a document are matched first, so that no other document takes their origin.
    for same_doc in (True, False):
        added = []
        for entry in arrivals:
            sources = gone.get(texts.plain(entry.text), [])
            if source := _source(entry, sources, same_doc):
                sources.remove(source)
                moved.append((source, entry))
            else:
                added.append(entry)
        arrivals = added
    left = {entry.id for entries in gone.values() for entry in entries}
    return Difference([entry for entry in old.values() if entry.id in left], added, moved)


def _source(entry: Entry, sources: list[Entry], same_doc: bool) -> Entry | None:
    if same_doc:
        return next((source for source in sources if source.doc == entry.doc), None)
    stem = entry.doc.rpartition("/")[2]
    return next((s for s in sources if s.doc.rpartition("/")[2] == stem), sources[0] if sources else None)


def pair_up(removed: list[Entry], added: list[Entry]) -> Iterator[tuple[Entry | None, Entry | None]]:
    """Match each removed entry with the added one that rewords it, if any."""
    waiting = list(added)
    for old in removed:
        near = [new for new in waiting if (new.doc, new.section) == (old.doc, old.section)]
        scored = [(likeness(old.text, new.text), new) for new in near] if len(near) * len(removed) <= _MAX_PAIRS else []
        score, best = max(scored, key=lambda pair: pair[0], default=(0, None))
        if best and score >= ALIKE:
            waiting.remove(best)
            yield old, best
        else:
            yield old, None
    yield from ((None, new) for new in waiting)


def text_diff(path: str, before: str | None, after: str | None) -> str:
    """Make a unified diff without context, which could hold a secret. `None` is a file that does not exist."""
    names = (f"a/{path}" if before is not None else "/dev/null", f"b/{path}" if after is not None else "/dev/null")
    old, new = ([line.rstrip("\r\n") for line in texts.split_lines(text or "")] for text in (before, after))
    return "".join(line + "\n" for line in unified_diff(old, new, *names, lineterm="", n=0))
