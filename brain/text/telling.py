"""Tell whether an English message holds nothing but rules, corrections and statements. Doubt means that it does not."""

import re

from brain.text.normalize import words
from brain.text.requests import (
    CLAUSE_END,
    FILLERS,
    IS_STATEMENT,
    OBJECTS,
    ONCE,
    SUBORDINATE,
    VERBS,
    is_one_off_request,
    is_standing_order,
    sentences,
)
from brain.text.wordlists import CONTRACTIONS, word_set

# Of a longer text only the ends are read.
_MAX_CHARS = 2000
_MAX_SUBJECT_WORDS = 3
_ASIDES = FILLERS | word_set("btw fyi note nope wrong sorry thanks thx again well remember correction reminder")
_PRONOUNS = word_set("i im ive we weve he hes she shes they theyre it its this that thats there theres")
_DETERMINERS = word_set("the a an my our their his her these those all every each most only both everything everyone")
# As the first word of "build times are slow", these verbs are nouns.
_NOUNS = word_set("build deploy email export import lint release review search sync test upload")
_CHECKS = word_set("ensure confirm see let have keep assume")
_TIMES = word_set("from going in whenever when every each before after on by as")
_FINITE = IS_STATEMENT.union(CONTRACTIONS) | word_set(
    "live go run use come comes means stands owns handles holds requires expects listens points belong belongs"
)
# A statement that is there to get something done.
_WISH = re.compile(
    r"\b(?:you|youre|youve|youll|u|please|pls|lets|wants?|wanted|wish|id|wed|would|could|gotta|gonna|todo|someone"
    r"|somebody|approve|authori[sz]e|permission|(?:should|shall|must|can|may)(?! (?:always|never|not|only)\b)"
    r"|(?:needs?|has|have|got) to|(?:i|we) need|needs? (?:an?|\w+ing)"
    r"|(?:ok|okay|fine|safe|good|time|is|going|free|ready|like|trying) to)\b"
)
_NOT_A_RULE = re.compile(r"\b(?:forget|hesitate|fail|afraid) to\b|\bjust\b|\bnow\b(?! on)|^use (?:the|my|this|that)\b")
_CONTRAST = re.compile(r"\b(?:not|never|instead|rather than)\b")
# A rule that opens so reaches the orders after it.
_REACHES_ON = re.compile(r"from now on|going forward|when(?:ever)?\b|every time")
# After these, "drop the table" is no order of its own.
_BEFORE_A_VERB = _PRONOUNS | _FINITE | word_set("always never not only you to or also usually")


def only_tells(text: str) -> bool:
    """Say yes to "no, use pnpm" and "staging is shared", and no to "backfill user emails", whatever its verb."""
    return len(text) <= _MAX_CHARS and not is_one_off_request(text) and all(map(_tells, sentences(text)))


def _tells(sentence: str) -> bool:
    whole, before = " ".join(words(sentence)), ""
    if ONCE.search(whole) or sentence.rstrip().endswith("?"):
        return is_standing_order(sentence)
    for clause in CLAUSE_END.split(sentence):
        said = words(clause)
        rest = said[next((n for n, word in enumerate(said) if word not in _ASIDES), len(said)) :]
        if not rest:
            continue
        if _runs_into_an_order(rest):
            return False
        if _is_rule(rest, whole):
            before = "rule"
        elif _is_statement(rest):
            before = "statement"
        elif not _goes_on(said, before, whole):
            return False
    return True


def _is_rule(said: list[str], whole: str) -> bool:
    clause = " ".join(said)
    if _NOT_A_RULE.search(clause) and not (said[0] == "use" and _CONTRAST.search(whole)):
        return False
    # A clause such as "from now on" or "before every commit" has no verb, and makes a rule of any.
    return is_standing_order(clause) or (said[0] in _TIMES and is_standing_order(f"run it {clause}"))


def _is_statement(said: list[str]) -> bool:
    """Find a subject in front, where an order has its verb."""
    first = said[0]
    if _WISH.search(" ".join(said)):
        return False
    if first in _PRONOUNS or first in _DETERMINERS:
        return len(said) > 1
    verb = next((n for n, word in enumerate(said) if word in _FINITE), 0)
    is_noun = first in _NOUNS or not (first in VERBS or first in _CHECKS or first in SUBORDINATE)
    is_one_phrase = (SUBORDINATE | _PRONOUNS | _DETERMINERS).isdisjoint(said[1:verb])
    return 0 < verb <= _MAX_SUBJECT_WORDS and is_noun and is_one_phrase


def _goes_on(said: list[str], before: str, whole: str) -> bool:
    """Tell whether a clause only completes another, as "not npm" and the end of a list do."""
    is_joined = said[0] in ("and", "then")
    is_contrast = said[0] in ("not", "instead", "rather", "except") or said[1:-1] == ["not"]
    if is_contrast or (before and len(said) == 1 + is_joined):
        return VERBS.isdisjoint(said[:2]) or said[0] == "not"
    return before == "rule" and (bool(_REACHES_ON.match(whole)) or (is_joined and whole.startswith("always")))


def _runs_into_an_order(said: list[str]) -> bool:
    """Find the order in "staging is stuck restart it", which has no comma."""
    pairs = zip(said[1:], said[2:], said[3:], strict=False)
    is_open = not is_standing_order(" ".join(said[:6])) or said[0] in ("dont", "do")
    return is_open and any(a not in _BEFORE_A_VERB and b in VERBS and c in OBJECTS for a, b, c in pairs)
