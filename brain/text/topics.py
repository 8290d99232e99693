"""The tree of topics that rules and jobs are about."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from brain.text.normalize import slug, words

DEFAULT = "default"
EMERGENCY = "emergency"
# A keyword is found with or without these: "clean gutter" in "clean the gutters". Not "a", for the sake of "a/c".
ARTICLES = frozenset(("the", "my", "our", "her", "his", "their", "el", "la", "los", "las", "mi", "su"))


def singular(word: str) -> str:
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    if word.endswith(("sses", "ches", "shes", "xes")):
        return word[:-2]
    return word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith("ss") else word


def phrase_key(text: str) -> tuple[str, ...]:
    """Make a key that is equal for `Water heaters`, `water-heater` and `water_heater`."""
    return tuple(map(singular, words(text.replace("&", " and "))))


def _without_articles(phrase: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(word for word in phrase if word not in ARTICLES)


@dataclass(frozen=True)
class Topics:
    """Holds each topic's parent (or none), its other names, and the words that show it in a job's description."""

    parents: Mapping[str, str | None] = field(default_factory=dict)
    synonyms: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    keywords: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @cached_property
    def phrases(self) -> dict[tuple[str, ...], str]:
        found = {phrase_key(name): topic for topic, names in self.synonyms.items() for name in names}
        return found | {phrase_key(topic): topic for topic in self.parents}

    @cached_property
    def words(self) -> frozenset[str]:
        """Every word of a topic's name, synonyms or keywords."""
        keywords = (phrase_key(keyword) for listed in self.keywords.values() for keyword in listed)
        return frozenset(word for phrase in (*self.phrases, *keywords) for word in phrase)

    @cached_property
    def meanings(self) -> dict[tuple[str, ...], tuple[str, ...]]:
        """The topics that each name, synonym or keyword shows, in the order of their listing. A name has only one."""
        found: dict[tuple[str, ...], tuple[str, ...]] = {}
        for listed, keywords in self.keywords.items():
            topic = self.name(listed)
            for phrase in dict.fromkeys(_without_articles(phrase_key(keyword)) for keyword in keywords):
                found[phrase] = (*found.get(phrase, ()), topic)
        found |= {_without_articles(phrase): (topic,) for phrase, topic in self.phrases.items()}
        return {phrase: topics for phrase, topics in found.items() if phrase}

    def find(self, text: str) -> str | None:
        """Find the topic that has this name or synonym, in the singular or the plural."""
        return self.phrases.get(phrase_key(text))

    def name(self, text: str) -> str:
        """Return the topic that `text` means; one that is not in the tree stands by itself."""
        return self.find(text) or slug(text)

    def lineage(self, topic: str) -> list[str]:
        """List the topic and its ancestors, narrowest first."""
        found = {topic: None}
        while (topic := self.parents.get(topic) or "") and topic not in found:
            found[topic] = None
        return list(found)

    def below(self, topic: str) -> list[str]:
        """List the topic's subtopics, at any depth."""
        return self._below.get(topic, [])

    @cached_property
    def _below(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for topic in self.parents:
            for ancestor in self.lineage(topic)[1:]:
                found.setdefault(ancestor, []).append(topic)
        return found
