"""Find, among many texts, the few that share enough terms with another to be worth comparing with it."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from brain.text.similarity import Point, point_of

T = TypeVar("T")


class OverlapIndex(Generic[T]):
    """Holds texts, each with a value. `needed` says how many terms two texts must share, given the shorter's count.

    A text that must share all but two of its terms shares one of any three. So only the shorter text's rarest terms
    are looked up, and a common word costs nothing. Texts that differ in a number or a negation may be left out.
    """

    def __init__(self, needed: Callable[[int], int]) -> None:
        self._needed = needed
        self._texts: list[tuple[Point, T]] = []
        # Each is keyed by whether the text is negated, whether it has numbers, and a term.
        self._by_term: defaultdict[tuple[bool, bool, str], list[int]] = defaultdict(list)
        self._by_rare_term: defaultdict[tuple[bool, bool, str], list[int]] = defaultdict(list)
        self._by_rarest_number: defaultdict[tuple[bool, bool, str], list[int]] = defaultdict(list)

    def add(self, text: str, value: T) -> None:
        point = point_of(text)
        group = point.is_negated, bool(point.numbers)
        for table, terms in (
            (self._by_rare_term, self._rare_terms(point, group)),
            (self._by_rarest_number, self._by_rarity(point.numbers, group)[:1]),
            (self._by_term, point.terms),
        ):
            for term in terms:
                table[*group, term].append(len(self._texts))
        self._texts.append((point, value))

    def near(self, text: str) -> list[T]:
        """List the values of all texts that may share enough with this one, in the order of their adding."""
        point, found = point_of(text), set[int]()
        for has_numbers in (False, True):
            group = point.is_negated, has_numbers
            lists = self._lists(group, self._rare_terms(point, group), self._by_rare_term, point.terms)
            if has_numbers and point.numbers:
                # One of the two must have all the numbers of the other.
                rarest = self._by_rarity(point.numbers, group)[:1]
                by_number = self._lists(group, rarest, self._by_rarest_number, point.numbers)
                lists = min(lists, by_number, key=lambda lists: sum(map(len, lists)))
            found.update(*lists)
        return [
            value
            for other, value in map(self._texts.__getitem__, sorted(found))
            if len(point.terms & other.terms) >= self._needed(min(len(point.terms), len(other.terms)))
        ]

    def _lists(
        self,
        group: tuple[bool, bool],
        rare: list[str],
        table: dict[tuple[bool, bool, str], list[int]],
        every: Iterable[str],
    ) -> list[list[int]]:
        """Look up the `rare` terms to find the longer texts, and `every` term in `table` to find the shorter."""
        return [*(self._by_term.get((*group, t), []) for t in rare), *(table.get((*group, t), []) for t in every)]

    def _rare_terms(self, point: Point, group: tuple[bool, bool]) -> list[str]:
        return self._by_rarity(point.terms, group)[: len(point.terms) - self._needed(len(point.terms)) + 1]

    def _by_rarity(self, terms: Iterable[str], group: tuple[bool, bool]) -> list[str]:
        return sorted(terms, key=lambda term: (len(self._by_term.get((*group, term), ())), term))
