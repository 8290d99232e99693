"""Name what an erasure leaves although it resembles the text, in the files and in history."""

import re
from collections.abc import Iterator, Sequence

from brain.erase import phones
from brain.erase.phrase import Phrase, punctuated, readings, unstroked
from brain.erase.targets import free_text
from brain.store.journal import is_segment, observations_in
from brain.text.normalize import count

_MAX_NAMED = 10
_LONGER = "the text is part of a longer word or number"
_RESPELLED = "the text may stand in another spelling"
# Letters that are written for one another, as in Müller and Mueller. Accents and strokes are gone by now.
_ALIKE = ("a[ae]?|æ", "oe?|œ", "ue?", "th|þ", "d|ð")
_LETTER = re.compile("|".join((*_ALIKE, r"\S")))


class NearMisses:
    def __init__(self, phrase: Phrase | None) -> None:
        self._phrase = phrase
        self._respelled = _respellings(phrase.text) if phrase else None
        self._in_files: set[tuple[str, str]] = set()
        self._in_history: set[tuple[str, str]] = set()
        self._in_commits: set[str] = set()
        # Release 21e726f follows an erasure without a search if it finds the text in the new history.
        self.mislead_last_release = False
        self._literal = Phrase(phrase.text, respells=False) if phrase else None

    def __bool__(self) -> bool:
        return bool(self._in_files or self._in_history or self._in_commits)

    def note_file(self, path: str, data: bytes, is_current: bool) -> None:
        """Look at one version of a file, as the erasure leaves it."""
        if not is_segment(path):
            kind = self._note(data) or self._note(path)
        elif kind := self._kind(data):
            # A journal's ids and times are full of digits that nobody wrote.
            kind = self._note("\n0x0\n".join(map(free_text, observations_in(path, data))))
        if kind:
            (self._in_files if is_current else self._in_history).add((kind, path))

    def note_commit(self, said: str) -> None:
        if kind := self._note(said):
            self._in_commits.add(kind)

    def _note(self, content: str | bytes) -> str:
        kind = self._kind(content)
        if kind == _LONGER and self._literal and not self.mislead_last_release:
            self.mislead_last_release = any(map(self._literal.words_span, readings(content)))
        return kind

    def _kind(self, content: str | bytes) -> str:
        if not self._phrase or not self._respelled:
            return ""
        if self._phrase.is_inside_a_word(content):
            return _LONGER
        return _RESPELLED if any(self._respelled.search(unstroked(text)) for text in readings(content)) else ""

    def sentences(self) -> Iterator[str]:
        for kind in (_LONGER, _RESPELLED):
            for opening, places in (("", self._in_files), ("the history of ", self._in_history - self._in_files)):
                if paths := sorted(path for found, path in places if found == kind):
                    yield f"{opening}{listed(paths)}, where {kind}"
            if kind in self._in_commits:
                yield f"the message or author of a commit, where {kind}"


def listed(paths: Sequence[str]) -> str:
    more = f" and {count(len(paths) - _MAX_NAMED, 'other file')}" if len(paths) > _MAX_NAMED else ""
    return ", ".join(paths[:_MAX_NAMED]) + more


def _respellings(text: str) -> re.Pattern[str]:
    if digits := phones.local_part(punctuated(text)):
        return re.compile(" *+".join(digits))
    words = ("".join(map(_alike, _LETTER.findall(word))) for word in unstroked(text).split())
    return re.compile(" *+".join(words) + "(?![^ ])")


def _alike(letter: str) -> str:
    return next((f"(?:{letters})" for letters in _ALIKE if re.fullmatch(letters, letter)), letter)
