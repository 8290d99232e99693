"""Guesses what a flagged line is about, and offers a canonical rewrite for a person to confirm."""

import difflib
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta

from brain.markdown.sections import SectionKind
from brain.rules.grammar.dates import DATE
from brain.rules.grammar.layouts import Context, Unreadable
from brain.rules.grammar.model import Reading, Rule
from brain.rules.grammar.new_vendors import with_new_vendors
from brain.rules.grammar.productions import matches
from brain.rules.grammar.reader import MAX_LINE_CHARS, Reader, cleaned
from brain.rules.grammar.tokens import Token, has, significant, values
from brain.rules.grammar.words import RULE_CONTENT, WARY, Symbol
from brain.text.dates import UNTIL
from brain.text.normalize import tags, words
from brain.text.topics import EMERGENCY

_SWITCH = re.compile(rf"(.+\b(?:{UNTIL}) (?:{DATE})\)?),? then (?:back to )?(.+)", re.IGNORECASE)
_GENERAL = frozenset(
    words("all any anything everything every default other others else except unless but besides rest")
)
_BEFORE_REMARK = (Symbol.STOP, Symbol.COMMA, Symbol.OPEN, Symbol.COLON, Symbol.PHONE)
_SUM = r"\$\d[\d,.]*k?"
_MIN_TYPO_CHARS = 5
_MAX_CUTS = 12


def described(reading: Reading, reader: Reader, text: str, headings: Sequence[str]) -> Reading:
    """Add to a flawed reading the topics and vendors that its line names, misspelt or not."""
    text = cleaned(" ".join([*headings, text[:MAX_LINE_CHARS]]))
    tokens = reader.tokens(_respelt(reader, text))
    urgent = [EMERGENCY] if re.search("emergenc|urgent", text, re.IGNORECASE) else []
    topics, vendors = frozenset([*values(tokens, Symbol.TOPIC), *urgent]), frozenset(values(tokens, Symbol.VENDOR))
    opens_with_topic = has(significant(tokens)[:1], Symbol.TOPIC, Symbol.EMERGENCY)
    amounts = sum(token.symbol is Symbol.AMOUNT for token in tokens)
    is_general = not opens_with_topic or not _GENERAL.isdisjoint(words(text)) or amounts > 1
    return replace(reading, topics=topics, vendors=vendors, is_general=is_general)


def rewrite(reader: Reader, text: str, headings: Sequence[str], near: Callable[[str], str | None]) -> str | None:
    """Write a canonical line for each rule that the text probably means; `None` if a guess could turn it around."""
    if len(text) > MAX_LINE_CHARS:
        return None
    with suppress(Unreadable):
        context = reader.context(headings)
        line = _respelt(reader, cleaned(text.replace("—", " - ")))
        line = with_new_vendors(reader, line, near) if reader.kind == SectionKind.ROUTING else line
        marks = "".join(f" #{tag}" for tag in sorted(tags(text) & {"pinned", "sensitive", "public"}))
        for rules in () if "\n" in text and " -- " in line else _guesses(reader, line, context):
            if rules:
                return "\n".join(f"{rule}{marks}" for rule in rules)
    return None


def _respelt(reader: Reader, text: str) -> str:
    known = [key[0] for key in reader.vocabulary.topics.phrases if len(key) == 1]
    for token in reversed(reader.tokens(text)):
        if token.symbol is Symbol.UNKNOWN and len(token.value) >= _MIN_TYPO_CHARS and token.start < len(text) / 2:
            for word in difflib.get_close_matches(token.value.lower(), known, 1, 0.85):
                text = text[: token.start] + word + text[token.end :]
    return text


def _attempt(reader: Reader, text: str, context: Context) -> list[Rule]:
    try:
        return reader.line(text, context)
    except Unreadable:
        return []


def _guesses(reader: Reader, line: str, context: Context) -> Iterator[list[Rule]]:
    if reader.kind == SectionKind.APPROVAL:
        line = re.sub(r"\b(?:nte|not to exceed|max(?:imum)?)\b", "limit", line, flags=re.IGNORECASE)
        line = re.sub(r"(^|: )(?:up to )?(\$?\d[\d,.]*k?)(?=$| \(| --)", r"\1limit \2", line, flags=re.IGNORECASE)
        line = re.sub(rf"(^|: |\bspend )({_SUM} without\b)", r"\1up to \2", line, flags=re.IGNORECASE)
        line = re.sub(
            rf"(\bbefore (?:\w+ )?spend(?:ing)? {_SUM})(?=\.?$| on )", r"\1 or more", line, flags=re.IGNORECASE
        )
    yield _attempt(reader, line, context)
    yield _first_choice_from_condition(reader, line, context)
    if switch := _SWITCH.fullmatch(line):
        for first in _attempt(reader, switch[1], context):
            later = _attempt(reader, switch[2], Context(first.topics, first.condition))
            if first.end and first.end < date.max and len(later) == 1:
                yield [first, replace(later[0], start=first.end + timedelta(days=1))]
    tokens = reader.tokens(line)
    cuts = [n for n, token in enumerate(tokens) if n and (token.symbol in _BEFORE_REMARK or token.value == "?")]
    for cut in reversed(cuts[:_MAX_CUTS]):
        remark = line[tokens[cut].start :].strip(" ?.,:;!-")
        remark = remark[1:-1] if remark.startswith("(") and remark.count(")") == 1 and remark.endswith(")") else remark
        rules = _attempt(reader, line[: tokens[cut].start], context)
        if len(rules) == 1 and _is_harmless(remark, tokens[cut:], rules[0]):
            yield [replace(rules[0], reason=remark)]


def _first_choice_from_condition(reader: Reader, line: str, context: Context) -> list[Rule]:
    """Guess that `Rivas if Marlow is busy` makes Marlow the first choice."""
    tokens = reader.tokens(line)
    for n in range(len(tokens)):
        if matches("IF VENDOR BUSY", tokens[n : n + 3]):
            rest = line[: tokens[n].start] + line[tokens[n + 2].end :].lstrip(" ,")
            rules = _attempt(reader, rest, context)
            if len(rules) == 1 and rules[0].verb == "send" and len(rules[0].vendors) == 1:
                vendors = tuple(dict.fromkeys((tokens[n + 1].value, *rules[0].vendors)))
                return [replace(rules[0], vendors=vendors, is_backup=False)]
            break
    return []


def _is_harmless(remark: str, tokens: Sequence[Token], rule: Rule) -> bool:
    """Whether the remark can be set aside as a reason without changing what the line means."""
    if re.match(r"(?:was|previously|changed)\b", remark, re.IGNORECASE) and rule.kind == SectionKind.APPROVAL:
        return True
    wary = WARY.intersection(words(remark)) - ({"dont"} if re.search(r"\b(?:text|call)\b", remark) else set())
    return not wary and not has(tokens, *RULE_CONTENT, Symbol.PLACE, Symbol.BACKUP, Symbol.BEYOND)
