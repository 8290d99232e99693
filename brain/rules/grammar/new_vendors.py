"""Vendors that have no document, named without brackets. This is only for a rewrite that a person will confirm."""

import re
from collections.abc import Callable, Iterator, Sequence

from brain.rules.grammar import productions
from brain.rules.grammar.reader import Reader
from brain.rules.grammar.tokens import UNKNOWN, Token
from brain.rules.grammar.words import WARY
from brain.text.normalize import words

# The words on either side must call for a vendor. After a mere comma or dash, a capital may as well start a remark.
_BEFORE = re.compile(r"(?:[NnHBUO]:?|K,?|^[T*C,&()]+:)$")
_AFTER = re.compile(r"\(?[BKFDb]")
_LAST = re.compile(r"(?<=[:>=-] )((?:[A-Z0-9][\w&'.]*(?: |$)|& )+)$")
_ORDER = re.compile(r"(?:ask|call|check|see|tell|text|wait)\b", re.IGNORECASE)
_TIME = re.compile(
    r"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun|holi)days?|winter|spring|summer|fall|january|february|march|april|may"
    r"|june|july|august|september|october|november|december)$",
    re.IGNORECASE,
)


def with_new_vendors(reader: Reader, text: str, near: Callable[[str], str | None]) -> str:
    """Put brackets around each unknown name in a vendor's place: a known vendor's if it is close, or else as typed."""
    text = _with_last_name(reader, text, near)
    tokens = reader.tokens(text)
    if len(tokens) > productions.MAX_TOKENS:
        return text
    for first, last in reversed(list(_names(text, tokens))):
        start, end = tokens[first].start, tokens[last].end
        before, after = (productions.shape(part).replace("_", "") for part in (tokens[:first], tokens[last + 1 :]))
        name = text[start:end]
        if (_BEFORE.search(before) or _AFTER.match(after)) and _may_be_a_name(name):
            text = f"{text[:start]}[[{near(name) or name}]]{text[end:]}"
    return text


def _with_last_name(reader: Reader, text: str, near: Callable[[str], str | None]) -> str:
    """A name that ends the line may hold any words, and be a known one misspelt."""
    found = _LAST.search(text)
    if not found or not _may_be_a_name(found[1]):
        return text
    before, symbols = text[: found.start()], productions.shape(reader.tokens(found[1]))
    if UNKNOWN not in symbols or ("V" in productions.shape(reader.tokens(before)) and before.endswith("- ")):
        return text
    name = near(found[1]) or (None if "V" in symbols or found[1].isupper() else found[1].strip(" ."))
    return f"{before}[[{name}]]" if name else text


def _may_be_a_name(text: str) -> bool:
    return WARY.isdisjoint(words(text)) and not _ORDER.match(text) and not _TIME.search(text)


def _names(text: str, tokens: Sequence[Token]) -> Iterator[tuple[int, int]]:
    """The first and last token of each run of capitalised words that opens with an unknown one."""
    cases = "".join(_case(text[token.start : token.end], token.symbol) for token in tokens)
    return ((found.start(), found.end() - 1) for found in re.finditer(r"A(?:&?[AT])*", cases))


def _case(word: str, symbol: str) -> str:
    if word == "&":
        return "&"
    is_capitalised = word[:1].isupper() and not word.isupper()
    return {UNKNOWN: "A", "T": "T"}.get(symbol, " ") if is_capitalised else " "
