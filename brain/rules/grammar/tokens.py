"""Cuts a rule line into topics, vendors, amounts and the words of the grammar."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property, lru_cache

from brain.config import Config
from brain.markdown.sections import SectionKind
from brain.rules.grammar import words
from brain.rules.grammar.words import Symbol
from brain.text.normalize import name_key
from brain.text.topics import Topics, phrase_key

_MAX_PHRASE_PIECES = 9
_PIECE = re.compile(
    r"(?P<link>\[\[[^\[\]]+\]\])|(?P<phone>(?:\(\d{3}\) ?|\b\d{3}[-. ])?\b\d{3}[-.]\d{4}\b)"
    r"|(?P<amount>\$ ?\d(?:[\d,.]*\d)?(?:[kK]\b)?|\d(?:[\d,.]*\d)?(?:[kK]\b)?\$?(?![\w/]))"
    r"|(?P<word>[^\W_]+(?:'[^\W_]+)*'?)|(?P<sign>-->|--|->|=>|>=|<=|\S)"
)
_AMOUNT = re.compile(r"(?:(\d{1,3}(?:,\d{3})+|\d+)(\.\d\d?)?|(\d{1,4}(?:\.\d{1,3})?)k)")
_ABBREVIATIONS = (" bros", " inc", " co", " corp", " ltd")
_JOINS_WORDS = ("-", "/", "&", "_")
_JOINS_NAMES = (*_JOINS_WORDS, ",", ".", "(", "+")

Phrases = dict[tuple[str, ...], tuple[Symbol, str]]
# Given a text: VENDOR or PLACE with the name of the document called so, and whether a longer name starts with it.
NameLookup = Callable[[str], tuple[tuple[Symbol, str] | None, bool]]


@dataclass(frozen=True, slots=True)
class Token:
    symbol: Symbol
    value: str
    start: int
    end: int


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The words that a workspace's settings give a meaning."""

    topics: Topics
    conditions: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @cached_property
    def phrases(self) -> dict[SectionKind, Phrases]:
        own: Phrases = {key: (Symbol.TOPIC, topic) for key, topic in self.topics.phrases.items()}
        for name, others in self.conditions.items():
            own |= {phrase_key(text): (Symbol.CONDITION, name) for text in (name, *others)}
        return {SectionKind.ROUTING: _table(words.ROUTING) | own, SectionKind.APPROVAL: _table(words.APPROVAL) | own}

    @cached_property
    def openings(self) -> set[tuple[str, ...]]:
        return {key[:n] for table in self.phrases.values() for key in table for n in range(1, len(key) + 1)}

    def condition(self, text: str) -> str | None:
        symbol, name = self.phrases[SectionKind.ROUTING].get(phrase_key(text), (None, ""))
        return name if symbol is Symbol.CONDITION else None


@lru_cache(maxsize=32)
def vocabulary_of(config: Config) -> Vocabulary:
    return Vocabulary(config.topics, config.conditions)


def _table(classes: Mapping[Symbol, str]) -> Phrases:
    return {phrase_key(text): (symbol, text) for symbol, texts in classes.items() for text in texts.split("|")}


def no_names(_: str) -> tuple[None, bool]:
    return None, False


def read_amount(text: str) -> Decimal | None:
    """Read a sum of money. `1.500` and `1,5k` give `None`: they mean different sums in different countries."""
    found = _AMOUNT.fullmatch(text.lower().replace("$", "").strip())
    if not found or len(text) > 20:
        return None
    return Decimal(found[3]) * 1000 if found[3] else Decimal(found[1].replace(",", "") + (found[2] or ""))


def tokenize(text: str, kind: SectionKind, vocabulary: Vocabulary, names: NameLookup) -> list[Token]:
    """Cut the text into tokens, taking the longest phrase or name at each place. On a tie the phrase wins."""
    pieces = list(_PIECE.finditer(text))
    tokens: list[Token] = []
    position = 0
    while position < len(pieces):
        ahead = pieces[position : position + _MAX_PHRASE_PIECES]
        options = [*_named(text, ahead, names), *_phrased(text, ahead, kind, vocabulary)]
        if ahead[1:] and ahead[1][0] == "," and vocabulary.topics.find(ahead[0][0]) and _calls_for_work(tokens):
            # "For plumbing, Rivas" is not Rivas Plumbing with its last name first.
            options = [option for option in options if option[0] == 1]
        length, symbol, value = max(reversed(options), key=lambda option: option[0], default=_single(ahead[0]))
        tokens.append(Token(symbol, value, ahead[0].start(), ahead[length - 1].end()))
        position += length
    return tokens


def _calls_for_work(tokens: Sequence[Token]) -> bool:
    last = [token.symbol for token in tokens[-4:] if token.symbol is not Symbol.FILLER]
    return last[-1:] in ([Symbol.FOR], [Symbol.AS]) or last[-2:] == [Symbol.TOPIC, Symbol.AND]


def has(tokens: Iterable[Token], *symbols: Symbol) -> bool:
    return any(token.symbol in symbols for token in tokens)


def values(tokens: Iterable[Token], symbol: Symbol) -> tuple[str, ...]:
    return tuple(dict.fromkeys(token.value for token in tokens if token.symbol is symbol))


def significant(tokens: Iterable[Token]) -> list[Token]:
    """Drop filler words, phone numbers, and punctuation or empty brackets at the end."""
    kept = [token for token in tokens if token.symbol not in (Symbol.FILLER, Symbol.PHONE)]
    while has(kept[-1:], Symbol.STOP, Symbol.COMMA, Symbol.COLON) or (
        has(kept[-2:-1], Symbol.OPEN) and has(kept[-1:], Symbol.CLOSE)
    ):
        del kept[-2 if kept[-1].symbol is Symbol.CLOSE else -1 :]
    return kept


def _single(piece: re.Match[str]) -> tuple[int, Symbol, str]:
    text = piece[0]
    if piece.lastgroup == "link":
        name = re.split(r"\\?[|#]", text[2:-2])[0].strip()
        return 1, Symbol.VENDOR if name else Symbol.UNKNOWN, name or text
    if piece.lastgroup == "amount" and (amount := read_amount(text)) is not None:
        return 1, Symbol.AMOUNT, str(amount)
    return 1, Symbol.PHONE if piece.lastgroup == "phone" else words.SIGNS.get(text, Symbol.UNKNOWN), text


def _spans(text: str, ahead: Sequence[re.Match[str]], joins: tuple[str, ...]) -> Iterator[tuple[int, str]]:
    """Ever longer runs of words. A hyphen joins words only if it touches both."""
    for length, piece in enumerate(ahead, 1):
        if piece.lastgroup in ("word", "amount"):
            yield length, text[ahead[0].start() : piece.end()]
        elif (
            length == 1
            or piece[0] not in joins
            or (piece[0] == "-" and " " in text[piece.start() - 1 : piece.end() + 1])
        ):
            return


def _phrased(
    text: str, ahead: Sequence[re.Match[str]], kind: SectionKind, vocabulary: Vocabulary
) -> Iterator[tuple[int, Symbol, str]]:
    for length, span in _spans(text, ahead, _JOINS_WORDS):
        key = phrase_key(span)
        if key not in vocabulary.openings:
            return
        if found := vocabulary.phrases[kind].get(key):
            # "Call" is a verb, and "calls" only a word for jobs.
            yield (
                length,
                *((Symbol.SEND, "call") if kind == SectionKind.ROUTING and span.lower() == "call" else found),
            )


def _named(text: str, ahead: Sequence[re.Match[str]], names: NameLookup) -> Iterator[tuple[int, Symbol, str]]:
    is_last_first = len(ahead) > 2 and ahead[1][0] == "," and ahead[0].lastgroup == ahead[2].lastgroup == "word"
    if is_last_first and (flipped := names(name_key(f"{ahead[2][0]} {ahead[0][0]}"))[0]):
        yield (3, *flipped)
    for length, span in _spans(text, ahead, _JOINS_NAMES):
        found, goes_on = names(name_key(span))
        if found:
            following = ahead[length][0] if length < len(ahead) else ""
            closes = (following == ")" and "(" in span) or (following == "." and span.lower().endswith(_ABBREVIATIONS))
            yield (length + closes, *found)
        if not goes_on:
            return
