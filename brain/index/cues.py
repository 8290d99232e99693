"""Read the words around a name, which tell whether a name is meant and of what kind."""

import re
from collections.abc import Container
from functools import cached_property

from brain.text import name_words as lists
from brain.text.names import Word, is_ordinary, is_telling, tokenize, unit_label
from brain.text.terms import is_past
from brain.text.wordlists import AUXILIARIES, CONTRACTIONS

_MAX_WORDS = 400
_SENTENCE_END = re.compile(r"[.!?:\n]")
_NAME_END = re.compile(r"[;!?\n(]")
_MARKS_A_FIGURE = re.compile(r"[$€£]\s*$|\d[-/:.,]$")
_CONTINUES_A_FIGURE = re.compile(r"[/:.,]\d|\s*%")
_ROOMS = frozenset({"bed", "bedroom", "br", "bath", "floor", "car"})
_NO_WORD = Word("", "", 0, 0)


class Cues:
    """A text as tokens. A position is a token's number; a name runs from `first` up to but not including `last`."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = tokenize(text)[:_MAX_WORDS]

    def __getitem__(self, position: int) -> Word:
        return self.tokens[position] if 0 <= position < len(self.tokens) else _NO_WORD

    def gap(self, position: int) -> str:
        """What stands between a token and the one before it."""
        return self.text[self[position - 1].end : self[position].start] if position < len(self.tokens) else "."

    def before(self, first: int) -> Word:
        """The word directly before, with nothing but a space or an abbreviation's dot between."""
        is_title = self[first - 1].word in lists.TITLES
        return self[first - 1] if not self.gap(first).strip(" \t." if is_title else " \t") else _NO_WORD

    def after(self, last: int) -> Word:
        return self[last] if not self.gap(last).strip(" \t") else _NO_WORD

    def typed(self, first: int, last: int) -> str:
        return self.text[self[first].start : self[last - 1].end]

    def joins(self, position: int) -> bool:
        """Whether a name can go on from the token before to this one."""
        gap = self.gap(position)
        return not _NAME_END.search(gap) and not ("," in gap and self._parts_clauses(position))

    def _parts_clauses(self, position: int) -> bool:
        """The comma of `Acme, Inc.` or `Chen, Mei` is inside a name, and that of `sure, lock it` is not."""
        before, word = self[position - 1], self[position]
        return before.is_number or (is_telling(word) and (is_ordinary(before) or is_ordinary(word)))

    def is_figure(self, position: int) -> bool:
        """Whether a number is an amount, a date, a time or a count, and so no house's or unit's."""
        token = self[position]
        return token.is_number and bool(
            _MARKS_A_FIGURE.search(self.text[max(token.start - 3, 0) : token.start])
            or _CONTINUES_A_FIGURE.match(self.text, token.end)
            or (token.word.isdigit() and self.after(position + 1).key in lists.MEASURES - _ROOMS)
            or (self.sizes_a_home(position) and len(token.word) < 3)
            or (self.after(position + 1).word in ("to", "or") and self[position + 2].is_number)
            or token.word.lstrip("0123456789") in ("am", "pm", "k", "x")
        )

    def sizes_a_home(self, position: int) -> bool:
        """`2 bedroom`, `3 car`. Beside a building's name, it may be a unit and the room in it all the same."""
        return self[position].word.isdigit() and self.after(position + 1).key in _ROOMS

    def may_count(self, last: int) -> bool:
        """In `casa azul 2 radiators cold`, the number may count the radiators. Nobody reports 305 of them."""
        after = self.after(last)
        is_plural = after.word == after.key + "s" and is_telling(after)
        is_thing = is_plural and not any(after.word in words for words in (lists.AFTER_SOMEBODY, lists.WEEKDAYS))
        is_large = self[last - 1].word.isdigit() and len(self[last - 1].word) > 2
        return not is_large and (is_thing or self.sizes_a_home(last - 1))

    def is_a_letter(self, position: int) -> bool:
        """Whether a word is a letter that can be a unit's label, unlike the `a` of "a leak" and of "a/c"."""
        word = self[position].word
        is_word = word == "i" or (word in "auyon" and not self.typed(position, position + 1).isupper())
        return len(word) == 1 and word.isalpha() and not is_word and not self.gap(position + 1).startswith(("/", "'"))

    def is_possessive(self, last: int) -> bool:
        return self.typed(last - 1, last).lower().endswith(("'s", "’s"))

    def is_marked_as_unit(self, position: int) -> bool:
        return self.gap(position).rstrip().endswith("#") or (
            self[position - 1].key in lists.UNIT_WORDS
            and not self.gap(position).strip(" .#:-")
            and (self[position].is_number or self[position - 1].key not in ("no", "num", "number", "room", "rm"))
        )

    def labels(self, position: int) -> list[tuple[str, int]]:
        """The unit labels that may start here, each with its end, the longer first."""
        ends = (position + 2, position + 1) if self.gap(position + 1) in ("-", " ") else (position + 1,)
        return [(label, end) for end in ends if (label := unit_label(self.tokens[position:end]))]

    @cached_property
    def _has_telling_case(self) -> bool:
        """In a heading or a text in capitals, a capital letter marks no name."""
        initials = [self.text[token.start] for token in self.tokens if not token.is_number]
        return sum(map(str.isupper, initials)) <= max(2, 0.6 * len(initials)) and not self.text.isupper()

    def is_capitalised(self, position: int) -> bool:
        """Whether the word has a capital letter that the start of a sentence does not explain."""
        is_inside = 0 < position < len(self.tokens) and not _SENTENCE_END.search(self.gap(position))
        return is_inside and self._has_telling_case and self.text[self[position].start].isupper()

    def points_to_a_place(self, first: int) -> bool:
        """`at the annex`, `@ birchwood`."""
        start = first - (self.before(first).word in ("the", "el", "la"))
        if self[first].word in lists.TIMES_OF_DAY and not self.is_capitalised(first):
            return False
        return self.before(start).word in lists.AT or "@" in self.gap(start)

    def points_to_somebody(self, first: int, last: int) -> bool:
        """`mrs frost`, `call summit`, `bill says`."""
        before = self.before(first).word
        is_subject = self.after(last).word in lists.AFTER_SOMEBODY and before not in lists.DETERMINERS
        return before in lists.TITLES or before in lists.BEFORE_SOMEBODY or is_subject

    def is_part_of_another_name(self, first: int, last: int, harmless: Container[str]) -> bool:
        """`Maple Ave` for Maple Court, `Joe Smith` for Joe Tedesco, `mike patel` for Raj Patel, `tenant joe`."""
        before, after = self.before(first), _NO_WORD if self.is_possessive(last) else self.after(last)
        if not lists.PLACE_ENDINGS.isdisjoint((after.key, after.word)) or before.key in lists.STRANGERS:
            return True
        if lists.other_first_names(before.word) and not is_ordinary(before):
            return True
        # A sentence starts with a capital anyway, so there only a word that is not an everyday one counts.
        is_opening_name = (
            self.is_capitalised(first) and self.typed(first - 1, first).istitle() and not is_ordinary(before)
        )
        is_named = (is_opening_name and not is_past(before.word)) or self.is_capitalised(first - 1)
        known = (lists.WEEKDAYS, lists.TITLES, lists.BEFORE_SOMEBODY, harmless)
        return any(
            is_name and is_telling(word) and not any(word.key in words or word.word in words for words in known)
            for word, is_name in ((before, is_named), (after, self.is_capitalised(last)))
        )

    def is_from_elsewhere(self, last: int) -> bool:
        """`Margaret from the housing authority`."""
        link, following = self.after(last).word, self[last + 1]
        return link in ("from", "at") and (
            following.word == "the" or (link == "from" and self.is_capitalised(last + 1))
        )

    def may_be_somebody(self, first: int, last: int, nouns: Container[str]) -> bool:
        """Whether a word stands where a name can: it opens a clause, follows a preposition, or comes before a verb."""
        before, after = self.before(first), self.after(last).word
        is_verb = after in AUXILIARIES or after in CONTRACTIONS or is_past(after) or self.is_possessive(last)
        is_free = not before.word or before.is_number or before.key in nouns or before.word in lists.BEFORE_A_NAME
        return (
            is_verb
            or is_free
            or before.word in lists.DETERMINERS
            or is_past(before.word)
            or before.word.endswith("ing")
        )
