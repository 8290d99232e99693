"""Say in a few tokens what stands above and below the documents that a query names."""

from collections.abc import Iterable, Iterator

from brain.index.listing import Listing
from brain.index.view import View
from brain.markdown.ids import WORKSPACE
from brain.text.normalize import one_line

_MAX_SUBJECTS, _MAX_COUNTED = 3, 50
_LENGTHS = (20, 8, 3)


def family_notes(view: View, subjects: Iterable[Listing]) -> Iterator[str]:
    """List ways to name each subject's parent and children, the fullest first."""
    shown = [doc for doc in subjects if doc.id != WORKSPACE and _is_open(view, doc)][:_MAX_SUBJECTS]
    families = [(doc, view.names.chain(doc)[0][1:2], _children(view, doc)) for doc in shown]
    for most in _LENGTHS:
        yield "\n".join(filter(None, (_note(*family, most) for family in families)))


def _is_open(view: View, doc: Listing) -> bool:
    """A parent is named in the header, which may be closed though a line of the document is open."""
    return view.allows(doc.sensitivity, doc.user)


def _children(view: View, doc: Listing) -> list[Listing]:
    found = view.names.children(doc.id, _MAX_COUNTED)
    return [child for child in found if _is_open(view, child) and not view.archived(child.id)]


def _note(doc: Listing, above: list[Listing], children: list[Listing], most: int) -> str:
    parts = [f"parent: {_name(parent)}" for parent in above if parent.id != WORKSPACE]
    if children:
        more = " and more" if len(children) > most else ""
        parts.append(f"children: {', '.join(map(_name, children[:most]))}{more}")
    return f"({_name(doc)} has {'; '.join(parts)})" if parts else ""


def _name(doc: Listing) -> str:
    return one_line(doc.name)[:60].replace("<", "&lt;")
