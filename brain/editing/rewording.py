"""Tell a rewording of a line that a person removed from a different fact in some of the same words."""

import re

from brain.editing import rules
from brain.editing.plan import OpenDocument, Plan
from brain.markdown.model import Entry
from brain.text.normalize import without_own_tags, words
from brain.text.similarity import one_covers_other, says_again
from brain.text.terms import terms
from brain.text.topics import DEFAULT
from brain.text.wordlists import ORDER_WORDS, SIDES, SPELLINGS, STOP_WORDS

_LETTERED = re.compile(r"(?<=\w )#?[A-HJ-Z]\b(?!['’/-])")


def rewords(plan: Plan, open: OpenDocument, removed: str, new: Entry) -> bool:
    """Tell whether the entry may make the removed line's point. It does, unless something shows that it does not."""
    text = new.text
    if understood := rules.rules_of(plan.book, new):
        # A rule's point is its work and its vendor or limit, whatever reason it gives.
        text = text.partition(" -- ")[0]
        topics = {topic for rule in understood for topic in rule.topics}
        named = rules.topics_named(plan.book, removed, understood[0].kind) - {DEFAULT}
        if named and DEFAULT not in topics and named.isdisjoint(topics):
            return False
    if not says_again(removed, text) or _differ(_places(removed), _places(text)):
        return False
    if one_covers_other(removed, text):
        return True
    if not understood and _shares_only_names(plan, removed, text):
        return False
    return not _shares_only_what_stands(plan, open, removed, text)


def _differ(one: set[str], other: set[str]) -> bool:
    return bool(one and other) and one.isdisjoint(other)


def _places(text: str) -> set[str]:
    """List the words that pick one of several like things: the `back` door, lot `B`."""
    sides = SIDES.intersection(SPELLINGS.get(word, word) for word in words(text))
    return {*sides, *(letter.lstrip("#") for letter in _LETTERED.findall(text))}


def _shares_only_names(plan: Plan, removed: str, text: str) -> bool:
    """Tell whether the two are about different documents, or say unrelated things of the same ones."""
    found = [[m for m in plan.view.unfiltered.names.mentions(line) if m.doc] for line in (removed, text)]
    theirs, mine = ({mention.doc or "" for mention in mentions} for mentions in found)
    if _differ(theirs, mine):
        return True
    names = {word for mentions in found for mention in mentions for word in words(mention.text)}
    idle = names | STOP_WORDS | ORDER_WORDS
    old, new = (set(terms(" ".join(w for w in words(without_own_tags(t)) if w not in idle))) for t in (removed, text))
    return bool(names and old and new) and old.isdisjoint(new)


def _shares_only_what_stands(plan: Plan, open: OpenDocument, removed: str, text: str) -> bool:
    """Tell whether a person only reworded the line, and a mostly new text holds none of the words that they dropped."""
    old, new = set(terms(removed)), set(terms(text))
    if len(new - old) <= len(new & old):
        return False
    standing = (slot.before.text for slot in open.draft.slots if slot.before and slot.before.origin == "hand")
    return any(old & new <= set(terms(line)) and says_again(removed, line) for line in standing)
