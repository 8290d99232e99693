"""Normalise text, so that it reads the same whichever editor typed it, and make keys and hashes of it."""

import hashlib
import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from typing import Literal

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
_FILLER = re.compile(
    r"^(?:[Tt]here(?:'s| is| are) )?(?:(?:[Aa]n?|[Tt]he) (?=[a-z]))?|(?<= )(?:an?|the) (?=[a-z])|(?<=[^\W\d]),(?= )"
)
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
    return name_key(without_tags(title) or title)


def tags(text: str) -> frozenset[str]:
    return frozenset(tag.lower() for tag in _TAG.findall(text)) if "#" in text else frozenset()


def value_tags(found: frozenset[str]) -> frozenset[str]:
    """Keep the tags that number a thing, as in the heading `Unit #B2`."""
    return frozenset(tag for tag in found if len(tag) == 1 or any(map(str.isdigit, tag)))


def without_tags(text: str) -> str:
    return " ".join(_TAG.sub("", text).split()) if "#" in text else text


def without_own_tags(text: str) -> str:
    if "#" not in text:
        return text
    return " ".join(_TAG.sub(lambda tag: "" if tag[1].lower() in OWN_TAGS else tag[0], text).split())


def without_tag(text: str, tag: str) -> str:
    return re.sub(rf"(?<![ \t])[ \t]*(?<![\w&/#])#{re.escape(tag)}(?![\w-])", "", text, flags=re.IGNORECASE)


def with_tag(text: str, tag: str) -> str:
    if tag in tags(text):
        return text
    first, newline, rest = text.partition("\n")
    return f"{first} #{tag}{newline}{rest}"


def gist(text: str) -> str:
    """Make a key for a statement: its text without our tags, case, articles, `there is`, commas or a closing stop.

    Nothing that could be a number, a name or a negation is dropped; "Lot A" keeps its A.
    """
    bare = _FILLER.sub("", without_own_tags(plain(text)))
    return bare.casefold().rstrip(" .!") or text


def links(text: str) -> list[str]:
    return [target.strip() for target in _LINK.findall(text)]


def relinked(text: str, target: Callable[[str], str]) -> str:
    """Give each link the target that `target` returns for its present one. Its caption and heading stay."""
    return _LINK.sub(lambda link: link[0].replace(link[1].strip(), target(link[1].strip()), 1), text)


def label(text: str) -> str | None:
    """Return the key of `Gate code: 4471`, of `Gate code - 4471` or of a table row."""
    found = _LABEL.match(plain(text))
    return name_key(found[1]) if found else None


def is_labelled(text: str, key: str) -> bool:
    """Tell whether the text states the value of `key`, also as in `The gate code is 4471`."""
    wanted = name_key(key)
    if label(text) == wanted:
        return True
    opening = name_key(text[: len(key) * 2 + 20]).removeprefix("the ")
    return opening.startswith(wanted + " ") and bool(re.match(r"(is|are) |\d{3}", opening[len(wanted) + 1 :]))


def value_of(text: str, key: str) -> str:
    """Return what a text gives as the value of `key`, exactly as written but for our tags."""
    line = without_own_tags(plain(text))
    if (found := _LABEL.match(line)) and name_key(found[1]) == name_key(key):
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
