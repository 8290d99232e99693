"""A person's message that is wholly a rule. Questions, one-offs, musings and hearsay have words that no rule has."""

import re
from dataclasses import dataclass, replace

from brain.markdown.sections import RULE_KINDS, SectionKind
from brain.rules.grammar import productions
from brain.rules.grammar.model import Rule
from brain.rules.grammar.reader import cleaned
from brain.rules.grammar.tokens import vocabulary_of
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
_QUOTED = re.compile(r'"|^\'')
_BANNING = frozenset(words("never not dont stop banned ban blacklisted longer"))
_ASKING = frozenset(words("approval approvals ask ok okay approved limit threshold permission over"))
_PLACE = re.compile(r"\b(?:at|for|in) ", re.IGNORECASE)
_OPENING = re.compile(r"^(?:(?:ok|okay|so|also|and|fyi|btw|new rule|rule|remember|note)[,:!] )+", re.IGNORECASE)


@dataclass(frozen=True)
class Spoken:
    """Without `is_certain`, it may not have been meant as a lasting rule."""

    rules: tuple[Rule, ...]
    place: str | None
    is_certain: bool


def spoken_rule(book: Rulebook, message: str) -> Spoken | None:
    if (
        len(message) > _MAX_CHARS
        or "?" in message
        or _QUOTED.search(plain(message))
        or not _may_be_a_rule(book, message)
    ):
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
            symbols = productions.shape(reader.tokens(text))
            is_lasting = bool(_LASTING.search(text))
            names_work = bool(set("TE*C") & set(symbols))
            if not names_work and not (set("V$") & set(symbols) and (is_lasting or "N" in symbols)):
                return None  # "ok up to 500", "never ask" and "not Rivas" may answer a question about one job.
            is_canonical = text == str(rules[0])
            speaks_of_asking = (
                kind == SectionKind.ROUTING or is_canonical or re.search(r"[QRPLNY]|\$.*[GK]|[GK].*\$", symbols)
            )
            if not speaks_of_asking and {"is", "are"} & set(words(text)):
                return None  # "Everything is fine" and "the roof is over 5000" are news.
            # "The drain" is one job; a remark after a dash may take it all back; a place's name may narrow it.
            is_doubtful = (
                not speaks_of_asking
                or (_PARTICULAR.search(text) and not _SWEEPING.search(text))
                or any(rule.reason for rule in rules)
                or "W" in symbols
            )
            is_habitual = (
                kind == SectionKind.ROUTING
                and "u" not in symbols
                and "Z" not in symbols
                and bool(set("DU") & set(symbols))
            )
            is_firm = is_lasting or (is_habitual and names_work) or len(rules) > 1
            return Spoken(rules, place, is_certain=is_firm and not is_doubtful)
    return None


def _may_be_a_rule(book: Rulebook, message: str) -> bool:
    """A quick no for most of what people say."""
    said = words(message)
    openings = vocabulary_of(book.config).openings
    has_cue = any(word in _BANNING or word in _ASKING or book.config.topics.find(word) for word in said)
    return bool(book.config.sections) and (has_cue or ":" in message or any((word,) in openings for word in said[-1:]))


def _without_place(book: Rulebook, text: str) -> tuple[str, str | None]:
    """Take out one `at Alder Court` from the start or the end."""
    for token in book.reader(SectionKind.ROUTING).tokens(text):
        before, after = text[: token.start], text[token.end :].lstrip(" ,:.!")
        lead = next((found for found in _PLACE.finditer(before) if found.end() == len(before)), None)
        if token.symbol == "W" and lead and not (lead.start() and after):
            return before[: lead.start()] + after, token.value
    return text, None
