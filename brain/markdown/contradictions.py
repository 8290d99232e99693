"""Find the entries of a document that contradict each other."""

from collections import defaultdict
from collections.abc import Iterable

from brain.markdown.model import Entry
from brain.text.similarity import stances


def contradictions(entries: Iterable[Entry]) -> dict[str, list[str]]:
    """Map each contradicted entry's id to the ids of its rivals. Lines with different dates are not rivals."""
    groups: defaultdict[tuple[object, ...], list[tuple[object, str]]] = defaultdict(list)
    for entry in entries:
        # `### Office` and `### Home` each have a phone of their own.
        place = entry._headings[2:], entry.valid_from, entry.valid_until
        for question, answer in stances(entry.text):
            groups[entry.doc, place, question].append((answer, entry.id))
    found: dict[str, list[str]] = {}
    for group in (group[:20] for group in groups.values() if len(group) > 1):
        for answer, id in group:
            if rivals := [other for theirs, other in group if theirs != answer]:
                found[id] = list(dict.fromkeys([*found.get(id, ()), *rivals]))
    return found
