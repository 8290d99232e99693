"""The forms that a rule may take, and the rules that each makes. `notation.py` says how to read them.

To add a synonym, put it in `words.py`. To add a word order, add an alternative with an example after its `#`: the
tests check that the example matches, and that no earlier rule takes it for something else.
"""

from collections.abc import Sequence
from decimal import Decimal
from itertools import groupby

from brain.markdown.sections import SectionKind
from brain.rules.grammar.model import Rule, Verb
from brain.rules.grammar.notation import Grammar
from brain.rules.grammar.tokens import Token, has, significant, values
from brain.rules.grammar.words import MEANS, Symbol
from brain.text.topics import DEFAULT, EMERGENCY

PRODUCTIONS = """
# The work that a routing rule is for.
pause      = COLON | COMMA                                                      # :
topic_list = TOPIC ((COMMA | AND)+ TOPIC)*                                      # locks, paint and pest
topics     = topic_list | EVERYTHING                                            # everything else
when       = OPEN CONDITION ONLY? CLOSE                                         # (after hours only)
           | COMMA? FOR? CONDITION ONLY?                                        # for after hours
work       = topics when?                                                       # plumbing (after hours)
           | CONDITION (COLON? topics)?                                         # after hours: plumbing
lead       = FOR? work pause?                                                   # for plumbing,

# Its vendors.
vendors    = VENDOR ((COMMA | AND)+ VENDOR)*                                    # [[A]], [[B]]
joined     = VENDOR ((COMMA VENDOR)* COMMA? AND VENDOR)*                        # [[A]], [[B]] and [[C]]
use        = USE | SEND                                                         # goes to
banned     = NEVER | IS_BANNED                                                  # is not allowed
first      = (FIRST COLON?)? VENDOR (FIRST | OPEN FIRST CLOSE)?                 # [[A]] (preferred)
second     = BACKUP | IF_BUSY                                                   # as a backup
next       = THEN | BACKUP | IF_BUSY COMMA?                                     # otherwise
backup     = (pause | STOP)? next (COLON | use)* VENDOR                         # , then try [[B]]
           | OPEN (THEN | BACKUP) (COLON | use)* VENDOR CLOSE                   # (backup: [[B]])
           | (pause | STOP | OVER) VENDOR (second | OPEN second CLOSE)?         # , [[B]] if busy
           | COMMA? THEN VENDOR second                                          # then [[B]] as backup

# Routing rules. A ban takes `joined` where a comma may start a new thought: "not A, B" sends B.
ban        = lead? (NEVER | AVOID) COLON? vendors                               # electrical: never [[A]], [[B]]
           | lead? vendors (pause? banned | OPEN banned CLOSE)                  # [[A]] - do not use
           | lead? NOT joined                                                   # plumbing: not [[A]]
           | (NEVER | AVOID | NOT) joined (FOR work | when)                     # don't use [[A]] for roofs
           | vendors COLON? banned FOR work                                     # [[A]] is banned for roofs
nobody     = lead? NOBODY                                                       # snow: nobody
           | NOBODY FOR work                                                    # send no one for snow
only       = lead? use? ONLY use? VENDOR (COMMA THEN VENDOR)*                   # boiler: only [[A]], then [[B]]
           | lead? use? VENDOR (ONLY | OPEN ONLY CLOSE)                         # boiler: [[A]] only
           | (use ONLY | ONLY use?) VENDOR FOR work                             # only use [[A]] for the boiler
send       = lead? use? first backup*                                           # plumbing: [[A]], then [[B]]
           | work COLON COMMA? THEN VENDOR                                      # plumbing: then [[B]]
           | use? VENDOR FIRST? FOR work backup*                                # [[A]] does all our heating
           | VENDOR COLON work                                                  # [[A]] - plumbing
           | VENDOR OPEN topics CLOSE                                           # [[A]] (plumbing)
           | (FOR? topics pause?)? use? VENDOR COLON? when                      # plumbing: [[A]] after hours
# Safe only as one clause among several: alone, "Acme Roofing" may be just a name.
terse_send = VENDOR TOPIC                                                       # [[A]] roofing

# The parts of an approval rule.
any_topic  = TOPIC ((COMMA | AND | OR)+ TOPIC)*                                 # roofs or paint
subject    = EVERYTHING? any_topic EVERYTHING? | EVERYTHING                     # anything roofing
           | EMERGENCY EVERYTHING?                                              # in an emergency
about      = subject pause?                                                     # roofing:
consent    = APPROVAL | OK                                                      # sign-off
contact    = NEEDS? ASK PLACE?                                                  # check with Okafor
ask        = ALWAYS? NEEDS PLACE? consent ALWAYS?                               # always needs approval
           | ALWAYS? (APPROVAL NEEDS? | contact) ALWAYS?                        # approval required
no_need    = (NOT | NEVER) (NEEDS consent | contact)                            # doesn't need approval
           | (NOT | NEVER) (consent NEEDS | APPROVAL)                           # no OK needed
           | APPROVAL NOT NEEDS                                                 # approval not required
go         = no_need | GO_AHEAD | OK                                            # just do it
and_over   = AMOUNT (OR_MORE | (OR | AND) OVER)                                 # $500 and over
over       = (OVER | AT_LEAST) AMOUNT | and_over                                # more than $500
under      = (UNDER | UP_TO) AMOUNT | AMOUNT OR_LESS                            # up to $500
# Under $500 is free, so $500 itself is not; up to $500 is free, and so is $500.
inclusive  = AT_LEAST | UNDER | and_over                                        # at least

# Approval rules.
limit      = about? ask pause? EVERYTHING? over                                 # ask if over $500
           | about? EVERYTHING? over (pause? ask)?                              # anything over $500 needs approval
           | ask subject over                                                   # ask for roofs over $500
           | about? go pause? EVERYTHING? under                                 # no approval needed under $300
           | about? EVERYTHING? under pause? go                                 # up to $300: go ahead
           | go subject under                                                   # ok for plumbing up to $300
           | about? LIMIT pause? AMOUNT                                         # plumbing limit: $400
           | AMOUNT LIMIT                                                       # $400 limit
always     = about? (ask | ALWAYS)                                              # roofing: always ask
           | ask pause? subject                                                 # always ask for roofs
never      = about? (no_need | GO_AHEAD | NEVER)                                # lockout: never ask
           | no_need pause? subject                                             # no approval needed for lockouts
# A rule only if the amount is 0.
amount     = about? AMOUNT                                                      # roofing: $0
reasons    = (TOPIC (COMMA | OR)+)* over ((COMMA | OR)+ TOPIC)*                 # roofs or over $900
unless     = (EVERYTHING pause?)? no_need COMMA? UNLESS reasons                 # never ask unless over $900
# May follow a rule about everything.
exemption  = (COMMA | OPEN)? UNLESS EMERGENCY CLOSE?                            # (except emergencies)

# A heading or a parent item that says what the rules below it are for.
heading    = CONDITION? topic_list | CONDITION | EMERGENCY                      # After hours plumbing
           | topic_list OPEN? CONDITION CLOSE?                                  # Plumbing (after hours)
# A token of a line that says nothing, as when its rule is struck out.
no_rule    = TOPIC | EVERYTHING | EMERGENCY | pause | AND | STOP | FILLER       # roofing
# An item under a heading like "Do not use".
name_list  = VENDOR (COMMA VENDOR)*                                             # [[A]], [[B]]

# Hints that are never read as rules: the opening of one, a word beside a vendor, and the two sides of a new name.
opening    = (TOPIC | EMERGENCY | EVERYTHING | CONDITION) COLON | NEVER         # roofing:
dispatch   = (NEVER | AVOID | NOT | use | ONLY) FILLER* VENDOR                  # always use our [[A]]
           | VENDOR FILLER* banned                                              # [[A]] is banned
label_part = TOPIC | EVERYTHING | CONDITION | COMMA | AND | OPEN | CLOSE        # plumbing
pre_name   = ANY* (NEVER | AVOID | THEN | BACKUP | USE | ONLY) COLON?           # plumbing: [[A]], then
           | ANY* IF_BUSY COMMA?                                                # [[A]]; if busy,
           | label_part+ COLON                                                  # plumbing (after hours):
post_name  = OPEN? (second | FIRST | FOR | IS_BANNED) ANY*                      # does our roofing
"""
matches = Grammar(PRODUCTIONS).matches
# Each is also a production. The first that matches wins.
_ROUTING_VERBS: tuple[Verb, ...] = ("ban", "nobody", "only", "send")
_APPROVAL_VERBS: tuple[Verb, ...] = ("always", "never")
# No real rule comes near these.
MAX_TOKENS = 120
_MAX_RANKED = 20


def parse(tokens: Sequence[Token], kind: SectionKind) -> list[Rule]:
    """Return the rules that the tokens make, if any. The caller fills in the topics of a rule that names none."""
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
    for clauses in (_split(tokens, Symbol.STOP), _split(tokens, Symbol.STOP, Symbol.COMMA)):
        parsed = [clause(part) or _terse(part, kind) for part in clauses]
        if len(clauses) > 1 and all(rules and all(rule.topics for rule in rules) for rules in parsed):
            return [rule for rules in parsed for rule in rules]
    return []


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
    conditions = values(tokens, Symbol.CONDITION)
    is_too_long = verb == "send" and sum(token.symbol is Symbol.VENDOR for token in tokens) > _MAX_RANKED
    if verb is None or len(conditions) > 1 or is_too_long:
        return []
    return [Rule(verb, _topics(tokens), values(tokens, Symbol.VENDOR), condition=next(iter(conditions), None))]


def _approval(tokens: Sequence[Token]) -> list[Rule]:
    topics = _topics(tokens)
    if matches("unless", tokens):
        named = values(tokens, Symbol.TOPIC)
        return [_limit(tokens, (DEFAULT,)), *([Rule("always", named)] if named else [])]
    if matches("ANY+ exemption", tokens):
        rules = _approval(next(tokens[:n] for n in range(len(tokens)) if matches("exemption", tokens[n:])))
        is_general = len(rules) == 1 and rules[0].verb != "never" and rules[0].topics in ((), (DEFAULT,))
        return [*rules, Rule("never", (EMERGENCY,))] if is_general else []
    if matches("limit", tokens) or (matches("amount", tokens) and not Decimal(values(tokens, Symbol.AMOUNT)[0])):
        return [_limit(tokens, topics)]
    return next(([Rule(verb, topics)] for verb in _APPROVAL_VERBS if matches(verb, tokens)), [])


def _limit(tokens: Sequence[Token], topics: tuple[str, ...]) -> Rule:
    if not (amount := Decimal(values(tokens, Symbol.AMOUNT)[0])):
        return Rule("always", topics)
    return Rule("from" if matches("ANY* inclusive ANY*", tokens) else "over", topics, limit=amount)
