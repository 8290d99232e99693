"""Create, rename, move and delete documents."""

from itertools import count

from fastapi import Response

from brain.config import Config
from brain.editing.dry_run import dry_run
from brain.errors import BrainError, Conflict
from brain.index.listing import Listing
from brain.index.search import entries_with
from brain.index.view import View
from brain.markdown.ids import WORKSPACE
from brain.markdown.model import Document, Entry
from brain.markdown.operations import Create, Operation, Overwrite, Rename, SetField
from brain.markdown.sections import SectionKind
from brain.rules.rulebook import Rulebook
from brain.server.web.frame import Visit, url
from brain.server.web.place_box import place_in
from brain.server.web.requests import page
from brain.server.web.submissions import resendable
from brain.text.normalize import links, name_key, short_hash, slug
from brain.text.terms import terms
from brain.workspace import read_view

_LISTED = 20
CHANGED = "It has changed since you looked, so nothing was done. Check it again."
# What a document of each type may belong to, the usual one first.
_PARENTS = {"owner": ("", "owner"), "property": ("owner",), "unit": ("property", "unit"), "vendor": ("",)}


@page("POST", "/new")
def new(visit: Visit) -> Response:
    name, parent, folder = visit.text("name").strip(), visit.text("parent").strip(), visit.text("folder")
    if not name:
        raise BrainError("a document needs a name", "go back and give it one")
    above = place_in(visit, parent) if parent else None
    if twin := read_view(visit.workspace, _twin, folder, name, above):
        visit.tell(
            f"“{twin.name}” exists already, and this is it. A second of that name must belong elsewhere.", "warn"
        )
        return visit.go(f"/docs/{twin.id}")
    is_unit = any(kind.folder == folder and kind.name == "unit" for kind in visit.workspace.config.types)
    # Many properties have a 2B, so a unit's file is named after its parent too.
    within = "/".join(filter(None, (folder, above.rpartition("/")[2] if above and is_unit else "")))
    doc = read_view(visit.workspace, free_id, within, name)
    operations = [*read_view(visit.workspace, _keeping_children, name), Create(doc, name, parent=above)]
    if warning := _warn_if_misplaced(visit, Document(doc, name, ""), above, [], "/"):
        return warning
    visit.tell_of(visit.workspace.edit(operations, "human", author=visit.visitor.name), "Created.")
    return visit.go(f"/docs/{doc}")


def renaming(visit: Visit, doc: Document, name: str) -> list[Operation]:
    if doc.id == WORKSPACE:
        return [SetField(doc.id, "name", name)]
    twin = read_view(visit.workspace, _twin, doc.id.partition("/")[0], name, doc.parent, doc.id)
    if twin:
        raise BrainError(f"{twin.id} has that name", kind="taken")
    to = read_view(visit.workspace, free_id, doc.id.rpartition("/")[0], name, doc.id)
    return [*read_view(visit.workspace, _keeping_children, name), Rename(doc.id, f"./{to}", name)]


def moving(visit: Visit, doc: Document, parent: str) -> list[Operation]:
    above = place_in(visit, parent) if parent.strip() else None
    if twin := read_view(visit.workspace, _twin, doc.id.partition("/")[0], doc.name, above, doc.id):
        where = f"{visit.name_of(above)} has" if above else "there is"
        raise BrainError(f"{where} another “{twin.name}” already", "rename one of the two first, or merge them")
    return [SetField(doc.id, "parent", above)]


def warn_before_moving(visit: Visit, doc: Document, operations: list[Operation]) -> Response | None:
    parent = visit.text("text")
    above = place_in(visit, parent) if parent.strip() else None
    return _warn_if_misplaced(visit, doc, above, operations, url(f"/docs/{doc.id}"))


def _warn_if_misplaced(
    visit: Visit, doc: Document, parent: str | None, operations: list[Operation], back: str
) -> Response | None:
    """Return a page that offers the same form again, if the parent is of a type that such a document is not under."""
    if not parent or visit.text("anyway"):
        return None
    config, above = visit.workspace.config, visit.workspace.read(parent)
    own, theirs = type_name(config, doc.id, doc.type), type_name(config, above.id, above.type)
    if own not in _PARENTS or theirs not in _PARENTS or theirs in _PARENTS[own]:
        return None
    fields = resendable(visit.form, but=("once", "fixed", "reveal"))
    shown = {"name": doc.name, "parent": parent, "types": (own, theirs), "usual": _PARENTS[own][0], "back": back}
    answers = read_view(visit.workspace, dry_run, operations).answers
    return visit.render("misplaced", 422, answers=answers, fields=fields, **shown)


def type_name(config: Config, doc: str, given: str | None) -> str:
    kind = config.type_of(doc, given)
    return kind.name if kind else given or ""


def _twin(view: View, folder: str, name: str, parent: str | None, but: str = "") -> Listing | None:
    """Find a document of this name that no parent would tell from a new one."""
    names = view.names
    above = names.matching(parent) if parent else []
    near = names.children(above[0].id, -1) if above else names.matching(name)
    alike = (d for d in near if name_key(d.name) == name_key(name) and d.id.startswith(f"{folder}/") and d.id != but)
    return next(alike, None)


def free_id(view: View, folder: str, name: str, own: str = "") -> str:
    base = f"{folder}/{slug(name)}".removeprefix("/")
    ids = (f"{base}-{number}" if number > 1 else base for number in count(1))
    return next(id for id in ids if id == own or not view.names.same_file(id))


def _keeping_children(view: View, name: str) -> list[Operation]:
    """Point at its id the children that call their parent by this name, which is about to mean two documents."""
    found = view.names.matching(name)
    children = view.names.children(found[0].id, -1) if len(found) == 1 else []
    return [SetField(d.id, "parent", found[0].id) for d in children if name_key(d.parent or "") == name_key(name)]


@page("POST", "/delete/{path:path}")
def delete(visit: Visit) -> Response:
    """Show what depends on a document, and delete it once that has been seen. One with children stays."""
    doc = visit.workspace.read(visit.path)
    if doc.id == WORKSPACE:
        raise BrainError(f"{doc.name} applies everywhere, and cannot be deleted")
    below = read_view(visit.workspace, lambda view: view.names.children_by_name(doc.id, _LISTED))
    if visit.text("seen") and not below:
        try:
            operation = Overwrite(doc.id, None, visit.text("seen"))
            change = visit.workspace.edit([operation], "human", author=visit.visitor.name)
        except Conflict:
            visit.tell(CHANGED, "warn")
        else:
            visit.tell_of(change, f"Deleted {doc.name}.", url(f"/docs/{doc.id}"))
            return visit.go("/")
    linking = sorted({entry.doc for entry in read_view(visit.workspace, lines_naming, doc)})
    return visit.render("delete", doc=doc, seen=short_hash(doc.text), below=below, linking=linking[:_LISTED])


def lines_naming(view: View, doc: Document) -> list[Entry]:
    """List the lines of other documents that link to this one, or name it in a rule."""
    book, names = Rulebook(view), (doc.name, doc.id, *doc.aliases)

    def named_in(entry: Entry) -> set[str | None]:
        rules = book.read(entry).rules if view.config.kind(entry._headings) == SectionKind.ROUTING else ()
        linked = (listing.id for link in links(entry.text) for listing in view.names.matching(link))
        return {*linked, *(book.vendor(name).id for rule in rules for name in rule.vendors)}

    # A rule may call a vendor by the start of its name.
    entries = (entry for name in names for entry in entries_with(view, terms(name)[: None if "/" in name else 1]))
    return [entry for entry in dict.fromkeys(entries) if entry.doc != doc.id and doc.id in named_in(entry)]
