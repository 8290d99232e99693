"""Makes rules from the tokens of a line, by the production that they match."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import groupby

from brain.markdown.sections import SectionKind
from brain.rules.grammar.model import Rule, Verb
from brain.rules.grammar.productions import matches
from brain.rules.grammar.tokens import Token, has, significant, values
from brain.rules.grammar.words import MEANS, Symbol
from brain.text.topics import DEFAULT, EMERGENCY

# Each is also a production. The first that matches wins.
_ROUTING_VERBS: tuple[Verb, ...] = ("ban", "nobody", "only", "send")
_APPROVAL_VERBS: tuple[Verb, ...] = ("always", "never")
# No real rule comes near these.
MAX_TOKENS = 120
_MAX_RANKED = 20


def parse(tokens: Sequence[Token], kind: SectionKind) -> list[Rule]:
    """Return the rules that the tokens make, if any. The caller fills in the topics of a rule that names none."""
    rules = _clauses(_with_if_busy(significant(tokens)), kind)
    # "Don't text" and "don't ask me" may only say how to ask, or whom.
    is_about_means = any(token.value in MEANS or token.symbol is Symbol.ME for token in tokens)
    return [] if is_about_means and all(rule.verb == "never" for rule in rules) else rules


def _with_if_busy(tokens: Sequence[Token]) -> list[Token]:
    """Make one token of `if Marlow is busy`, provided that the line has ranked Marlow already."""
    kept: list[Token] = []
    for token in tokens:
        kept.append(token)
        is_clause = token.symbol is Symbol.BUSY and matches("IF VENDOR BUSY", kept[-3:])
        if is_clause and kept[-2].value in values(kept[:-3], Symbol.VENDOR):
            kept[-3:] = [Token(Symbol.IF_BUSY, "if busy", kept[-3].start, token.end)]
    return kept


def _clauses(tokens: Sequence[Token], kind: SectionKind) -> list[Rule]:
    if not tokens or len(tokens) > MAX_TOKENS:
        return []
    clause = _routing if kind == SectionKind.ROUTING else _approval
    if rules := clause(tokens):
        return rules
    # Several rules on a line must each name their topic, or it is unclear how far each one reaches.
    for clauses in (_split(tokens, Symbol.STOP), _split(tokens, Symbol.STOP, Symbol.COMMA)):
        parsed = [clause(part) or _terse(part, kind) for part in clauses]
        if len(clauses) > 1 and all(rules and all(rule.topics for rule in rules) for rules in parsed):
            return _merged([rule for rules in parsed for rule in rules])
    if kind == SectionKind.APPROVAL:
        return _both_sides(tokens)
    # A ban may reach across "and", so only lines that send are split there.
    parsed = [_routing(part) for part in _split(tokens, Symbol.STOP, Symbol.COMMA, Symbol.AND)]
    is_plain = all(rules and rules[0].topics and rules[0].verb == "send" for rules in parsed)
    return _merged([rules[0] for rules in parsed]) if is_plain else []


def _merged(rules: list[Rule]) -> list[Rule]:
    """Make one rule of a first choice and a backup for the same work."""
    if len(rules) == 2:
        first, backup = sorted(rules, key=lambda rule: rule.is_backup)
        if backup.is_backup and first == replace(backup, vendors=first.vendors, is_backup=False):
            return [replace(first, vendors=tuple(dict.fromkeys(first.vendors + backup.vendors)))]
    return rules


def _split(tokens: Sequence[Token], *separators: Symbol) -> list[list[Token]]:
    return [list(run) for is_gap, run in groupby(tokens, lambda token: token.symbol in separators) if not is_gap]


def _topics(tokens: Sequence[Token]) -> tuple[str, ...]:
    general = (EMERGENCY,) if has(tokens, Symbol.EMERGENCY) else (DEFAULT,) if has(tokens, Symbol.EVERYTHING) else ()
    return values(tokens, Symbol.TOPIC) or general


def _terse(tokens: Sequence[Token], kind: SectionKind) -> list[Rule]:
    is_terse = kind == SectionKind.ROUTING and matches("terse_send", tokens)
    return [Rule("send", _topics(tokens), values(tokens, Symbol.VENDOR))] if is_terse else []


def _routing(tokens: Sequence[Token]) -> list[Rule]:
    verb = next((verb for verb in _ROUTING_VERBS if matches(verb, tokens)), None)
    is_backup = verb is None and matches("backs_up", tokens)
    verb = "send" if is_backup else verb
    conditions = values(tokens, Symbol.CONDITION)
    is_too_long = verb == "send" and sum(token.symbol is Symbol.VENDOR for token in tokens) > _MAX_RANKED
    lacks_first = matches("ANY* two_spares ANY*", tokens) and not matches("ANY* WITH two_spares", tokens)
    if verb is None or len(conditions) > 1 or is_too_long or lacks_first:
        return []
    vendors, condition = values(tokens, Symbol.VENDOR), next(iter(conditions), None)
    return [Rule(verb, _topics(tokens), vendors, condition=condition, is_backup=is_backup)]


def _approval(tokens: Sequence[Token]) -> list[Rule]:
    topics = _topics(tokens)
    if matches("unless", tokens):
        named = values(tokens, Symbol.TOPIC)
        return [_limit(tokens, (DEFAULT,)), *([Rule("always", named)] if named else [])]
    if matches("ANY+ exemption", tokens):
        head = next(tokens[:n] for n in range(len(tokens)) if matches("exemption", tokens[n:]))
        # "Up to $600 without asking, except emergencies" does not say that emergencies are free.
        rules = [] if matches("allowance", head) and not matches("limit", head) else _approval(head)
        is_general = len(rules) == 1 and rules[0].verb != "never" and rules[0].topics in ((), (DEFAULT,))
        return [*rules, Rule("never", (EMERGENCY,))] if is_general else []
    if _has_two_subjects(tokens):
        return []
    is_zero = matches("amount", tokens) and not Decimal(values(tokens, Symbol.AMOUNT)[0])
    if is_zero or matches("limit", tokens) or matches("allowance", tokens):
        return [_limit(tokens, topics)]
    return next(([Rule(verb, topics)] for verb in _APPROVAL_VERBS if matches(verb, tokens)), [])


def _has_two_subjects(tokens: Sequence[Token]) -> bool:
    """Whether work is named in two places, as in `emergency: up to $900 on roofs`, so that one may narrow the other."""
    places = [n for n, token in enumerate(tokens) if token.symbol in (Symbol.TOPIC, Symbol.EMERGENCY)]
    return len(places) > 1 and not matches("any_topic", tokens[places[0] : places[-1] + 1])


def _both_sides(tokens: Sequence[Token]) -> list[Rule]:
    """Read a limit that is said twice. After a topic, "otherwise" may mean the other topics."""
    amounts = set(map(Decimal, values(tokens, Symbol.AMOUNT)))
    is_unclear = has(tokens, Symbol.TOPIC, Symbol.EMERGENCY) and "otherwise" in values(tokens, Symbol.BEYOND)
    if len(amounts) != 1 or is_unclear or _has_two_subjects(tokens) or not matches("both_sides", tokens):
        return []
    return [_limit(tokens, _topics(tokens))]


def _limit(tokens: Sequence[Token], topics: tuple[str, ...]) -> Rule:
    if not (amount := Decimal(values(tokens, Symbol.AMOUNT)[0])):
        return Rule("always", topics)
    return Rule("from" if matches("ANY* inclusive ANY*", tokens) else "over", topics, limit=amount)
