"""Finds vendors named without brackets or a document. This is only for a rewrite that a person will confirm."""

import re
from collections.abc import Callable, Sequence

from brain.rules.grammar.parse import MAX_TOKENS
from brain.rules.grammar.productions import matches
from brain.rules.grammar.reader import Reader
from brain.rules.grammar.tokens import Token, has
from brain.rules.grammar.words import WARY, Symbol
from brain.text.dates import MONTH_NAME
from brain.text.normalize import words

_LAST = re.compile(r"(?<=[:>=-] )((?:[A-Z0-9][\w&'.]*(?: |$)|& )+)$")
_ORDER = re.compile(r"(?:ask|call|check|see|tell|text|wait)\b", re.IGNORECASE)
_TIME = re.compile(
    rf"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun|holi)days?|winter|spring|summer|fall|{MONTH_NAME})$",
    re.IGNORECASE,
)


def with_new_vendors(reader: Reader, text: str, near: Callable[[str], str | None]) -> str:
    """Put brackets around each unknown name in a vendor's place: a known vendor's if it is close, or else as typed."""
    text = _with_last_name(reader, text, near)
    tokens = reader.tokens(text)
    if len(tokens) > MAX_TOKENS:
        return text
    for first, last in reversed(_names(text, tokens)):
        start, end = tokens[first].start, tokens[last].end
        sides = tokens[:first], tokens[last + 1 :]
        before, after = ([t for t in part if t.symbol is not Symbol.FILLER] for part in sides)
        name = text[start:end]
        # The words on one side must call for a vendor. After a mere comma or dash, a capital may start a remark.
        if (matches("pre_name", before) or matches("post_name", after)) and _may_be_a_name(name):
            text = f"{text[:start]}[[{near(name) or name}]]{text[end:]}"
    return text


def _with_last_name(reader: Reader, text: str, near: Callable[[str], str | None]) -> str:
    """Put brackets around a name that ends the line. It may hold any words, and be a known one misspelt."""
    found = _LAST.search(text)
    if not found or not _may_be_a_name(found[1]):
        return text
    before, tokens = text[: found.start()], reader.tokens(found[1])
    if not has(tokens, Symbol.UNKNOWN) or (has(reader.tokens(before), Symbol.VENDOR) and before.endswith("- ")):
        return text
    name = near(found[1]) or (None if has(tokens, Symbol.VENDOR) or found[1].isupper() else found[1].strip(" ."))
    return f"{before}[[{name}]]" if name else text


def _may_be_a_name(text: str) -> bool:
    return WARY.isdisjoint(words(text)) and not _ORDER.match(text) and not _TIME.search(text)


def _names(text: str, tokens: Sequence[Token]) -> list[tuple[int, int]]:
    """Find the first and last token of each run of capitalised words that opens with an unknown one."""
    typed = [text[token.start : token.end] for token in tokens]
    runs: list[tuple[int, int]] = []
    for n, (token, word) in enumerate(zip(tokens, typed, strict=True)):
        if token.symbol in (Symbol.UNKNOWN, Symbol.TOPIC, Symbol.ROLE) and word[:1].isupper() and not word.isupper():
            if runs and typed[runs[-1][1] + 1 : n] in ([], ["&"]):
                runs[-1] = runs[-1][0], n
            elif token.symbol is Symbol.UNKNOWN:
                runs.append((n, n))
    return runs
