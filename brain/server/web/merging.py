"""Merge one document into another, after showing which answers that changes."""

from collections.abc import Iterator
from dataclasses import replace

from fastapi import Response

from brain.editing.answers import Comparison
from brain.editing.dry_run import dry_run
from brain.editing.rules import rules_of
from brain.errors import BrainError
from brain.index.view import View
from brain.markdown.ids import WORKSPACE
from brain.markdown.model import ARCHIVED, Document, Entry
from brain.markdown.operations import Create, Merge, Operation, Replace, SetField
from brain.markdown.sections import SectionKind
from brain.rules.grammar.words import Symbol
from brain.rules.rulebook import Rulebook
from brain.server.web.frame import Visit, url
from brain.server.web.organizing import CHANGED, free_id, lines_naming, type_name
from brain.server.web.place_box import place_in
from brain.server.web.requests import page
from brain.text.normalize import name_key, short_hash
from brain.workspace import read_view

_KEPT_OR_JOINED = ("name", "title", "aliases", "ref", "sensitivity", "type", ARCHIVED)


@page("POST", "/merge/{path:path}")
def merge(visit: Visit) -> Response:
    """Show what a merge would do, and do it once that has been seen."""
    workspace = visit.workspace
    doc, into = workspace.read(visit.path), workspace.read(place_in(visit, visit.text("into")))
    if doc.id in (into.id, WORKSPACE) or not visit.text("into").strip():
        raise BrainError(f"{doc.name} cannot be merged into {into.name}", "choose another document")
    if read_view(workspace, _is_below, into.id, doc.id):
        raise BrainError(f"{doc.name} cannot be merged into {into.name}, which is below it", "choose another document")
    answers, bans = read_view(workspace, _answers, doc, into), read_view(workspace, _bans, doc, into)
    seen = short_hash(doc.text, into.id, into.text, repr(answers.differences), *(ban.id for _, ban in bans))
    if visit.text("seen") == seen:
        change = workspace.edit([Merge(doc.id, into.id)], "human", author=visit.visitor.name)
        visit.tell_of(change, "Merged.", url(f"/docs/{doc.id}"))
        return visit.go(f"/docs/{into.id}")
    if visit.text("seen"):
        visit.tell(CHANGED, "warn")
    header, kept = doc._header, into._header
    differing = (name for name in header.fields if kept.values(name) not in ((), header.values(name)))
    return visit.render(
        "merge",
        doc=doc,
        into=into,
        seen=seen,
        answers=answers,
        bans=bans,
        types=[type_name(workspace.config, one.id, one.type) for one in (doc, into)],
        twins=read_view(workspace, _twins, doc.id, into.id),
        dropped=[name for name in differing if name not in _KEPT_OR_JOINED],
    )


def _is_below(view: View, doc: str, other: str) -> bool:
    return other in (above.id for above in view.names.chain(view.names.resolve(doc))[0])


def _twins(view: View, doc: str, into: str) -> list[str]:
    """List the names that a child of each has."""
    theirs = {name_key(child.name) for child in view.names.children(into, -1) if child.id != doc}
    return [child.name for child in view.names.children(doc, -1) if name_key(child.name) in theirs]


def _bans(view: View, *docs: Document) -> list[tuple[Document, Entry]]:
    """List the bans of either, which will hold for both."""
    book = Rulebook(view)
    return [
        (doc, entry)
        for doc in docs
        for entry in lines_naming(view, doc)
        if any(r.verb == "ban" and doc.id in (book.vendor(n).id for n in r.vendors) for r in rules_of(book, entry))
    ]


def _answers(view: View, doc: Document, into: Document) -> Comparison:
    """Compare the answers by spelling out what a merge implies, since it changes what names mean and few lines.

    The document itself is gone afterwards, so an empty child stands in for it and moves with the others.
    """
    operations: list[Operation] = list(_renamed_rules(view, doc, into))
    stand_in = free_id(view, "", "stand-in")
    if Rulebook(view).vendors.is_place(doc.id):
        children = (stand_in, *(child.id for child in view.names.children(doc.id, -1)))
        operations += [Create(stand_in, parent=doc.id), *(SetField(child, "parent", into.id) for child in children)]
    found = dry_run(view, [*operations, Merge(doc.id, into.id)]).answers or Comparison()
    differences = (
        replace(one, places=tuple(doc.id if place == stand_in else place for place in one.places))
        for one in found.differences
    )
    return Comparison(tuple(differences), (), found.compared)


def _renamed_rules(view: View, doc: Document, into: Document) -> Iterator[Replace]:
    """Put the heir's name in each rule that names the document, in brackets or not."""
    book = Rulebook(view)
    heir, reader = book.vendors.link_name(view.names.resolve(into.id)), book.reader(SectionKind.ROUTING)
    for entry in (entry for entry in lines_naming(view, doc) if rules_of(book, entry)):
        text = entry.text
        for token in reversed(reader.tokens(text)):
            if token.symbol is Symbol.VENDOR and book.vendor(token.value).id == doc.id:
                text = f"{text[: token.start]}[[{heir}]]{text[token.end :]}"
        yield Replace(entry.id, text)
