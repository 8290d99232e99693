"""Normalise text, so that it reads the same whichever editor typed it, and make keys and hashes of it."""

import hashlib
import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from typing import Literal

from brain.text import code

_TYPOGRAPHY = str.maketrans(
    {"‘": "'", "’": "'", "“": '"', "”": '"', "–": "-", "—": "--", "…": "...", "\u200b": None, "\ufeff": None}
)
_UNDECOMPOSED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i", "þ": "th"})
_ACCENT = re.compile("[\u0300-\u036f]")
_CHILD_BULLET = re.compile(r"\n[^\S\n]*[-*+•◦▪●·]\s+")
# Python sorts a run of combining marks in quadratic time, so a run longer than any script has is taken in parts.
_MARKS = re.compile(r"((?:[^\w\x00-\u02ff]|[\uff9e\uff9f]){64})")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_CONTROL = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x1f\x7f-\x84\x86-\x9f\ud800-\udfff]")
# Python's \w leaves out the vowel signs of Indic scripts and Thai, which would cut their words apart.
_WORD = re.compile(r"(?:[^\W_]|[\u0900-\u0963\u0966-\u0e7f])+")
_ASCII_WORD = re.compile(r"[a-z0-9]+")
# A forgotten space before #sensitive must not expose the line.
_TAG = re.compile(r"(?:(?<![\w&/#])|(?=#(?i:sensitive)\b))#([^\W\d_][\w-]*)")
# The underscores of `_#sensitive_` are emphasis. Headings, from which ids derive, are stripped by `_TAG` alone.
_EMPHASISED = r"(?i:sensitive|private)(?=_+(?![\w-]))"
_ANY_TAG = re.compile(
    rf"(?:(?<![\w&/#])|(?=#(?i:sensitive)_*\b)|(?<=_)(?=#{_EMPHASISED}))#({_EMPHASISED}|[^\W\d_][\w-]*)"
)
# A closing tag where people put one: last but for other tags, dates and a reason, or before the first word.
_CLOSING_TAG = re.compile(
    r"#(?=sensitive|private)(?=\w++(?:[ \t]+(?:#[\w-]+|\([^()\n]*\))){0,4}(?:[ \t\r.:*_]*$| -- ))"
    r"|^[ \t]*+#(?=(?:sensitive|private) [^\W\d])",
    re.IGNORECASE | re.MULTILINE,
)
_FILLER = re.compile(
    r"^(?:[Tt]here(?:'s| is| are) )?(?:(?:[Aa]n?|[Tt]he) (?=[a-z]))?|(?<= )(?:an?|the) (?=[a-z])|(?<=[^\W\d]),(?= )"
)
# Enough for `The KEY is`, with the longest key that an observation may have.
_MAX_OPENING_CHARS = 420
_LABEL = re.compile(r"(.{1,80}?)(?::[*_]*(?:\s|$)|：|\s[-=|→]+\s|:(?=\S))")
_LINK = re.compile(r"\[\[([^\[\]|#\n]+)(?:[|#][^\[\]\n]*)?\]\]")
_SPELLED_SIGNS = {"'": "", "’": "", "&": " and ", "/": " slash ", "+": " plus ", "#": " sharp "}
_NAME_SIGN = re.compile(r"['’&/]|(?<=[^\W\d]|\+)[+#]")
_BASE32 = "abcdefghijklmnopqrstuvwxyz234567"
_BASE32_PAIRS = [first + second for first in _BASE32 for second in _BASE32]

SENSITIVITIES = ("public", "private", "sensitive")
DEFAULT_SENSITIVITIES = ("public", "private")
# The tags that mean something to brain. Any other may be a value, as in `unit #B2`.
OWN_TAGS = frozenset({"pinned", *SENSITIVITIES})


def split_lines(text: str) -> list[str]:
    """Split at the line ends markdown knows, and keep them."""
    return _LINE.findall(text)


def line_count(text: str) -> int:
    """Count the lines that `split_lines` would give, without making them."""
    ends = text.count("\n") + text.count("\r") - text.count("\r\n")
    return ends + (text[-1:] not in "\r\n")


def normalized(form: Literal["NFC", "NFKC", "NFKD"], text: str) -> str:
    if len(text) < 500:
        return unicodedata.normalize(form, text)
    return "".join(unicodedata.normalize(form, part) for part in _MARKS.split(text))


def printable(text: str) -> str:
    """Drop control characters and make every kind of line break a newline."""
    return "\n".join(_CONTROL.sub("", text).splitlines())


def one_line(text: str) -> str:
    return " ".join(_CONTROL.sub("", text).split())


def plain(text: str) -> str:
    """Remove a text's wrapping, indentation and typography."""
    if not text.isascii():
        text = normalized("NFC", text).translate(_TYPOGRAPHY)
    if "\n" in text:
        text = _CHILD_BULLET.sub(" - ", text)
    return " ".join(text.split())


def words(text: str) -> list[str]:
    """Split a text into words, without case, accents or apostrophes."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower().replace("'s ", " ").replace("'", ""))
    bare = _ACCENT.sub("", normalized("NFKD", text.translate(_TYPOGRAPHY)).casefold())
    folded = normalized("NFC", bare).translate(_UNDECOMPOSED)
    return _WORD.findall(folded.replace("'s ", " ").replace("'", ""))


@lru_cache(maxsize=20_000)
def name_key(name: str) -> str:
    """Make a key that is equal for two spellings of one name, heading or label."""
    spelled = _NAME_SIGN.sub(lambda sign: _SPELLED_SIGNS[sign[0]], name)
    return " ".join(words(spelled)) or name.strip()


@lru_cache(maxsize=10_000)
def heading_key(title: str) -> str:
    # Ids derive from this key, so it leaves out what looks like a tag even inside code.
    return name_key(" ".join(_TAG.sub("", title).split()) or title if "#" in title else title)


def _tag_matches(text: str, pattern: re.Pattern[str] = _ANY_TAG) -> list[re.Match[str]]:
    """Find the tags outside code.

    An indent, or backticks on two lines, may not be meant as code. There a closing tag holds at either end of a line.
    """
    if "#" not in text:
        return []
    shadow = code.masked(text)
    doubtful = (span for span in code.spans(text) if span.kind != "fenced")
    held = {
        found.end()
        for span in doubtful
        for found in _CLOSING_TAG.finditer(text, span.start, span.end + (span.kind == "inline"))
    }
    return [found for found in pattern.finditer(text) if shadow[found.start()] == "#" or found.start(1) in held]


def tags(text: str) -> frozenset[str]:
    return frozenset(found[1].lower() for found in _tag_matches(text))


def value_tags(found: frozenset[str]) -> frozenset[str]:
    """Keep the tags that number a thing, as in the heading `Unit #B2`."""
    return frozenset(tag for tag in found if len(tag) == 1 or any(map(str.isdigit, tag)))


def _untagged(text: str, goes: Callable[[str], bool], pattern: re.Pattern[str] = _ANY_TAG) -> list[str]:
    """Cut out the tags that `goes` picks, and list what lies between them."""
    parts, position = [], 0
    for found in _tag_matches(text, pattern):
        if goes(found[1].lower()):
            parts.append(text[position : found.start()])
            position = found.end()
    return [*parts, text[position:]]


def without_tags(text: str) -> str:
    return " ".join("".join(_untagged(text, bool, _TAG)).split()) if "#" in text else text


def without_own_tags(text: str) -> str:
    """Remove the tags that mean something to brain, and the text's wrapping and typography with them."""
    return plain("".join(_untagged(text, OWN_TAGS.__contains__))) if "#" in text else text


def without_tag(text: str, tag: str) -> str:
    *parts, last = _untagged(text, tag.lower().__eq__)
    return "".join(part.rstrip(" \t") for part in parts) + last


def with_tag(text: str, tag: str) -> str:
    """Put a tag at the end of the first line on which it counts. Indented code gets a fence to carry it."""
    if tag in tags(text):
        return text
    text = code.unindented(text)
    end = len(code.masked(text).partition("\n")[0])
    return f"{text[:end]} #{tag}{text[end:]}"


def gist(text: str) -> str:
    """Make a key for a statement: its text without our tags, case, articles, `there is`, commas or a closing stop.

    Nothing that could be a number, a name or a negation is dropped; "Lot A" keeps its A.
    """
    bare = _FILLER.sub("", plain(without_own_tags(text)))
    return bare.casefold().rstrip(" .!") or text


def links(text: str) -> list[str]:
    return [link[1].strip() for link in code.find_outside(_LINK, text)] if "[[" in text else []


def relinked(text: str, target: Callable[[str], str]) -> str:
    """Give each link the target that `target` returns for its present one. Its caption and heading stay."""
    return code.sub_outside(_LINK, lambda link: link[0].replace(link[1].strip(), target(link[1].strip()), 1), text)


def label(text: str) -> str | None:
    """Return the key of `Gate code: 4471`, of `Gate code - 4471` or of a table row."""
    line = plain(text)
    found = None if code.is_block(text) else _LABEL.match(code.masked(line))
    return name_key(line[: found.end(1)]) if found else None


def is_labelled(text: str, key: str) -> bool:
    """Tell whether the text states the value of `key`, also as in `The gate code is 4471`."""
    wanted = name_key(key)
    if label(text) == wanted:
        return True
    # Code may spell the key or the value, but a whole statement inside it states nothing.
    if code.is_block(text) or (text.startswith("`") and name_key(text.lstrip("`").partition("`")[0]) != wanted):
        return False
    opening = name_key(text[: len(key) * 2 + 20]).removeprefix("the ")
    return opening.startswith(wanted + " ") and bool(re.match(r"(is|are) |\d{3}", opening[len(wanted) + 1 :]))


def label_words(text: str) -> list[str]:
    """List the opening words of a text, among which are those of any key that labels it."""
    return [*name_key(text[:_MAX_OPENING_CHARS]).split(), *(label(text) or "").split()]


def value_of(text: str, key: str) -> str:
    """Return what a text gives as the value of `key`, exactly as written but for our tags."""
    line = plain(without_own_tags(text))
    if (found := _LABEL.match(code.masked(line))) and name_key(line[: found.end(1)]) == name_key(key):
        return line[found.end() :].strip()
    opening = re.match(rf"(?:the )?{re.escape(key)} (?:is |are )?", line, re.IGNORECASE)
    return line[opening.end() :].removesuffix(".") if opening else line


def strictest(*sensitivities: str) -> str:
    return max(sensitivities, key=SENSITIVITIES.index)


def short_hash(*parts: str) -> str:
    """Hash the parts to ten lower-case letters and digits."""
    raw = hashlib.blake2b("\0".join(parts).encode("utf-8", "replace"), digest_size=10).digest()
    # The first 50 bits in base 32. `base64.b32encode` takes several times as long as the hash.
    bits, pairs = int.from_bytes(raw) >> 30, _BASE32_PAIRS
    return "".join([pairs[bits >> shift & 1023] for shift in (40, 30, 20, 10, 0)])


def text_print(text: str) -> str:
    """Hash the text alone, so that the result is the same wherever it stands."""
    return short_hash(plain(text))


def slug(name: str) -> str:
    return "-".join(name_key(name.replace("/", " ")).split())[:60].strip("-") if words(name) else short_hash(name)


def count(number: int, noun: str) -> str:
    plural = noun[:-1] + "ies" if noun.endswith("ry") else noun + "s"
    return f"{number:,} {noun if number == 1 else plural}"
