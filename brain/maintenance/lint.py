"""Find faults and doubtful lines in the workspace's files. No message repeats a secret."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import partial
from itertools import islice

from brain.checks.runner import read_checks
from brain.editing import stale_saves
from brain.editing.passed_over import passed_over
from brain.errors import BrainError, Problem
from brain.index import queries
from brain.index.archived import any_archived
from brain.index.documents import read_bytes
from brain.index.gaps import missing_history
from brain.index.listing import Listing
from brain.index.view import View
from brain.maintenance.rule_lint import check_rules, shadowed_rules
from brain.maintenance.tag_lint import idle_tags
from brain.markdown.ids import ARCHIVE, WORKSPACE, new_id, path_of
from brain.markdown.model import Entry
from brain.markdown.parse import parse
from brain.markdown.sections import RULE_KINDS, SectionKind
from brain.progress import batches
from brain.rules import insurance
from brain.rules.archived_vendors import archived_vendor
from brain.rules.rulebook import Rulebook
from brain.text.dates import unread_bound
from brain.text.injection import looks_like_order
from brain.text.normalize import gist, label, links
from brain.text.secrets import looks_secret
from brain.text.wordlists import NOT_KEYS

_STALE_SAVE_NOTICE = timedelta(days=7)
_QUICK_DOCUMENTS = 1000


def lint(view: View, docs: Sequence[str] | None = None, is_quick: bool = False) -> list[Problem]:
    """Check these documents, or all. With `is_quick`, leave out the checks that would read over a thousand others."""
    if is_quick:
        view.index.check([*(docs or ()), WORKSPACE])
    else:
        view.index.rescan()
    listings = view.names.all() if docs is None else [d for doc in docs if (d := view.names.get(doc))]
    problems = view.problems(docs and [listing.id for listing in listings])
    book, has_archived = Rulebook(view), any_archived(view.index)
    for batch in batches(listings, 500, "checking documents"):
        for listing in batch:
            entries = view.entries(listing)
            problems += (
                *_names(view, listing),
                *_parent(view, listing),
                *_duplicates(view, entries),
                *idle_tags(entries),
            )
            is_place = book.vendors.is_place(listing.id)
            problems += check_rules(book, entries, is_place)
            problems += _misnamed_parent(view, listing) if is_place and not listing.parent else ()
            if not view.archived(listing.id):
                problems += insurance.problems(view, listing) if not is_place and _may_be_vendor(view, listing) else ()
                problems += _only_archived_vendors(view, book, entries) if has_archived else ()
            problems += (problem for entry in entries for problem in _entry(view, entry))
    ids = {listing.id for listing in listings}
    is_affordable = not is_quick or view.names.count() <= _QUICK_DOCUMENTS
    problems += (
        shadowed_rules(view, book, ids) if is_affordable or all(_has_few_below(view, doc) for doc in ids) else ()
    )
    problems += _namesakes(view, ids) if is_affordable else ()
    problems += _stale_saves(view, {path_of(listing.id) for listing in listings})
    problems += missing_history(view.index) if docs is None else []
    problems += read_checks(view)[1] if docs is None and view.is_owner else []
    problems += passed_over(view.index.git) if docs is None and view.is_owner and not view.index.pinned else ()
    return sorted(set(problems), key=lambda problem: (problem.path, problem.line, problem.message))


def _has_few_below(view: View, doc: str) -> bool:
    return doc != WORKSPACE and not any(islice(view.names.below(doc), _QUICK_DOCUMENTS, None))


def _header_line(view: View, doc: str, *fields: str) -> int:
    header = view.read(doc)._header
    return next((header.fields[name].start + 1 for name in fields if name in header.fields), 1)


def _names(view: View, listing: Listing) -> Iterator[Problem]:
    path = path_of(listing.id)
    try:
        new_id(listing.id)
    except BrainError as error:
        yield Problem(path, 1, error.message, "rename the file, so that the workspace opens on any system")
    for other in (d.id for d in view.names.same_file(listing.id) if d.id != listing.id):
        yield Problem(path, 1, f"macOS and Windows take this for the same file as {path_of(other)}", "rename one")


def _namesakes(view: View, docs: set[str]) -> Iterator[Problem]:
    """Two units may share a name, as long as their parents tell them apart."""
    for group in view.names.namesakes():
        families: defaultdict[str | None, list[str]] = defaultdict(list)
        for listing in filter(None, map(view.names.get, group if docs.intersection(group) else ())):
            parents = view.names.matching(listing.parent) if listing.parent else []
            families[parents[0].id if parents else None].append(listing.id)
        everyone = [doc for family in families.values() for doc in family]
        for parent, family in families.items():
            for doc in docs.intersection(family):
                if other := next((other for other in (family if parent else everyone) if other != doc), None):
                    line, hint = _header_line(view, doc, "name", "aliases"), "merge the two, or rename one"
                    yield Problem(path_of(doc), line, f"{other} has the same name, alias or ref", hint)


def _parent(view: View, listing: Listing) -> Iterator[Problem]:
    fault = view.names.chain(listing)[1] if listing.parent else None
    if fault and fault.path:
        line = _header_line(view, fault.path.removesuffix(".md"), "parent")
        yield Problem(fault.path, line, fault.message, fault.hint)


def _misnamed_parent(view: View, listing: Listing) -> Iterator[Problem]:
    """`owner: Okafor` looks as if it brought the owner's rules, and brings none."""
    if listing.id == WORKSPACE or not view.allows(listing.sensitivity, listing.user):
        return
    header = parse(listing.id, read_bytes(view.index.root, listing.id) or b"")._header
    for kind in view.config.types:
        for other in view.names.matching(name)[:1] if (name := header.value(kind.name)) else ():
            if other.id != listing.id and view.config.holds_rules(kind):
                message = f"`{kind.name}:` does not make the rules of {other.id} apply here"
                yield Problem(path_of(listing.id), header.fields[kind.name].start + 1, message, "write `parent:`")


def _may_be_vendor(view: View, listing: Listing) -> bool:
    """Where nobody is dispatched, a note about insurance is somebody's own business."""
    config = view.config
    if listing.user or listing.type == ARCHIVE:
        return False
    is_called_one = listing.type == "vendor" or listing.id.startswith("vendors/")
    return is_called_one or any(config.holds_rules(kind, SectionKind.ROUTING) for kind in config.types)


def _only_archived_vendors(view: View, book: Rulebook, entries: list[Entry]) -> Iterator[Problem]:
    for entry in (entry for entry in entries if view.config.kind(entry._headings) == SectionKind.ROUTING):
        for rule in book.read(entry).rules:
            if rule.vendors and rule.verb != "ban" and rule.in_force(view.today):
                docs = (archived_vendor(book, name, view.today) for name in rule.vendors)
                if all(doc and view.names.get(doc) for doc in docs):
                    message = "every vendor of this rule is archived"
                    yield Problem(path_of(entry.doc), entry.line, message, "name another, or remove the line")


def _entry(view: View, entry: Entry) -> Iterator[Problem]:
    problem = partial(Problem, path_of(entry.doc), entry.line)
    if entry.sensitivity != "sensitive" and looks_secret(entry.text):
        yield problem("this looks like a secret, and any digest may hold it", "end the line with #sensitive")
    elif entry.sensitivity != "sensitive" and re.search(r"\S #sensitive$", entry.text, re.MULTILINE):
        yield problem("#sensitive closes nothing inside a code block", "if it should, put it on the opening fence")
    if looks_like_order(entry.text):
        yield problem("this reads as an order to a model", "state it as a fact, or remove it")
    if (bound := unread_bound(entry.text)) and view.config.kind(entry._headings) not in RULE_KINDS:
        yield problem(f"{bound} has no effect on a note", "write it like (until 2027-08-31)")
    # A vendor named in a rule needs no document.
    if "[[" in entry.text and entry._form != "block" and view.config.kind(entry._headings) != SectionKind.ROUTING:
        for target in links(entry.text):
            if not view.names.matching(target) and f"![[{target}" not in entry.text:
                near = view.names.near(target)
                hint = f"did you mean {near[0]}?" if near else "create that document, or drop the brackets"
                yield problem(f"the link [[{target}]] leads nowhere", hint)


def _duplicates(view: View, entries: list[Entry]) -> Iterator[Problem]:
    seen: defaultdict[object, list[Entry]] = defaultdict(list)
    for entry in entries:
        key = label(entry.text) if ":" in entry.text and entry._form == "item" else None
        kind = view.config.kind(entry._headings)
        is_key = key and key not in NOT_KEYS and kind in (SectionKind.NOTES, SectionKind.HABITS)
        earlier = seen[entry._headings, key if is_key else gist(entry.text), entry.valid_from, entry.valid_until]
        if earlier:
            message = f"line {earlier[0].line} has the same {'key' if is_key else 'text'}"
            hint = "keep the one that is true, or date them with (until DATE)"
            yield Problem(path_of(entry.doc), entry.line, message, hint)
        earlier.append(entry)


def _stale_saves(view: View, paths: set[str]) -> Iterator[Problem]:
    for commit, path, at in queries.stale_saves(view.index):
        if path in paths and view.now - datetime.fromisoformat(at) < _STALE_SAVE_NOTICE:
            yield Problem(path, 1, f"this file {stale_saves.notice(commit)}", "if they were meant to go, do nothing")
