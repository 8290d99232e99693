"""Read which lock or account a line gives the secret of, so that two wordings of one label can be matched."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from brain.text.code import is_block
from brain.text.normalize import plain, without_own_tags, words
from brain.text.secrets import may_hold_a_code
from brain.text.wordlists import CODE_WORDS, LABEL_FILLER, LOCKS, PASSWORD_WORDS, PLACES, SIDES, SPELLINGS

_MAX_CHARS = 300
_ASIDE = re.compile(
    r"\((?:from|until) [^()]*\)| -- .*|\b(?:was|not|instead of) #?\d{3,}(?=\)|\.?$)|\bfrom #?\d{3,}(?= to )", re.I
)
_SEPARATOR = re.compile(r"(?:[:=|]|\s(?:-|is|are|(?:changed|set|reset) to)\s)(?:[\s:*]|now\b)*", re.I)
_CODE = re.compile(r"(?<![\w#*-])(?=[\w#*!@$%&-]*\d)[\w#*][\w#*!@$%&-]{2,}")
_NUMBERED = re.compile(r"\b(?:unit|apt|apartment|suite|ste|building|bldg|for|at|on)\.? $", re.I)
_JOINED = re.compile(r"\b(?:(lock|key|mail) (box|pad|safe)|(wi) (fi))\b")
_YEAR = re.compile(r"20\d\d")
_KIND_WORDS = CODE_WORDS | PASSWORD_WORDS


@dataclass(frozen=True)
class StatedSecret:
    """A secret's value as written, with the words that count before it and after it."""

    label: tuple[str, ...]
    value: str
    remark: tuple[str, ...]

    def at(self, place: tuple[str, ...]) -> "StatedSecret":
        """Count the place that its heading names as part of the label."""
        return StatedSecret((*(word for word in place if word not in self.label), *self.label), self.value, self.remark)

    def lock_keys(self) -> set[Hashable]:
        """List keys of which two secrets for the same lock share at least one."""
        return {_key(self.label + self.remark), _key(self.label)}

    def is_same_lock(self, other: "StatedSecret") -> bool:
        """Tell whether both surely name one lock. `Gate code` is not `Back gate code`."""
        if _key(self.label + self.remark) == _key(other.label + other.remark):
            return True
        is_advice = not (self.remark and other.remark) and not any(map(_names_a_place, self.remark + other.remark))
        return is_advice and _key(self.label) == _key(other.label)


def stated_secret(text: str, names: Iterable[str] = ()) -> StatedSecret | None:
    """Split a line that gives a code or a password. `names` are those of its document, which a label may repeat."""
    line = _ASIDE.sub("", without_own_tags(plain(text))).strip()
    span = _value_span(line) if len(line) <= _MAX_CHARS and not is_block(text) else None
    if span is None:
        return None
    before, after = line[: span[0]], line[span[1] :]
    if not words(before):
        before, after = after, ""
    if _KIND_WORDS.isdisjoint(words(before)) and not may_hold_a_code(line):
        return None
    names = tuple(names)
    # "for the annex" belongs to the label wherever it stands.
    if re.match(r"[\s,(]*(?:for|at|on|in|opens)\b", after, re.I):
        before, after = f"{before} {after}", ""
    return StatedSecret(_telling(before, names), line[span[0] : span[1]].rstrip(".,;"), _telling(after, names))


def place_in(heading: str) -> tuple[str, ...]:
    """Return a heading's words if it tells one place from another, as `Unit 2` does and `Access` does not."""
    said = _telling(heading, ())
    is_numbered = any(_is_identifier(word) and not _YEAR.fullmatch(word) for word in said)
    return said if is_numbered or (SIDES | PLACES - {"building", "unit"}).intersection(said) else ()


def _is_identifier(word: str) -> bool:
    """Tell whether a word numbers a thing, as in `Lot B` and `Unit 12`."""
    return len(word) == 1 or any(map(str.isdigit, word))


def _value_span(line: str) -> tuple[int, int] | None:
    separators = list(_SEPARATOR.finditer(line))
    for separator in separators:
        if code := _CODE.match(line, separator.end()):
            return code.span()
    # A password need hold no digit.
    for separator in separators[:1]:
        is_password = not PASSWORD_WORDS.isdisjoint(words(line[: separator.start()]))
        if is_password and (":" in separator[0] or " " not in line[separator.end() :]):
            return separator.end(), len(line)
    codes = [code for code in _CODE.finditer(line) if not _NUMBERED.search(line[: code.start()])]
    if not codes and (last := re.search(r"\b(?:password|pw|pwd) (\S+)$", line, re.I)):
        return last.span(1)
    return codes[-1].span() if codes else None


def _telling(text: str, names: Iterable[str]) -> tuple[str, ...]:
    said = f" {' '.join(words(re.sub(r'^A (?=[a-z])', '', text)))} "
    for name in sorted(names, key=len, reverse=True):
        said = said.replace(f" {' '.join(words(name))} ", " ")
    said = _JOINED.sub(lambda found: found[0].replace(" ", ""), said)
    spelt = ("password" if word in PASSWORD_WORDS else SPELLINGS.get(word, word) for word in said.split())
    return tuple(word for word in spelt if word not in LABEL_FILLER and word not in CODE_WORDS)


def _key(label: tuple[str, ...]) -> Hashable:
    # With two numbers the order matters: unit 1 of building 2 is not unit 2 of building 1.
    if sum(map(_is_identifier, label)) > 1:
        return label
    implied = {"keypad", "access", "door"} if "room" in label else {"keypad", "access"}
    return frozenset(label) - implied or frozenset(label)


def _names_a_place(word: str) -> bool:
    return _is_identifier(word) or word in SIDES or word in PLACES or bool(re.fullmatch(LOCKS, word))
