"""A document: its lines, with who wrote each and the rules that it inherits."""

import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import cache, partial
from itertools import groupby

from fastapi import Response

from brain.errors import BrainError, NotFound, Problem
from brain.history.why import Blame
from brain.index.index import without_scans
from brain.index.listing import Listing
from brain.index.view import View
from brain.maintenance.lint import lint
from brain.maintenance.rule_lint import possible_kind
from brain.markdown.blocks import split_cells
from brain.markdown.model import Document, Entry
from brain.markdown.sections import RULE_KINDS
from brain.rules.listing import RuleLine
from brain.rules.rulebook import Rulebook
from brain.server.web.frame import Visit
from brain.server.web.place_box import names_of, place_names
from brain.server.web.requests import page
from brain.server.web.rule_doubts import doubts_in
from brain.text.code import sub_outside
from brain.text.normalize import OWN_TAGS, name_key, short_hash, tags
from brain.text.secrets import looks_secret
from brain.workspace import Workspace, read_view

LINES_A_PAGE = 300
_CHILDREN = 40
_OFFERED = 200
_BARE_LINK = re.compile(r"\[\[([^\[\]|#\n]+)\]\]")


@dataclass(frozen=True)
class PageLine:
    entry: Entry
    blame: Blame | None
    rule: RuleLine | None
    problems: list[Problem]
    is_masked: bool

    @property
    def tags(self) -> str:
        return " ".join(sorted(tags(self.entry.text) & OWN_TAGS))

    @property
    def is_exposed(self) -> bool:
        return self.entry.sensitivity != "sensitive" and looks_secret(self.entry.text)


# Lines that stand together: the rows of one table under its header, or other lines under none.
Block = tuple[tuple[str, ...], list[PageLine]]


@page("GET", "/docs/{path:path}")
def document(visit: Visit) -> Response:
    with without_scans():
        return _document(visit)


def _document(visit: Visit) -> Response:
    as_of, memory = visit.text("as_of"), visit.memory()
    try:
        doc = memory.read(visit.path)
    except NotFound:
        near = read_view(memory, lambda view: view.names.near(visit.path))
        return visit.render("missing", 404, name=visit.path, near=near, as_of=as_of, types=memory.config.types)
    if visit.text("raw") and not as_of and doc.text:
        return visit.render("raw", doc=doc, text=doc.text, seen=short_hash(doc.text), theirs=None, differences=())
    problems = read_view(memory, lint, [doc.id], is_quick=True)
    try:
        rules = memory.rules(doc.id)
    except BrainError:  # A broken chain, which is among the problems.
        rules = []
    start, blames = _start(visit, doc), {line.id: line for line in memory.blame(doc.id)}
    own = {rule.source.id: rule for rule in rules}
    lines = [
        PageLine(
            entry,
            blames.get(entry.id),
            own.get(entry.id),
            [p for p in problems if p.line == entry.line],
            is_masked=entry.sensitivity == "sensitive" and not visit.reveal and entry.id != visit.text("show"),
        )
        for entry in doc.entries[start : start + LINES_A_PAGE]
    ]
    chain = read_view(memory, lambda view: view.names.chain(view.names.resolve(doc.id))[0])
    hidden = set() if visit.reveal else read_view(memory, _sensitive, chain[1:])
    below = read_view(memory, lambda view: view.names.children_by_name(doc.id, _CHILDREN + 1))
    alike = read_view(memory, lambda view: view.names.in_folder(doc.id.rpartition("/")[0], _OFFERED))
    return visit.render(
        "document",
        doc=doc,
        as_of=as_of,
        doc_type=memory.config.type_of(doc.id, doc.type),
        heading=lambda title: read_view(memory, _heading, title),
        start=start,
        cells=split_cells,
        named=partial(_with_present_names, cache(lambda name: read_view(memory, _meant, name))),
        above=chain[:0:-1],
        archived=read_view(memory, View.archived, doc.id, date.max),
        below=below[:_CHILDREN],
        has_more_below=len(below) > _CHILDREN,
        has_hidden=any(rule.source.id in hidden for rule in rules),
        overridden=_overridden(rules),
        doubts=read_view(memory, doubts_in, doc.id),
        meant_as=lambda entry: read_view(memory, _meant_as, entry),
        proposed={target.entry for proposal in read_view(memory, View.proposals) for target in proposal.targets},
        alike=[] if as_of else names_of(visit, (other for other in alike if other.id != doc.id)),
        places=[] if as_of else place_names(visit),
        holds_rules=memory.config.holds_rules(memory.config.type_of(doc.id, doc.type)),
        sections=_sections(memory, doc, lines),
        inherited=[rule for rule in rules if rule.source.path != doc.path and rule.source.id not in hidden],
        names={f"{listing.id}.md": listing for listing in chain},
        problems=[p for p in problems if p.line not in {entry.line for entry in doc.entries}],
        following=start + LINES_A_PAGE if start + LINES_A_PAGE < len(doc.entries) else 0,
    )


def _start(visit: Visit, doc: Document) -> int:
    """Choose the first entry to show: that of the page which holds `line`, if one is asked for."""
    place = max(bisect_right([entry.line for entry in doc.entries], visit.number("line")) - 1, 0)
    return visit.number("start", place - place % LINES_A_PAGE)


def _meant(view: View, name: str) -> Listing | None:
    found = view.names.matching(name)
    return found[0] if len(found) == 1 else None


def _heading(view: View, title: str) -> str:
    """Make a link of a heading that is a vendor's name, so that it follows a new one."""
    found = _meant(view, title)
    return f"[[{title}]]" if found and found.id.startswith("vendors/") else title


def _with_present_names(meant: Callable[[str], Listing | None], text: str) -> str:
    """Caption each link with what its document is called today, since it may give an id or a former name."""

    def captioned(link: re.Match[str]) -> str:
        found = meant(link[1].strip())
        return f"[[{link[1]}|{found.name}]]" if found and not set("[]") & set(found.name) else link[0]

    return sub_outside(_BARE_LINK, captioned, text)


def _meant_as(view: View, entry: Entry) -> str:
    """Name the kind of rule that a place's note reads like."""
    book = Rulebook(view)
    is_note = view.config.kind(entry._headings) not in RULE_KINDS and book.vendors.is_place(entry.doc)
    return (possible_kind(book, entry) if is_note else None) or ""


def _sensitive(view: View, listings: list[Listing]) -> set[str]:
    return {entry.id for listing in listings for entry in view.entries(listing) if entry.sensitivity == "sensitive"}


def _overridden(rules: list[RuleLine]) -> set[str]:
    """The approval lines for whose every topic a nearer document has a line. Vendors from above stay as backups."""
    nearest: dict[str, str] = {}
    found = set()
    for rule in (rule for rule in rules if rule.kind == "approval" and rule.understood):
        paths = {nearest.setdefault(line.partition(":")[0], rule.source.path) for line in rule.understood}
        found |= set() if rule.source.path in paths else {rule.source.id}
    return found


def _sections(memory: Workspace, doc: Document, lines: list[PageLine]) -> list[tuple[str, str, bool, list[Block]]]:
    """List each section's title, its kind, whether it needs a heading, and its lines. An empty one can be added to."""
    found: dict[tuple[str, ...], list[PageLine]] = {(): []} if lines and not lines[0].entry.section else {}
    found |= {section.headings: [] for section in doc._sections if section.level > 1}
    for headings, members in groupby(lines, lambda line: line.entry._headings):
        found.setdefault(headings, []).extend(members)
    # The file's title may be a name that the document has since given up.
    names = set(map(name_key, (doc.name, *doc.aliases)))
    titles = {(), *(s.headings for s in doc._sections if s.level == 1 and name_key(s.title) in names)}
    return [
        (headings[-1] if headings else "", memory.config.kind(headings), headings not in titles, _blocks(members))
        for headings, members in sorted(found.items(), key=lambda item: item[0] not in titles)
    ]


def _blocks(lines: list[PageLine]) -> list[Block]:
    return [(columns, list(members)) for columns, members in groupby(lines, lambda line: line.entry._columns)]


@page("GET", "/why/{path}")
def why(visit: Visit) -> Response:
    try:
        found = visit.workspace.why(visit.path)
    except NotFound:
        raise NotFound("there is no such line, in the memory or its history", "it may have been erased") from None
    try:
        found = visit.shown.why(visit.path)
    except NotFound:
        if not visit.reveal:
            return visit.render("why", why=found, masked=True)
    return visit.render("why", why=found, masked=False)
