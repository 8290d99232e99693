"""Find the rules that a rule in a nearer document overrides."""

from collections.abc import Iterable

from brain.index.view import View
from brain.markdown.model import Entry
from brain.markdown.sections import RULE_KINDS, SectionKind
from brain.recall.items import Candidate
from brain.recall.scope import Scope
from brain.rules.grammar.model import Rule
from brain.rules.rulebook import Rulebook, freedom
from brain.text.normalize import one_line
from brain.text.topics import EMERGENCY

_OVERRIDDEN = "overridden"


def overridden(view: View, book: Rulebook, scope: Scope, lines: Iterable[Candidate]) -> dict[str, list[str]]:
    """Map a line's id to a note for each document below it that overrides its rules. Only `lines` count."""
    ruled: dict[str, dict[str, list[Rule]]] = {}
    for line in lines:
        if line.doc in scope.documents and isinstance(entry := line.source, Entry) and _is_rule(view, entry):
            rules = [rule for rule in book.read(entry).rules if rule.in_force(view.today)]
            ruled.setdefault(entry.doc, {})[entry.id] = rules
    found: dict[str, list[str]] = {}
    for doc in sorted(ruled) if len(ruled) > 1 else ():
        near = [rule for rules in ruled[doc].values() for rule in rules]
        for above in view.names.chain(scope.documents[doc])[0][1:]:
            for id, rules in ruled.get(above.id, {}).items():
                if note := _note(book, rules, near):
                    found.setdefault(id, []).append(f"{note} in {doc}")
    return found


def _note(book: Rulebook, rules: list[Rule], near: list[Rule]) -> str:
    """Say what becomes of a line's rules. Where that differs between its topics, name those that are overridden."""
    fates = [(topic, _fate(book, rule, _reaching(book, rule, topic, near))) for rule in rules for topic in rule.topics]
    if len({fate for _, fate in fates}) == 1:
        return fates[0][1]
    standing = {topic for topic, fate in fates if fate != _OVERRIDDEN}
    lost = dict.fromkeys(topic for topic, _ in fates if topic not in standing)
    return f"{_OVERRIDDEN} for {', '.join(lost)}" if lost else ""


def _fate(book: Rulebook, far: Rule, near: list[Rule]) -> str:
    """A ban holds however far away it is, and a backup takes nobody's place."""
    if far.verb == "ban":
        return ""
    bans = {key for ban in near if ban.verb == "ban" for name in ban.vendors for key in book.vendors.keys(name)}
    banned = [name for name in far.vendors if not bans.isdisjoint(book.vendors.keys(name))]
    winners = [rule.verb for rule in near if rule.verb != "ban" and not rule.is_backup and not far.is_backup]
    # A vendor from further up is still next in line, unless the nearer rule ends the list.
    if set(winners) - {"send"} or (banned and len(banned) == len(far.vendors)):
        return _OVERRIDDEN
    return f"{', '.join(map(one_line, banned))} is banned" if banned else "a fallback" if winners else ""


def _reaching(book: Rulebook, far: Rule, topic: str, near: list[Rule]) -> list[Rule]:
    """List the nearer rules that bear on a topic of a far one. Of two limits, a broader one wins only if stricter."""
    broader = () if topic == EMERGENCY else book.lineage(topic)[1:]
    return [
        rule
        for rule in near
        if rule.kind == far.kind and rule.condition in (far.condition, None)
        if topic in rule.topics
        or (
            not set(broader).isdisjoint(rule.topics)
            and (far.kind == SectionKind.ROUTING or freedom(rule) < freedom(far))
        )
    ]


def _is_rule(view: View, entry: Entry) -> bool:
    return view.config.kind(entry._headings) in RULE_KINDS
