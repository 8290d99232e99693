"""Find the rules that a rule in a nearer document overrides."""

from collections.abc import Iterable

from brain.index.view import View
from brain.markdown.model import Entry
from brain.markdown.sections import RULE_KINDS
from brain.recall.items import Candidate
from brain.recall.scope import Scope
from brain.rules.grammar.model import Rule
from brain.rules.rulebook import Rulebook


def overridden(view: View, book: Rulebook, scope: Scope, lines: Iterable[Candidate]) -> dict[str, list[str]]:
    """Map a line's id to a note for each document below it that overrides all its rules. Only `lines` count."""
    ruled: dict[str, dict[str, list[Rule]]] = {}
    for line in lines:
        if line.doc in scope.documents and isinstance(entry := line.source, Entry) and _is_rule(view, entry):
            rules = [rule for rule in book.read(entry).rules if rule.in_force(view.today)]
            ruled.setdefault(entry.doc, {})[entry.id] = rules
    found: dict[str, list[str]] = {}
    for doc in sorted(ruled) if len(ruled) > 1 else ():
        held = {slot: rule for rules in ruled[doc].values() for rule in rules for slot in _slots(rule)}
        for above in view.names.chain(scope.documents[doc])[0][1:]:
            for id, rules in ruled.get(above.id, {}).items():
                slots = [slot for rule in rules for slot in _slots(rule)]
                if slots and all(map(_slots, rules)) and all(slot in held for slot in slots):
                    # A vendor from further up is still next in line, unless the nearer rule ends the list.
                    is_next = any(held[slot].verb == "send" for slot in slots)
                    found.setdefault(id, []).append(f"{'a fallback' if is_next else 'overridden'} in {doc}")
    return found


def _is_rule(view: View, entry: Entry) -> bool:
    return view.config.kind(entry._headings) in RULE_KINDS


def _slots(rule: Rule) -> list[tuple[object, ...]]:
    """List what a rule competes for. A ban holds however far away it is, and a backup takes nobody's place."""
    competes = rule.verb != "ban" and not rule.is_backup
    return [(rule.kind, topic, rule.condition) for topic in rule.topics if competes]
