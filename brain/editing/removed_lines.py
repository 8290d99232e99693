"""Find the removed lines of one document that a new line could bring back, without going through them all."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from brain.index.snapshot import Removal
from brain.markdown.sections import RULE_KINDS
from brain.rules.grammar.model import Rule
from brain.rules.rulebook import Rulebook
from brain.text.label_index import LabelIndex
from brain.text.normalize import gist
from brain.text.overlaps import OverlapIndex
from brain.text.similarity import terms_to_say_again


class RemovedLines:
    def __init__(self, book: Rulebook, removals: Sequence[Removal]) -> None:
        self.all = removals
        self._book = book
        self._by_gist: defaultdict[str, list[int]] = defaultdict(list)
        self._overlaps = OverlapIndex[int](terms_to_say_again)
        for number, removal in enumerate(removals):
            self._by_gist[gist(removal.text)].append(number)
            self._overlaps.add(removal.text, number)

    def near(self, text: str, key: str | None, rules: Sequence[Rule]) -> list[Removal]:
        """List those that have the text's gist, may have its key or make its point, or were rules for its topics."""
        found = {*self._by_gist.get(gist(text), ()), *self._overlaps.near(text)}
        found.update(self._labels.labelled(key) if key else ())
        if rules:
            found.update(self._overlaps.near(text.partition(" -- ")[0]))
            found.update(*(self._by_topic.get(topic, ()) for rule in rules for topic in rule.topics))
        return [self.all[number] for number in sorted(found)]

    def rules_in(self, removal: Removal) -> list[Rule]:
        return self._rules[removal.text]

    @cached_property
    def _labels(self) -> LabelIndex[int]:
        return LabelIndex((removal.text, number) for number, removal in enumerate(self.all))

    @cached_property
    def _rules(self) -> dict[str, list[Rule]]:
        readers = list(map(self._book.reader, RULE_KINDS))
        return {r.text: [rule for reader in readers for rule in reader.read(r.text).rules] for r in self.all}

    @cached_property
    def _by_topic(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for number, removal in enumerate(self.all):
            for topic in (topic for rule in self.rules_in(removal) for topic in rule.topics):
                found[topic].append(number)
        return found
