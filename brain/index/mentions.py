"""Find the documents that a text refers to.

1. Look up the longest known form at each word. One word of it may be a nickname or a typo.
2. Let the words around it narrow the documents that it fits, and decide whether a name is meant at all.
3. Give each unit label to its building.

Where two documents fit, or a name may not be meant, the mention has candidates and no document.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from brain.config import Config
from brain.index.cues import Cues
from brain.index.listing import Listing
from brain.index.name_forms import NameForms
from brain.text import name_words as lists
from brain.text.names import MAX_NAME_WORDS, Word, form_of, is_ordinary, is_telling, tokenize
from brain.text.wordlists import STOP_WORDS

# A shorter word is one slip away from too many others to be taken for a name by itself.
_TYPO_ALONE, _TYPO_IN_A_NAME = 6, 4
_MAX_TYPOS = 12
_SHORT_STREET = 6
_FAR = 1000
_MIXED_LABEL = re.compile(r"\d[a-z]|[a-z]\d")


@dataclass(frozen=True)
class Mention:
    """Words that refer to a document. `candidates` are all that fit; `doc` is `None` unless one is surely meant."""

    text: str
    doc: str | None
    candidates: tuple[str, ...]
    # Where it stands in the text; whether it rests on a typo, a nickname or a unit's label alone; and
    # whether it is a name at all, rather than ordinary words that may be one.
    _span: tuple[int, int] = field(default=(0, 0), repr=False, compare=False)
    _is_guess: bool = field(default=False, repr=False, compare=False)
    _is_name: bool = field(default=True, repr=False, compare=False)


@dataclass
class _Match:
    first: int
    last: int
    listings: list[Listing]
    is_sure: bool = True
    is_whole: bool = False
    is_guess: bool = False
    # Something speaks against it, so no unit label or parent can make it sure.
    is_refuted: bool = False


class Resolver:
    def __init__(self, text: str, forms: NameForms, config: Config) -> None:
        self._text = Cues(text)
        self._forms = forms
        self._config = config

    def mentions(self, within: Listing | None = None) -> list[Mention]:
        names = list(self._names())
        matches = self._with_units(names, within)
        sure = [match.listings[0] for match in matches if match.is_sure and len(match.listings) == 1]
        for match in names:
            self._narrow_to_children(match, sure)
        return [self._mention(match) for match in sorted(matches, key=lambda match: match.first)]

    def _mention(self, match: _Match) -> Mention:
        text, ids = self._text, tuple(listing.id for listing in match.listings)
        doc = ids[0] if match.is_sure and len(ids) == 1 else None
        is_name = match.is_sure or not all(map(self._is_ordinary, text.tokens[match.first : match.last]))
        span = text[match.first].start, text[match.last - 1].end
        return Mention(text.text[slice(*span)], doc, ids, span, match.is_guess, is_name)

    # Step 1: forms

    def _names(self) -> Iterator[_Match]:
        text, others = self._text, self._other_spellings()
        spans = [list(self._spans(first, others)) for first in range(len(self._text.tokens))]
        known = self._forms.known({form for starting in spans for form, _, _ in starting})
        position = 0
        while position < len(spans):
            fitting = (self._match(position, *span, others) for span in reversed(spans[position]) if span[0] in known)
            matches = filter(None, fitting)
            if match := next(matches, None):
                # A unit that is called by its building's name and a label is left to step 3, which reads the label.
                shorter = next(matches, None) if text.labels(match.last - 1) else None
                if shorter and shorter.is_sure and len(shorter.listings) == 1:
                    units = self._units(shorter.listings[0], text.labels(shorter.last))
                    match = shorter if [unit for unit, _ in units] == match.listings else match
                yield match
            position = match.last if match else position + 1

    def _other_spellings(self) -> dict[int, list[str]]:
        """For each word that no name has, the words of names that it may be a nickname or a typo of."""
        text = self._text
        known, found, tried = self._forms.known({token.key for token in text.tokens}), {}, 0
        for position, token in enumerate(text.tokens):
            found[position] = [tokenize(name)[0].key for name in lists.other_first_names(token.word)]
            is_unknown = token.key not in known and not self._is_ordinary(token)
            is_in_a_name = any(text[n].key in known or text[n].is_number for n in (position - 1, position + 1))
            is_long = len(token.word) >= (_TYPO_IN_A_NAME if is_in_a_name else _TYPO_ALONE)
            if is_unknown and is_long and token.key.isalpha() and len(token.key) < 20 and tried < _MAX_TYPOS:
                found[position] += self._forms.typos_of(token.key)
                tried += 1
        known = self._forms.known({word for words in found.values() for word in words})
        return {position: sorted(known.intersection(words)) for position, words in found.items()}

    def _spans(self, first: int, others: dict[int, list[str]]) -> Iterator[tuple[str, int, bool]]:
        """Each form that may start here, with its end and whether it is a guess. The likeliest comes last."""
        text, keys = self._text, list[str]()
        if text[first].is_number and (text.is_marked_as_unit(first) or text.gap(first).rstrip().endswith("$")):
            return
        for last in range(first + 1, min(first + MAX_NAME_WORDS, len(text.tokens)) + 1):
            if keys and not text.joins(last - 1):
                return
            keys.append(text[last - 1].key)
            for place in range(len(keys)):
                for other in others[first + place]:
                    yield form_of([*keys[:place], other, *keys[place + 1 :]]), last, True
            yield form_of(keys), last, False

    # Step 2: cues

    def _match(self, first: int, form: str, last: int, is_guess: bool, others: dict[int, list[str]]) -> _Match | None:
        text, tokens = self._text, self._text.tokens[first:last]
        if self._is_label(first, last) or (last - first > 1 and text.is_figure(last - 1)):
            return None
        listings, is_whole, is_street, has_more = self._forms.fitting(form)
        if not is_whole and all(token.key in self._config.topics.words for token in tokens):
            # "Boiler" is no short name for Old Town Boiler, though "water" may be for Water Tower Lofts.
            listings = list(filter(self._is_site, listings))
        is_filler = all(token.word in STOP_WORDS for token in tokens)
        if not listings or is_filler or (not is_whole and tokens[0].word in STOP_WORDS):
            return None
        if is_guess and len(tokens) == 1 and not self._may_stand_for(tokens[0], form, listings):
            return None
        is_numbered = self._has_another_number(first, listings)
        is_address = (is_street and not is_whole) or text.after(last).key in lists.PLACE_ENDINGS
        if is_numbered and is_address:
            return None  # 18 Elm is not 14 Elm, nor a candidate for it.
        # `89 Acequia` is the building, though its unit `89 Acequia Casita` starts the same way.
        below = {
            unit for d in listings if listings[1:] and self._is_site(d) for unit in self._forms.children(d.id, form)
        }
        listings = [listing for listing in listings if listing not in below]
        match = _Match(first, last, listings, is_whole=is_whole and not is_guess, is_guess=is_guess)
        if not is_whole:
            self._extend(match, others)
        is_pointed_to = self._narrow_by_kind(match)
        match.is_refuted = (
            has_more or (is_numbered and (is_street or not is_whole)) or self._is_another(match, is_whole)
        )
        # The name of a street by itself may be any word.
        is_bare_street = is_street and not is_whole and text[match.last - 1].key not in lists.PLACE_ENDINGS
        if is_bare_street and not any(tokens[0].word in d.name.lower().split()[:1] for d in match.listings):
            is_rare = len(form) > _SHORT_STREET and not all(map(self._is_ordinary, tokens))
            before = text.before(first).word
            is_meant = before in ("on", "off") or (is_rare and before not in ("in", *lists.DETERMINERS))
        else:
            is_meant = self._is_meant(match)
        match.is_sure = not match.is_refuted and (is_pointed_to or is_meant)
        return match

    def _extend(self, match: _Match, others: dict[int, list[str]]) -> None:
        """Take in the next words for as long as they are parts of the same name, as in `Bob Whitcomb`."""
        while is_telling(word := self._text.after(match.last)):
            fitting = (self._forms.fitting(key).listings for key in (word.key, *others[match.last]))
            if not (shared := {listing for found in fitting for listing in found}.intersection(match.listings)):
                return
            match.is_guess |= not self._forms.known([word.key])
            match.listings, match.last = [d for d in match.listings if d in shared], match.last + 1

    def _is_another(self, match: _Match, is_whole: bool) -> bool:
        """Whether the words around it show that another address or person of a like name is meant."""
        text, first, last = self._text, match.first, match.last
        if text[first].is_number:
            is_range = text.gap(first) in ("-", "/") and text[first - 1].is_number
            return is_range or (not is_whole and text.after(last).key in lists.PLACE_ENDINGS)
        if all(map(self._is_site, match.listings)):
            return not is_whole and text.is_part_of_another_name(first, last, self._config.topics.words)
        if text.after(last).word in ("estate", "place"):  # Somebody's, as in "the Thibodeau estate".
            return False
        is_stranger = last - first == 1 and text.is_from_elsewhere(last) and not text.points_to_somebody(first, last)
        return not is_whole and (is_stranger or text.is_part_of_another_name(first, last, ()))

    def _is_label(self, first: int, last: int) -> bool:
        """Whether the words are only a unit's label, which is for step 3."""
        start = first + (self._text[first].key in lists.UNIT_WORDS)
        return any(end == last and self._forms.known([label]) for label, end in self._text.labels(start))

    def _may_stand_for(self, token: Word, word: str, listings: list[Listing]) -> bool:
        if lists.other_first_names(token.word):
            return not any(map(self._is_site, listings))
        return len(token.word) >= _TYPO_ALONE and not self._is_ordinary(token._replace(word=word, key=word))

    def _has_another_number(self, first: int, listings: list[Listing]) -> bool:
        """Whether a house number stands before the name of a place, which that place does not have."""
        text = self._text
        number = first - 1 - (text.before(first).key in lists.DIRECTIONS)
        if not text.before(number + 1).is_number or text.is_marked_as_unit(number) or text.is_figure(number):
            return False
        return any(self._is_site(d) and not self._units(d, text.labels(number)[-1:]) for d in listings)

    def _narrow_by_kind(self, match: _Match) -> bool:
        """Keep the documents of the kind that the words around point to, and say whether they point to any."""
        text, topics, after = self._text, self._config.topics, self._text.after(match.last)
        kept: list[Listing] = []
        if text.points_to_a_place(match.first):
            # In "at the garden gate" and "at the pool", the word is no building's name.
            is_thing = text[match.last - 1].key in topics.words or (
                text.before(match.first).word == "the" and is_telling(after)
            )
            kept = [] if is_thing and not match.is_whole else list(filter(self._is_site, match.listings))
        elif text.points_to_somebody(match.first, match.last):
            kept = [listing for listing in match.listings if not self._is_site(listing)]
        elif (trade := topics.find(after.word)) and text.before(match.first).word not in ("a", "an"):
            kept = [d for d in match.listings if trade in map(topics.find, d.name.split())]
        match.listings = kept or match.listings
        return bool(kept)

    def _is_meant(self, match: _Match) -> bool:
        """Whether words that nothing points to are meant as a name."""
        text, first, last = self._text, match.first, match.last
        if last - first == len(text.tokens) or (text[first].is_number and last - first > 1):
            return True
        if text[first].is_number:
            return len(text[first].word) > 3 and not text.is_figure(first)
        first += text[first].word in lists.DETERMINERS and last - first > 1
        tokens, before, after = text.tokens[first:last], text.before(first).word, text.after(last)
        is_site = all(map(self._is_site, match.listings))
        if before in lists.DETERMINERS and not (match.is_whole or is_site):
            # "The Whitlocks" and "the Marlow invoice" are names, and "a roadrunner in the hall" is none.
            is_family = (
                tokens[-1].word == tokens[-1].key + "s" and tokens[-1].word not in match.listings[0].name.lower()
            )
            if before != "the" or not (is_family or is_telling(after) or after.key in lists.GENERIC):
                return False
        are_ordinary = all(self._is_ordinary(token) and token.word.isalpha() for token in tokens)
        if text.is_capitalised(first):
            return not are_ordinary or is_site or match.is_whole or before not in lists.DETERMINERS
        if not are_ordinary:
            # No list holds every ordinary word, so one that may be somebody's name must also stand like one.
            is_single = len(tokens) == 1 and not is_site and not match.is_whole
            return not is_single or text.may_be_somebody(first, last, self._config.topics.words)
        if len(tokens) == 1:
            return text.is_possessive(last) and (first > match.first or before not in lists.DETERMINERS)
        if match.is_whole or tokens[-1].key in lists.PLACE_ENDINGS:
            return before not in ("a", "an")
        return before not in lists.DETERMINERS and after.word != "of"

    def _is_ordinary(self, token: Word) -> bool:
        return is_ordinary(token) or token.key in self._config.topics.words

    def _is_site(self, listing: Listing) -> bool:
        return self._config.is_site(listing.id, listing.type, listing.parent)

    # Step 3: units

    def _units(self, building: Listing, labels: list[tuple[str, int]]) -> list[tuple[Listing, int]]:
        """The building's units of the first label that it has, each with that label's end."""
        found = ([(unit, end) for unit in self._forms.children(building.id, label)] for label, end in labels)
        return next(filter(None, found), [])

    def _with_units(self, names: list[_Match], within: Listing | None) -> list[_Match]:
        text, taken = self._text, {n for match in names for n in range(match.first, match.last)}
        sites = [match for match in names if any(map(self._is_site, match.listings))]
        sites += [_Match(-_FAR, -_FAR, [within])] if within else []
        found, listed = list(names), -1
        for position in range(len(text.tokens)):
            is_marked = text.is_marked_as_unit(position) or self._continues_a_list(position, listed)
            goes_on = is_marked and text.after(position + 1).word in ("of", "in", "to", "or")
            follows_a_name = any(match.last == position for match in sites)
            is_room = text.sizes_a_home(position) and (is_marked or follows_a_name)
            is_figure = text.is_figure(position) and not (goes_on or is_room)
            if position in taken or is_figure or not (labels := text.labels(position)):
                continue
            start = position - (text[position - 1].key in lists.UNIT_WORDS and position - 1 not in taken)
            beside = next((m for m in sites if any(self._is_beside(m, start, end) for _, end in labels)), None)
            is_label = is_marked or bool(
                _MIXED_LABEL.search(labels[0][0]) and " " not in text.typed(position, labels[0][1])
            )
            is_bare = beside and (text[position].is_number or (follows_a_name and text.is_a_letter(position)))
            if not (is_label or is_bare or self._is_dwelt_in(position, sites)):
                continue
            building = beside or min(sites, key=lambda m: self._distance(m, start), default=None)
            if unit := self._unit_of(building, start, labels, is_label) if building else self._lone_unit(start, labels):
                listed = unit.last
                taken.update(range(unit.first, unit.last))
                if beside and beside in found and unit.is_sure == beside.is_sure:
                    found.remove(beside)
                    unit.first, unit.last = min(unit.first, beside.first), max(unit.last, beside.last)
                found.append(unit)
        return found

    def _is_dwelt_in(self, position: int, sites: list[_Match]) -> bool:
        """`the tenant in 305`, where the text surely names a building."""
        text = self._text
        is_number = text[position].word.isdigit() and not text.may_count(position + 1)
        return is_number and text.before(position).word in ("in", "en") and any(match.is_sure for match in sites)

    def _continues_a_list(self, position: int, end_of_label: int) -> bool:
        """`units 2 and 3`, `apt 2 & 3`, `201, 202`."""
        text = self._text
        is_next = position == end_of_label and text.gap(position).strip() in ("&", "+", ",")
        # In "apt 4, 2 outlets dead" the comma opens a clause, so only numbers of one length make a list.
        is_next &= "," not in text.gap(position) or len(text[position].word) == len(text[position - 1].word)
        is_joined = position == end_of_label + 1 and text[position - 1].word in ("and", "y")
        return (is_next or is_joined) and text[position].is_number and not text.may_count(position + 1)

    def _is_beside(self, building: _Match, first: int, last: int) -> bool:
        if building.last == first:
            return not self._text.gap(first).strip(" \t,.#:/(-–—")
        if building.first == last + 1:
            return self._text[last].word in ("at", "in", "of", "en") and (
                self._text.is_marked_as_unit(first + 1) or len(self._text[first].word) > 2
            )
        return building.first == last and not self._text.gap(last).strip(" \t,-–@")

    def _distance(self, building: _Match, position: int) -> tuple[bool, int]:
        """A label belongs to the nearest name that is surely meant, if there is one."""
        return not building.is_sure, min(abs(building.last - position), abs(building.first - position - 2))

    def _unit_of(self, building: _Match, first: int, labels: list[tuple[str, int]], is_label: bool) -> _Match | None:
        units = [unit for listing in building.listings for unit in self._units(listing, labels)]
        if not units:
            return None
        sites = list(filter(self._is_site, building.listings))
        if (
            not building.is_refuted
            and len(sites) == 1
            and (is_label or len(building.listings) == 1 or building.last == first)
        ):
            building.listings, building.is_sure = sites, True
        may_count = not is_label and self._text.may_count(units[0][1])
        is_sure = building.is_sure and len(building.listings) == 1 and not may_count
        return _Match(first, units[0][1], [unit for unit, _ in units], is_sure, is_guess=building.is_guess)

    def _lone_unit(self, first: int, labels: list[tuple[str, int]]) -> _Match | None:
        """A unit whose building is not named. It is in doubt if the text may name a building that we do not know."""
        text = self._text
        for label, last in labels:
            listings, _, _, has_more = self._forms.fitting(label)
            if listings:
                others = (n for n in range(len(text.tokens)) if not first - 1 <= n < last)
                is_elsewhere = any(
                    text.points_to_a_place(n)
                    or text.is_capitalised(n)
                    or text[n].key in lists.PLACE_ENDINGS
                    or (text[n].is_number and not text.is_figure(n) and is_telling(text.after(n + 1)))
                    for n in others
                )
                is_all = last - first == len(text.tokens)
                # `A-1` by itself may be a firm.
                is_label = text[first].is_number or text[first].key in lists.UNIT_WORDS or "#" in text.gap(first)
                is_sure = not has_more and not is_elsewhere and (is_all or is_label)
                return _Match(first, last, listings, is_sure, is_guess=not is_all)
        return None

    def _narrow_to_children(self, match: _Match, parents: list[Listing]) -> None:
        """Keep the one whose parent the text names too: `patel's oak st building`, `the penthouse at the Overlook`."""
        if match.is_refuted or (match.is_sure and len(match.listings) == 1):
            return
        form = form_of([token.key for token in self._text.tokens[match.first : match.last]])
        found = [(parent, child) for parent in parents for child in self._forms.children(parent.id, form)]
        if len(found) == 1:
            match.listings, match.is_sure = [found[0][1]], match.is_sure or self._is_site(found[0][0])
