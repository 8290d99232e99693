"""Pick out the new documents among a commit's changes, whose header fields would bury the lines."""

from collections.abc import Sequence

from brain.history.changes import EntryChange
from brain.markdown.model import HEADER


def split_off_created(changes: Sequence[EntryChange]) -> tuple[list[str], list[EntryChange]]:
    """The documents that gained a type and a name at once, and the changes other than their headers."""
    added = [c for c in changes if c.section == HEADER and c.action == "add"]
    typed = {c.doc for c in added if (c.after or "").startswith("type: ")}
    created = dict.fromkeys(c.doc for c in added if c.doc in typed and (c.after or "").startswith("name: "))
    return list(created), [c for c in changes if c.section != HEADER or c.doc not in created]
