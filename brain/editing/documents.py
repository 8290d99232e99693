"""Work out the effects of creating, renaming or merging a document, or of setting a header field."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace

from brain.config import Config
from brain.editing.exposure import as_closed_in
from brain.editing.plan import Effect, OpenDocument, Plan, claim_for
from brain.editing.provenance import Provenance
from brain.editing.references import Address, follow
from brain.errors import BrainError
from brain.markdown.draft import Draft, Slot
from brain.markdown.header import field_name, write_field
from brain.markdown.ids import WORKSPACE, collision_key, new_id, path_of
from brain.markdown.model import ARCHIVED, Entry, Section, field_entry, is_stricter, sensitivity_of
from brain.markdown.operations import Create
from brain.markdown.parse import ARCHIVED_HINT, parse, read_archived
from brain.markdown.sections import RULE_KINDS, SectionKind
from brain.rules.rulebook import subheadings
from brain.store import files
from brain.store.commits import Claim
from brain.text import normalize as texts

_MAX_VALUE_CHARS = 1000
# A merge does not carry these over.
_OWN_FIELDS = ("name", "title", "sensitivity", "aliases", ARCHIVED)


def find_document(plan: Plan, name: str) -> OpenDocument | None:
    """Return the document that `name` means, among those on disk and those that the plan has made."""
    keys = ("id:" + collision_key(name), texts.name_key(name))
    made = [open for key in keys for open in plan.new_names.get(key, ()) if key in open.names()]
    if made and (made[0].id == name or len(set(made)) == 1):
        return made[0]
    listing = plan.view.names.find(name)
    open = plan.open(listing.id) if listing else None
    return open if open and open.id else None


def find_by_id(plan: Plan, doc: str) -> OpenDocument | None:
    """Return the document with exactly this id. Any writer can give another document that id as an alias."""
    made = (open for open in plan.new_names.get("id:" + collision_key(doc), ()) if open.id == doc)
    open = next(made, None) or (plan.open(doc) if plan.view.names.get(doc) else None)
    return open if open and open.id else None


def open_document(plan: Plan, name: str) -> OpenDocument:
    if open := find_document(plan, name):
        return open
    if name == WORKSPACE:
        raise BrainError("the workspace has no document of its own", "create it with `brain new workspace`")
    raise BrainError(f"{plan.view.names.resolve(name).id} was merged away earlier in this edit")


def create(plan: Plan, operation: Create, provenance: Provenance) -> Iterator[Effect]:
    doc = new_id(operation.id)
    config, names = plan.view.config, plan.view.names
    kind = config.type_of(doc, operation.type)
    name = texts.one_line(operation.name or "") or doc.rpartition("/")[2]
    existing = names.find(doc) if (plan.view.index.root / path_of(doc)).is_file() else None
    if existing and existing.id == doc and (not operation.name or existing.name == name):
        _refuse_another_parent(plan, doc, existing.parent, operation.parent)
        return
    refuse_collision(plan, doc)
    given = {
        "type": operation.type or (kind.name if kind else None),
        "name": name,
        "aliases": operation.aliases,
        "parent": operation.parent,
        "ref": operation.ref,
        "user": operation.user,
        "sensitivity": operation.sensitivity,
    }
    fields = [(field, values) for field, value in given.items() if (values := _values(plan, field, value, None))]
    lines = ["---", *(write_field(field, values) for field, values in fields), "---", f"# {name.replace('#', '')}"]
    lines += [line for section in (kind.sections if kind else ()) for line in ("", f"## {section}")]
    open = OpenDocument(Draft(parse(doc, "\n".join([*lines, ""]).encode())), None, doc)
    entry = replace(field_entry(doc, "name", (name,)), sensitivity=open.draft.document.sensitivity)
    open.field_claims = dict.fromkeys((field for field, _ in fields), claim_for(entry, provenance))
    yield Effect("create", open, None, entry)


def _refuse_another_parent(plan: Plan, doc: str, parent: str | None, wanted: str | None) -> None:
    if doc in plan.opened:
        parent = next(iter(plan.opened[doc].draft.values("parent")), None)
    if not wanted or wanted == (parent or WORKSPACE):
        return
    meant = open_document(plan, wanted)
    present = {listing.id for listing in plan.view.unfiltered.names.matching(parent or WORKSPACE)}
    if meant.doc not in present and meant.id != parent:
        hint = "to move it, set its `parent`; for a different document, choose another id"
        raise BrainError(f"{doc} exists already, and its parent is not {meant.id}", hint, kind="taken")


def refuse_collision(plan: Plan, doc: str) -> None:
    """Refuse a file or folder whose name differs from another only in case: macOS and Windows see one."""
    folder = plan.view.index.root
    files.inside(folder, path_of(doc))
    key = collision_key(doc)
    is_planned = any(o.id and collision_key(o.id) == key for o in plan.new_names.get("id:" + key, ()))
    if is_planned or plan.view.unfiltered.names.same_file(doc) or (folder / path_of(doc)).exists():
        hint = "add to that document, or choose another id"
        raise BrainError(f"the id {doc!r} is taken, in this or another case", hint, kind="taken")
    for part in doc.split("/")[:-1]:
        if not (folder / part).is_dir():
            siblings = os.listdir(folder) if folder.is_dir() else ()
            if other := next((name for name in siblings if collision_key(name) == collision_key(part)), None):
                hint = "spell it the same, or choose another"
                raise BrainError(f"the folder {part!r} would collide with {other!r}", hint)
        folder /= part
        if (folder / ".git").exists():
            raise BrainError(f"{part} is another git repository", "choose another folder", kind="storage")


def _values(plan: Plan, name: str, value: str | Sequence[str] | None, open: OpenDocument | None) -> tuple[str, ...]:
    values = tuple(filter(None, map(texts.one_line, [value] if isinstance(value, str) else value or ())))
    if sum(map(len, values)) > _MAX_VALUE_CHARS * (10 if name == "aliases" else 1):
        raise BrainError(f"the value of {name!r} is too long for a header", "put long text in an entry")
    if name == "sensitivity" and values and values[0] not in texts.SENSITIVITIES:
        raise BrainError(f"{values[0]!r} is not a sensitivity", f"use one of {', '.join(texts.SENSITIVITIES)}")
    if name == ARCHIVED and values:
        _check_archived(values[0], open)
    if name == "user" and not all(map(plan.view.sees_user, values)):
        raise BrainError("this view cannot write for another user")
    if name == "parent" and values:
        parent = open_document(plan, values[0])
        listing = plan.view.names.get(parent.doc)
        above = [d.id for d in plan.view.names.chain(listing)[0]] if listing else [parent.doc]
        if open and open.doc in above:
            raise BrainError(f"{parent.id} is inside {open.doc}, so it cannot be its parent")
        return (parent.id or parent.doc,)
    return values


def _check_archived(value: str, open: OpenDocument | None) -> None:
    if open and open.doc == WORKSPACE:
        raise BrainError("the workspace itself cannot be archived", "archive its owners, buildings or vendors")
    try:
        read_archived(value)
    except ValueError:
        raise BrainError(f"I can't read {value[:40]!r} as true, false or a day", ARCHIVED_HINT) from None


def _refuse_closed(plan: Plan, open: OpenDocument) -> None:
    """Refuse a document that the view knows only by some lines: a new header or a merge could open the rest."""
    document = open.draft.document
    if open.data is not None and not plan.view.allows(document.sensitivity, document.user):
        raise BrainError(f"this view sees only some lines of {open.doc}", "it can change those lines alone")


def set_field(
    plan: Plan, open: OpenDocument, name: str, value: str | Sequence[str] | None, provenance: Provenance
) -> Iterator[Effect]:
    old, field = Address.of(open), field_name(name)
    effects = list(_set(plan, open, field, value, provenance))
    yield from effects
    if effects and (field == "name" or (field == "title" and not open.draft.values("name"))):
        # Without a name, only the id is sure to lead to it.
        yield from follow(plan, open, old, Address(old.id, next(iter(effects[0].fields[0][1]), old.id)))


def _set(
    plan: Plan, open: OpenDocument, name: str, value: str | Sequence[str] | None, provenance: Provenance
) -> Iterator[Effect]:
    _refuse_closed(plan, open)
    document = open.draft.document
    if fault := next((p for p in document._header.problems if "sensitivity" not in p.message), None):
        raise BrainError(f"I can't change a broken header: {fault.message}", fault.hint, fault.path, fault.line)
    old, new = open.draft.values(name), _values(plan, name, value, open)
    if old != new:
        level = sensitivity_of(document, field_entry(open.doc, name, old))
        before, after = (replace(field_entry(open.doc, name, v), sensitivity=level) if v else None for v in (old, new))
        held = open.field_claims.get(name, plan.view.claim(before) if before else None)
        claim = claim_for(after, provenance, replaces=before) if after else None
        yield Effect("set", open, before, after, held=held, claim=claim, key=name, fields=((name, new),))


def rename(plan: Plan, open: OpenDocument, to: str, name: str | None, provenance: Provenance) -> Iterator[Effect]:
    old, was = open.id or open.doc, Address.of(open)
    if "/" not in to:
        name, to = name or to, "/".join([*old.split("/")[:-1], texts.slug(to)])
    to = new_id(to.removeprefix("./"))
    if old == WORKSPACE:
        raise BrainError("the workspace's own document keeps its id", "set its `name` field instead")
    former = [*open.draft.values("aliases"), *([open.draft.document.name] if name else [])]
    if to != old:
        former.append(old)
        refuse_collision(plan, to)
        yield Effect("rename", open, to=to, rivals=tuple(_all_entries(plan, open)))
    if name:
        yield from _set(plan, open, "name", name, provenance)
    yield from set_field(plan, open, "aliases", _distinct(former, name or open.draft.document.name), provenance)
    yield from follow(plan, open, was, Address(to, texts.one_line(name or "") or was.name))


def merge(plan: Plan, open: OpenDocument, into: OpenDocument, provenance: Provenance) -> Iterator[Effect]:
    """Yield a merge's effects. Apply each at once, since an entry may need the section that an earlier one made."""
    _refuse_closed(plan, open)
    old, new, was = open.draft.document, into.draft.document, Address.of(open)
    if open is into or old.id == WORKSPACE:
        raise BrainError(f"{old.id} cannot be merged into {new.id}")
    if old.user != new.user:
        raise BrainError(f"{old.id} and {new.id} belong to different users", "give them the same `user` first")
    for moving in open.draft.entries():
        is_rule = plan.view.config.kind(moving._headings) in RULE_KINDS
        if is_rule and (moving._columns or subheadings(plan.view.config, moving)):
            message = "a rule in a table or under a subheading would lose its meaning in a merge"
            raise BrainError(message, "move it by hand first, or write it as a line of its own", old.path, moving.line)
    yield Effect("merge", open, to=into.id, rivals=tuple(_all_entries(plan, open)))
    # The names, headings and fields of a closed document are closed too.
    is_closed = is_stricter(old.sensitivity, new.sensitivity)
    for slot in open.draft.slots:
        if entry := slot.after:
            title = "" if len(entry._headings) == 1 and slot.section.level == 1 else entry.section
            is_telling = is_closed and old.sensitivity == "sensitive" and not _is_usual(plan.view.config, title)
            if title and (is_telling or "sensitive" in slot.section.tags):
                title = texts.with_tag(title, "sensitive")
            text = as_closed_in(entry, new)
            text = texts.with_tag(text, "pinned") if entry.pinned else text
            yield from _move(plan, into, into.draft.section(title), text, plan.claim(slot))
    if not is_closed:
        spare_ref = [old.ref] if old.ref and new.ref else []
        names = [*into.draft.values("aliases"), old.name, *old.aliases, old.id, *spare_ref]
        yield from set_field(plan, into, "aliases", _distinct(names, new.name), provenance)
    is_into_parent = new.id == WORKSPACE or any(d.id == new.id for d in plan.view.names.matching(old.parent or ""))
    for name, field in old._header.fields.items():
        if name in _OWN_FIELDS or (name == "parent" and is_into_parent) or into.draft.values(name):
            continue
        if name in ("type", "user") or not (is_closed or field.is_tagged):
            yield from set_field(plan, into, name, field.values, provenance)
        elif field.values:
            line = field_entry(old.id, name, field.values)
            text = texts.with_tag(line.text, sensitivity_of(old, line))
            yield from _move(plan, into, into.draft.section(""), text, plan.view.claim(line))
    yield from follow(plan, open, was, Address.of(into), into)


def _is_usual(config: Config, title: str) -> bool:
    """Tell whether any document might have this heading, which a tag would close to all that is added later."""
    usual = ("Notes", *(section for kind in config.types for section in kind.sections))
    return texts.heading_key(title) in map(texts.heading_key, usual) or config.kind((title,)) != SectionKind.NOTES


def _move(plan: Plan, into: OpenDocument, section: Section, text: str, held: Claim | None) -> Iterator[Effect]:
    """Move a line, unless it stands there already. Then a person's makes that one theirs."""
    twins = [s for s in into.draft.saying(text) if s.section == section and s.after and s.after.text == text]
    if twins and held is None and all(map(plan.claim, twins)):
        yield Effect("confirm", into, twins[0].after, twins[0].after, twins[0], plan.claim(twins[0]))
    elif not twins:
        claim = held and replace(held, print=texts.text_print(text))
        yield Effect("move", into, None, into.draft.entry(section, text), Slot(section, None, None), claim=claim)


def _all_entries(plan: Plan, open: OpenDocument) -> Iterator[tuple[Entry, Claim | None]]:
    return ((slot.after, plan.claim(slot)) for slot in open.draft.slots if slot.after)


def _distinct(names: list[str], besides: str) -> list[str]:
    keyed = {texts.name_key(name): name for name in reversed(names)}
    return [name for key, name in reversed(keyed.items()) if key != texts.name_key(besides)]
