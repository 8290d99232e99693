"""The shapes that a rule may have. `phrases` says what each character stands for."""

import re
from collections.abc import Sequence
from decimal import Decimal

from brain.markdown.sections import SectionKind
from brain.rules.grammar.model import Rule, Verb
from brain.rules.grammar.tokens import Token
from brain.rules.grammar.words import MEANS
from brain.text.topics import DEFAULT, EMERGENCY

_TOPICS = r"(?:T(?:[,&]+T)*|\*)"
_WHEN = r"(?:\(CO?\)|,?D?CO?)"
_HEAD = rf"(?:C:?{_TOPICS}|{_TOPICS}{_WHEN}?|C)"
# "A, B if busy, C" reads two ways, and each such pair doubles the work on a line that fails; hence the bound.
_BACKUPS = r"(?:[,.:]?(?:[HB]|K,?)[:Uu]*V|\([HB][:Uu]*V\)|[,.:>]V(?:[BK]|\([BK]\))?|,?HV[BK]){0,19}"
_RANKED = rf"(?:F:?)?V(?:F|\(F\))?{_BACKUPS}"
_VENDORS = r"V(?:[,&]+V)*"
_JOINED = r"V(?:(?:,V)*,?&V)*"
_LEAD = rf"(?:D?{_HEAD}[:,]?)?"
# Compiled at first use, which a hook or a command often never makes.
_ROUTING: list[tuple[str, Verb]] = [
    (rf"{_LEAD}[Nn]:?{_VENDORS}|{_LEAD}{_VENDORS}(?:[:,]?[Nb]|\([Nb]\))", "ban"),
    # Here a comma may start a new thought: "not A, B" and "never A, B for roofs" both send B.
    (rf"{_LEAD}m{_JOINED}|[Nnm]{_JOINED}(?:D{_HEAD}|{_WHEN})", "ban"),
    (rf"{_VENDORS}:?[Nb]D{_HEAD}", "ban"),
    (rf"{_LEAD}Z|ZD{_HEAD}", "nobody"),
    (rf"{_LEAD}[Uu]?O[Uu]?V(?:,HV)*|{_LEAD}[Uu]?V(?:O|\(O\))|(?:[Uu]O|O[Uu]?)VD{_HEAD}", "only"),
    (rf"{_LEAD}[Uu]?{_RANKED}|{_HEAD}:,?HV|[Uu]?VF?D{_HEAD}{_BACKUPS}|V:{_HEAD}|V\({_TOPICS}\)", "send"),
    (rf"(?:D?{_TOPICS}[:,]?)?[Uu]?V:?{_WHEN}", "send"),
]
# Safe only as one clause among several alike: alone, `Acme Roofing` may be just a name.
_TERSE = re.compile(r"VT")

_SUBJECT = r"(?:\*?T(?:[,&|]+T)*\*?|\*|E\*?)"
_ASK = r"(?:Y?(?:R[PK]|PR?|R?QW?|RW[PK])Y?)"
_GO = r"(?:[XN](?:R[PK]|[PK]R|P|R?QW?)|PXR|[GK])"
_OVER = r"(?:[>≥]\$|\$\+|\$[|&]>)"
_UNDER = r"(?:[<≤]\$|\$-)"
_S = r"[:,]?"
_APPROVAL: list[tuple[str, str]] = [
    (rf"(?:{_SUBJECT}{_S})?(?:{_ASK}{_S}\*?{_OVER}|\*?{_OVER}(?:{_S}{_ASK})?)|{_ASK}{_SUBJECT}{_OVER}", "limit"),
    (rf"(?:{_SUBJECT}{_S})?(?:{_GO}{_S}\*?{_UNDER}|\*?{_UNDER}{_S}{_GO})|{_GO}{_SUBJECT}{_UNDER}", "limit"),
    (rf"(?:{_SUBJECT}{_S})?L{_S}\$|\$L", "limit"),
    (rf"(?:{_SUBJECT}{_S})?(?:{_ASK}|Y)|{_ASK}{_S}{_SUBJECT}", "always"),
    (rf"(?:{_SUBJECT}{_S})?(?:(?!K){_GO}|N)|(?![GK]){_GO}{_S}{_SUBJECT}", "never"),
]
_UNLESS = re.compile(rf"(?:\*{_S})?(?![GK]){_GO},?x(?:T[,|]+)*{_OVER}(?:[,|]+T)*")
_BUT_EMERGENCIES = re.compile(r"(.*?)[,(]?xE\)?")
# Bounds the work of the patterns above; no rule comes near it.
MAX_TOKENS = 120


def shape(tokens: Sequence[Token]) -> str:
    return "".join(token.symbol for token in tokens)


def significant(tokens: Sequence[Token]) -> list[Token]:
    """Without the words that add nothing, a phone number, or a closing full stop."""
    kept = [token for token in tokens if token.symbol not in "_#"]
    while kept and (kept[-1].symbol in ".,:" or shape(kept[-2:]) == "()"):
        del kept[-2 if kept[-1].symbol == ")" else -1 :]
    return kept


def values(tokens: Sequence[Token], symbol: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(token.value for token in tokens if token.symbol == symbol))


def parse(tokens: Sequence[Token], kind: SectionKind) -> list[Rule]:
    """The rules that these words make, or none. A rule that names no topic has none yet."""
    rules = _clauses(significant(tokens), kind)
    is_about_means = any(token.value in MEANS for token in tokens) and all(rule.verb == "never" for rule in rules)
    return [] if is_about_means else rules


def _clauses(tokens: Sequence[Token], kind: SectionKind) -> list[Rule]:
    if not tokens or len(tokens) > MAX_TOKENS:
        return []
    clause = _routing if kind == SectionKind.ROUTING else _approval
    if rules := clause(tokens):
        return rules
    # Several rules on a line must each name their topic, or it is unclear how far each one reaches.
    for separators in (".", ".,"):
        clauses = _split(tokens, separators)
        parsed = [clause(part) or _terse(part, kind) for part in clauses]
        if len(clauses) > 1 and all(rules and all(rule.topics for rule in rules) for rules in parsed):
            return [rule for rules in parsed for rule in rules]
    return []


def _split(tokens: Sequence[Token], separators: str) -> list[list[Token]]:
    clauses: list[list[Token]] = [[]]
    for token in tokens:
        if token.symbol in separators:
            clauses.append([])
        else:
            clauses[-1].append(token)
    return [clause for clause in clauses if clause]


def _topics(tokens: Sequence[Token]) -> tuple[str, ...]:
    return values(tokens, "T") or ((EMERGENCY,) if "E" in shape(tokens) else (DEFAULT,) if "*" in shape(tokens) else ())


def _terse(tokens: Sequence[Token], kind: SectionKind) -> list[Rule]:
    is_terse = kind == SectionKind.ROUTING and _TERSE.fullmatch(shape(tokens))
    return [Rule("send", _topics(tokens), values(tokens, "V"))] if is_terse else []


def _routing(tokens: Sequence[Token]) -> list[Rule]:
    symbols = shape(tokens)
    verb = next((verb for pattern, verb in _ROUTING if re.fullmatch(pattern, symbols)), None)
    conditions = values(tokens, "C")
    topics = _topics(tokens)
    if verb is None or len(conditions) > 1:
        return []
    return [Rule(verb, topics, values(tokens, "V"), condition=conditions[0] if conditions else None)]


def _approval(tokens: Sequence[Token]) -> list[Rule]:
    symbols, topics = shape(tokens), _topics(tokens)
    if _UNLESS.fullmatch(symbols):
        named = values(tokens, "T")
        return [_limit(tokens, (DEFAULT,)), *([Rule("always", named)] if named else [])]
    if (found := _BUT_EMERGENCIES.fullmatch(symbols)) and (rules := _approval(tokens[: found.end(1)])):
        is_general = len(rules) == 1 and rules[0].verb != "never" and rules[0].topics in ((), (DEFAULT,))
        return [*rules, Rule("never", (EMERGENCY,))] if is_general else []
    if re.fullmatch(rf"(?:{_SUBJECT}{_S})?\$", symbols) and not Decimal(values(tokens, "$")[0]):
        return [Rule("always", topics)]
    verb = next((verb for pattern, verb in _APPROVAL if re.fullmatch(pattern, symbols)), None)
    if verb == "limit":
        return [_limit(tokens, topics)]
    return [Rule("always" if verb == "always" else "never", topics)] if verb else []


def _limit(tokens: Sequence[Token], topics: tuple[str, ...]) -> Rule:
    """Under $500 is free, so $500 itself is not; up to $500 is free, and so is $500."""
    amount = Decimal(values(tokens, "$")[0])
    if not amount:
        return Rule("always", topics)
    return Rule("from" if re.search(r"[≥+<]|\$[|&]>", shape(tokens)) else "over", topics, limit=amount)
