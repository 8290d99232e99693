"""Pin or unpin an entry."""

from brain.editing.entries import find_entry
from brain.editing.plan import Plan
from brain.errors import BrainError
from brain.index.view import View
from brain.markdown.operations import Replace
from brain.text.normalize import tags, with_tag, without_tag


def pinning(view: View, id: str, pinned: bool) -> Replace:
    entry = find_entry(Plan(view), str(id))[1].after
    assert entry is not None
    if not pinned and entry.pinned and "pinned" not in tags(entry.text):
        raise BrainError("its whole section is pinned", "take #pinned off the heading", f"{entry.doc}.md", entry.line)
    return Replace(id, with_tag(entry.text, "pinned") if pinned else without_tag(entry.text, "pinned"))
