"""Find the documents whose header names a path."""

from collections import defaultdict
from collections.abc import Sequence

from brain.index.listing import Listing
from brain.index.view import View
from brain.text.globs import covers


def documents_about(view: View, paths: Sequence[str]) -> list[Listing]:
    """List those in use whose header is open to the reader. The paths are from the top of the project."""
    globs = defaultdict(list)
    for doc, glob in view.index.db.run("SELECT doc, glob FROM paths ORDER BY doc, place") if paths else ():
        globs[doc].append(glob)
    found = (view.names.get(doc) for doc in globs if any(covers(globs[doc], path) for path in paths))
    return [d for d in found if d and view.allows(d.sensitivity, d.user) and not view.archived(d.id)]
