"""Turn a rule that a person has put together, rather than typed, into the edit that writes it."""

from dataclasses import replace

from brain.editing.entries import find_entry
from brain.editing.plan import OpenDocument, Plan
from brain.editing.rules import rivals_of, rules_of, tagged_like
from brain.errors import BrainError
from brain.index.view import View
from brain.markdown.model import Entry
from brain.markdown.operations import Add, Operation, Remove, Replace
from brain.markdown.sections import SectionKind
from brain.rules.grammar.model import Rule
from brain.rules.rulebook import subheadings
from brain.text.normalize import with_tag


def set_rule(view: View, doc: str, rule: Rule) -> list[Operation]:
    """Make the rule stand in a document exactly as given. `Add` alone would keep a backup that it leaves out."""
    plan = Plan(view)
    open = plan.open(doc)
    if not plan.book.vendors.is_place(doc):
        raise BrainError(f"no job is at {open.draft.document.name}, so a rule there would decide nothing")
    for slot in rivals_of(plan.book, open.draft, rule).duplicates if rule.verb != "ban" else ():
        for part, old in enumerate(rules_of(plan.book, slot.after)):
            if slot.after and old.slots == rule.slots and old.is_listed == rule.is_listed:
                return change_rule(view, slot.after.id, part, replace(rule, reason=rule.reason or old.reason))
    return [Add(doc, _section(plan, open, rule.kind), str(rule))]


def change_rule(view: View, id: str, part: int, rule: Rule | None) -> list[Operation]:
    """Put a rule, or nothing, in the place of one of an entry's rules. Its other rules and its tags stay."""
    plan = Plan(view)
    open, slot = find_entry(plan, id)
    assert slot.after is not None
    entry, old = slot.after, rules_of(plan.book, slot.after)
    if rule and old[part : part + 1] == (rule,):
        return []
    # A table's columns, or a heading such as `Backups`, would change what a canonical line means.
    is_plain = entry._form == "item" and not subheadings(view.config, entry)
    if rule and is_plain and [other.slots for other in old] == [rule.slots]:
        return [Replace(id, _tagged(rule, entry))]
    rules = filter(None, (*old[:part], *old[part + 1 :], rule))
    return [Remove(id), *(Add(entry.doc, _section(plan, open, r.kind), _tagged(r, entry)) for r in rules)]


def _section(plan: Plan, open: OpenDocument, kind: SectionKind) -> str:
    title = plan.view.config.section_for(kind, (section.title for section in open.draft.document._sections))
    if title is None:
        raise BrainError("this memory is not set up to keep rules of that kind")
    return title


def _tagged(rule: Rule, like: Entry) -> str:
    """Keep a rule as closed and as pinned as it was, even if that came from its heading."""
    text = tagged_like(str(rule), like.text)
    text = with_tag(text, "sensitive") if like.sensitivity == "sensitive" else text
    return with_tag(text, "pinned") if like.pinned else text
