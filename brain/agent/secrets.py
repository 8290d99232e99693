"""Tell whether a text gives away a sensitive line that was recalled."""

import re
from collections.abc import Iterator

from brain.text.code import sub_outside
from brain.text.normalize import plain, without_own_tags, without_tags, words

_RUN_WORDS = 4
# Anything shorter occurs by chance: a unit's number, a day of the month, a "yes".
_CODE_CHARS, _VALUE_CHARS = 3, 4
_VALIDITY = re.compile(r"\((?:from|until) \d[^)]*\)", re.IGNORECASE)
_LABEL_END = re.compile(r"[:：=|]| (?:is|are|-) ")


class Secrets:
    """The sensitive lines that a model has been shown."""

    def __init__(self) -> None:
        self._runs: set[str] = set()
        self._codes: dict[str, re.Pattern[str]] = {}

    def __bool__(self) -> bool:
        return bool(self._runs)

    def add(self, text: str) -> None:
        """Guard a line: its words in a row, the value after its label, and each code in it."""
        lines = sub_outside(_VALIDITY, "", text).splitlines()
        # A `#word` may be the secret itself, or only a label that a copy leaves out.
        for line in {plain(bare(line)) for line in lines for bare in (without_own_tags, without_tags)}:
            said = words(line)
            starts = range(max(len(said) - _RUN_WORDS, 0) + 1) if said else ()
            self._runs.update(f" {' '.join(said[start : start + _RUN_WORDS])} " for start in starts)
            self._codes.update((code, _pattern(code)) for code in _codes(line))

    def are_in(self, text: str) -> bool:
        """Whether the text holds any of them, apart from case, spacing and punctuation."""
        said = f" {' '.join(words(text))} "
        return any(run in said for run in self._runs) or any(code.search(said) for code in self._codes.values())


def _codes(line: str) -> Iterator[str]:
    for token in line.split():
        for code in ("".join(words(token)), *words(token)):
            if len(code) >= _CODE_CHARS and any(map(str.isdigit, code)):
                yield code
    # A password need hold no digit.
    for part in _LABEL_END.split(line)[1:]:
        for value in (part, re.split(r"[,;(]|\. ", part)[0]):
            if len(code := "".join(words(value))) >= _VALUE_CHARS:
                yield code


def _pattern(code: str) -> re.Pattern[str]:
    """4471 is in `44-71` and `pin4471`, and not in `14471`."""
    before, after = (r"\d" if end.isdigit() else "[a-z]" for end in (code[0], code[-1]))
    return re.compile(rf"(?<!{before}){' ?'.join(map(re.escape, code))}(?!{after})")
