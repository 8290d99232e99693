"""Check that the numbers and names in a model's line come from what it was given."""

import calendar
import re
from collections.abc import Iterable, Iterator

from brain.consolidation.extraction.codes import without_placeholders
from brain.rules.grammar.tokens import read_amount
from brain.text.normalize import links, without_tags
from brain.text.terms import terms

_DAY = re.compile(r"\b\d{4}-\d\d(?:-\d\d)?\b")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*(?:k\b)?", re.IGNORECASE)
_LINK = re.compile(r"\[\[[^\[\]]*\]\]")
# A capital inside a sentence. The first word of one has a capital whatever it is.
_NAME = re.compile(r"(?<=[\w,] )(?<!-- )[A-ZÀ-Þ][a-zß-ÿ]{2,}")
_CALENDAR = frozenset(terms(" ".join([*calendar.day_name, *calendar.day_abbr, *calendar.month_name, "Mrs"])))
_UNITS = "one two three four five six seven eight nine ten eleven twelve"
_SPELT = {word: n for n, word in enumerate(_UNITS.split(), 1)} | {"noon": 12, "grand": 1000, "thousand": 1000}


def numbers(text: str) -> set[object]:
    """List the numbers, other than those of dates, which a model has to work out."""
    return {read_amount(found) or found for found in _NUMBER.findall(_DAY.sub("", without_placeholders(text)))}


def unsupported(line: str, sources: Iterable[str], names: Iterable[str]) -> Iterator[str]:
    """Give a doubt for each kind of detail that is in none of the sources, nor in the names of the documents shown."""
    said = " ; ".join([*sources, *names])
    spelt = (str(_SPELT[word]) for word in re.findall(r"[a-z]+", said.lower()) if word in _SPELT)
    if not numbers(line) <= numbers(" ; ".join([said, *spelt])) | {"0"}:
        yield "it has a number that is not in the message"
    known = {*terms(said), *_CALENDAR}
    prose = _LINK.sub("", without_tags(line))
    # People shorten a firm's name, so any of its words will do.
    if any(terms(name) and known.isdisjoint(terms(name)) for name in (*links(line), *_NAME.findall(prose))):
        yield "it has a name that is not in the message"
