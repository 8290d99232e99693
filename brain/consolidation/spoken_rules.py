"""Reads a person's message that is wholly a rule. Questions, one-offs and hearsay have words that no rule has."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from brain.markdown.sections import RULE_KINDS, SectionKind
from brain.rules.grammar.model import Rule
from brain.rules.grammar.reader import cleaned
from brain.rules.grammar.tokens import Token, has, vocabulary_of
from brain.rules.grammar.words import Symbol
from brain.rules.rulebook import Rulebook
from brain.text.normalize import plain, words

_MAX_CHARS = 300
_LASTING = re.compile(
    r"\b(?:all|always|never|any|anything|everything|every|default|limit|threshold"
    r"|only|anymore|no more|no longer|stop using"
    r"|banned|from now on|going forward)\b|:|=",
    re.IGNORECASE,
)
_SWEEPING = re.compile(r"\b(?:all|always|never|any\w*|every\w*|no longer|from now on|going forward)\b", re.IGNORECASE)
_PARTICULAR = re.compile(r"\b(?:the (?!owner|limit|threshold)\w|job\b|issue\b|problem\b|here\b)", re.IGNORECASE)
_STANDING = re.compile(r"\b(?:always|never|default|from now on|going forward)\b", re.IGNORECASE)
# People use these words for the job in hand as often as for a rule: "call me before you do anything".
_CONVERSATIONAL = (
    *(Symbol.ME, Symbol.WE, Symbol.MAY, Symbol.MAY_NOT, Symbol.SPEND, Symbol.COSTS),
    *(Symbol.BEFORE, Symbol.ASKING, Symbol.APPROVES, Symbol.BEYOND, Symbol.MAY_BE_DONE),
)
_QUOTED = re.compile(r'"|^\'')
_BANNING = frozenset(words("never not dont stop banned ban blacklisted longer"))
_ASKING = frozenset(
    words("approval approvals ask ok okay approved limit threshold permission over asking spend spending")
)
_PLACE = re.compile(r"\b(?:at|for|in) ", re.IGNORECASE)
_CLOSING = re.compile(r"(?:(?:from now on|going forward|any ?more|again|please)[ ,.!]*)*", re.IGNORECASE)
_OPENING = re.compile(r"^(?:(?:ok|okay|so|also|and|fyi|btw|new rule|rule|remember|note)[,:!] )+", re.IGNORECASE)


@dataclass(frozen=True)
class Spoken:
    """The rules in a message. Without `is_certain`, they may not have been meant to last."""

    rules: tuple[Rule, ...]
    place: str | None
    is_certain: bool


def spoken_rule(book: Rulebook, message: str) -> Spoken | None:
    if len(message) > _MAX_CHARS or "?" in message or _QUOTED.search(plain(message)) or not _has_cue(book, message):
        return None
    if found := _whole_rule(book, message):
        return found
    # A firm rule and then a story: worth a question, as the story may take it back.
    opening = _whole_rule(book, re.split(r"[.!] ", message)[0]) if re.search(r"[.!] ", message) else None
    return replace(opening, is_certain=False) if opening and opening.is_certain else None


def _whole_rule(book: Rulebook, message: str) -> Spoken | None:
    text, place = _without_place(book, _OPENING.sub("", cleaned(message)))
    for kind in RULE_KINDS:
        reader = book.reader(kind)
        if book.config.section_for(kind, ()) and (rules := reader.read(text).rules):
            tokens, is_lasting = reader.tokens(text), bool(_LASTING.search(text))
            names_work = has(tokens, Symbol.TOPIC, Symbol.EMERGENCY, Symbol.EVERYTHING, Symbol.CONDITION)
            is_general = has(tokens, Symbol.VENDOR, Symbol.AMOUNT) and (is_lasting or has(tokens, Symbol.NEVER))
            if not names_work and not is_general:
                return None  # "ok up to 500", "never ask" and "not Rivas" may answer a question about one job.
            is_conversational = has(tokens, *_CONVERSATIONAL)
            is_hearsay = has(tokens, Symbol.APPROVES) and not has(tokens, Symbol.WE)
            if is_hearsay or (is_conversational and not is_lasting):
                return None
            speaks_of_asking = kind == SectionKind.ROUTING or text == str(rules[0]) or _speaks_of_asking(tokens)
            if not speaks_of_asking and {"is", "are"} & set(words(text)):
                return None  # "Everything is fine" and "the roof is over 5000" are news.
            # "The drain" is one job; a remark after a dash may take it all back; a place's name may narrow it.
            is_doubtful = (
                not speaks_of_asking
                or (_PARTICULAR.search(text) and not _SWEEPING.search(text))
                or any(rule.reason for rule in rules)
                or has(tokens, Symbol.PLACE)
                or (is_conversational and not _STANDING.search(text))
            )
            is_habitual = has(tokens, Symbol.FOR, Symbol.USE) and not has(tokens, Symbol.SEND, Symbol.NOBODY)
            is_firm = is_lasting or (is_habitual and names_work) or len(rules) > 1
            return Spoken(rules, place, is_certain=is_firm and not is_doubtful)
    return None


def _speaks_of_asking(tokens: Sequence[Token]) -> bool:
    asks = has(tokens, Symbol.ASK, Symbol.NEEDS, Symbol.APPROVAL, Symbol.LIMIT, Symbol.NEVER, Symbol.ALWAYS)
    asks = asks or has(tokens, Symbol.ASKING, Symbol.APPROVES, Symbol.RUN)
    return asks or (has(tokens, Symbol.AMOUNT) and has(tokens, Symbol.GO_AHEAD, Symbol.OK))


def _has_cue(book: Rulebook, message: str) -> bool:
    """Whether the message has any word of a rule, which quickly rules out most of what people say."""
    said = words(message)
    openings = vocabulary_of(book.config).openings
    has_word = any(word in _BANNING or word in _ASKING or book.config.topics.find(word) for word in said)
    return bool(book.config.sections) and (has_word or ":" in message or any((word,) in openings for word in said[-1:]))


def _without_place(book: Rulebook, text: str) -> tuple[str, str | None]:
    """Take out one `at Alder Court` from the start or the end, or before a closing `from now on`."""
    for token in book.reader(SectionKind.ROUTING).tokens(text):
        before, after = text[: token.start], text[token.end :].lstrip(" ,:.!")
        lead = next((found for found in _PLACE.finditer(before) if found.end() == len(before)), None)
        if token.symbol is Symbol.PLACE and lead and (not lead.start() or _CLOSING.fullmatch(after)):
            return before[: lead.start()] + after, token.value
    return text, None
