"""Find the lines that a new rule repeats or replaces. Rules have a key of their own, which no writer declares."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import product

from brain.editing.plan import Effect, Plan
from brain.editing.provenance import Provenance
from brain.errors import BrainError
from brain.markdown.draft import Draft, Slot
from brain.markdown.entry_lookup import Keys, Placed
from brain.markdown.ids import WORKSPACE
from brain.markdown.model import Entry, Section
from brain.markdown.sections import RULE_KINDS, SectionKind
from brain.rules.grammar import rewrites
from brain.rules.grammar.model import Rule
from brain.rules.rulebook import Rulebook
from brain.text import normalize as texts

_NAME = r"\[\[[^\[\]]+\]\]"
_CANONICAL = re.compile(
    rf"(?:[a-z0-9 ,()-]+: )?(?:(?:only |never |backup )?{_NAME}(?:, (?:then )?{_NAME})*|nobody|\$0"
    r"|(?:always|never)(?: ask)?|over \$[\d,.]+|\$[\d,.]+ or more)"
    r"(?: \((?:from|until) [\d-]{10}\))*(?: -- .*)?(?: #\w+)*"
)
_FORMS = {
    SectionKind.ROUTING: "`TOPIC: [[Vendor]]`, `TOPIC: [[First]], then [[Second]]` or `never [[Vendor]]`",
    SectionKind.APPROVAL: "`TOPIC: over $500`, `TOPIC: always ask` or `TOPIC: never ask`",
}


@dataclass
class Rivals:
    """`duplicates` say it already; `displaced` say only what it replaces; `trimmed` keep their other topics."""

    duplicates: list[Slot] = field(default_factory=list)
    displaced: list[Slot] = field(default_factory=list)
    trimmed: list[tuple[Slot, str]] = field(default_factory=list)
    tangled: list[Slot] = field(default_factory=list)

    @property
    def overruled(self) -> list[Slot]:
        return [*self.displaced, *(slot for slot, _ in self.trimmed), *self.tangled]


def rules_of(book: Rulebook, entry: Entry | None) -> tuple[Rule, ...]:
    return book.read(entry).rules if entry and book.config.kind(entry._headings) in RULE_KINDS else ()


def unreadable(plan: Plan, effect: Effect, provenance: Provenance) -> BrainError | None:
    """Describe a rule that a machine worded and the grammar cannot read, which would leave lookups in doubt."""
    entry, config, document = effect.after, plan.view.config, effect.open.draft.document
    if entry is None or effect.action not in ("add", "replace") or provenance.is_copy(entry.text):
        return None
    kind = config.kind(entry._headings)
    if kind not in RULE_KINDS or (effect.before and texts.gist(effect.before.text) == texts.gist(entry.text)):
        return None
    # A file tool's own notes may have a heading called Vendors, which no lookup reads.
    is_place = document.id == WORKSPACE or config.is_place(document.id, document.type, document.parent)
    flaw = plan.book.read(entry).flaw if is_place or effect.open.written is None else None
    if not flaw or not plan.book.read(replace(entry, text=_with_new_names_linked(plan, entry.text))).flaw:
        return None
    topics = ", ".join(dict.fromkeys(("default", *sorted(config.topics.parents))))
    hint = (
        f"write it like {_FORMS[kind]}, and then any `(until 2027-08-31)` and `-- reason`."
        f" What is no rule goes in another section. The topics are {topics}"
    )
    return BrainError(f"this line under {entry.section} is not understood as a rule: {flaw}", hint)


def _with_new_names_linked(plan: Plan, text: str) -> str:
    """Bracket the names that the plan gives out, which the grammar will know once it is committed."""
    for name in (name for open in plan.opened.values() if open.data is None for name in open.draft.values("name")):
        if name.lower() in text.lower():
            text = re.sub(rf"(?<![\w\[]){re.escape(name)}(?![\w\]])", r"[[\g<0>]]", text, flags=re.IGNORECASE)
    return text


def topics_named(book: Rulebook, text: str, kind: SectionKind) -> frozenset[str]:
    """List the topics that a text which is no rule seems to be about."""
    reader = book.reader(kind)
    return rewrites.described(reader.read(text), reader, text, ()).topics


def tagged_like(line: str, text: str) -> str:
    for tag in sorted(texts.tags(text) & {"pinned", "sensitive", "private", "public"}):
        line = texts.with_tag(line, tag)
    return line


def canonical(rules: tuple[Rule, ...], text: str) -> str:
    """Write a rule in its canonical form, the only one that machines write."""
    # `backup plumber: [[A]]` has the canonical shape, but its label is no topic.
    is_kept = len(rules) != 1 or (_CANONICAL.fullmatch(text) and rules[0].is_backup == (": backup [[" in text))
    return text if is_kept else tagged_like(str(rules[0]), text)


def rule_section(book: Rulebook, draft: Draft, text: str) -> Section | None:
    """Return the section for a text that is wholly a rule with its topic in front, or a ban."""
    for kind in RULE_KINDS if ":" in text or "[[" in text else ():
        title = book.config.section_for(kind, (section.title for section in draft.document._sections))
        if title and book.reader(kind).read(text).rules:
            return draft.section(title)
    return None


def _rival_keys(book: Rulebook, rule: Rule) -> list[Hashable]:
    """List the keys by which rules meet. Bans add up, so they meet only those of the same vendor."""
    banned = [book.vendor(name)._key for name in rule.vendors] if rule.verb == "ban" else []
    return list(product(rule.slots, banned or [""]))


def _keys(placed: Placed, book: Rulebook) -> Iterator[Hashable]:
    for rule in rules_of(book, placed.entry):
        yield from (*_rival_keys(book, rule), *rule.topics)


def rivals_of(book: Rulebook, draft: Draft, rule: Rule) -> Rivals:
    found = Rivals()
    covered: set[tuple[object, ...]] = set()
    for slot in draft.find(Keys(_keys, book), _rival_keys(book, rule)):
        old = rules_of(book, slot.after)
        sharing = [other for other in old if not rule.slots.isdisjoint(other.slots)]
        if restated := [other for other in sharing if _restates(book, rule, other)]:
            found.duplicates.append(slot)
            covered.update(key for other in restated for key in other.slots)
        elif sharing and rule.verb != "ban" and slot.after:
            if all(other.slots <= rule.slots for other in old):
                found.displaced.append(slot)
            elif len(old) == 1 and slot.after._form == "item":
                rest = replace(old[0], topics=tuple(topic for topic in old[0].topics if topic not in rule.topics))
                found.trimmed.append((slot, tagged_like(str(rest), slot.after.text)))
            else:
                found.tangled.append(slot)
    if not rule.slots <= covered:
        found.duplicates.clear()
    return found


def lain_over(book: Rulebook, draft: Draft, rule: Rule) -> list[Slot]:
    """List the rules for the same work that a dated rule would put out of force for a while."""

    def is_covered(old: Rule) -> bool:
        is_alike = (old.kind, old.condition, old.is_backup) == (rule.kind, rule.condition, rule.is_backup)
        is_same_work = is_alike and set(old.topics) & set(rule.topics)
        overlaps = max(old.start or date.min, rule.start or date.min) <= min(old.end or date.max, rule.end or date.max)
        return bool(is_same_work) and overlaps and "ban" not in (old.verb, rule.verb) and not _restates(book, rule, old)

    same_topics = draft.find(Keys(_keys, book), rule.topics) if rule.start or rule.end else []
    return [slot for slot in same_topics if any(map(is_covered, rules_of(book, slot.after)))]


def _restates(book: Rulebook, new: Rule, old: Rule) -> bool:
    """Tell whether a rule adds nothing. Naming the first choice again keeps the backup; and bans add up."""
    mine, theirs = ([book.vendor(name)._key for name in rule.vendors] for rule in (new, old))
    if new.verb == "ban":
        return set(mine) <= set(theirs)
    if new.verb == "send":
        return old.verb in ("send", "only") and theirs[: len(mine)] == mine
    return (new.verb, mine, new.limit) == (old.verb, theirs, old.limit)


def brings_back(book: Rulebook, removed: Sequence[Rule], new: Rule) -> bool:
    """Tell whether the rule says what one of a removed line's rules said."""
    return any(set(old.topics) & set(new.topics) and _alike(book, new, old) for old in removed)


def _alike(book: Rulebook, new: Rule, old: Rule) -> bool:
    if (new.verb == "ban") != (old.verb == "ban"):
        return False
    first_choice = replace(new, verb="send", vendors=new.vendors[:1])
    return _restates(book, new, old) or (new.verb in ("send", "only") and _restates(book, first_choice, old))
