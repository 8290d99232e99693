"""Tell a rewording of a line that a person removed from a different fact in some of the same words."""

import re

from brain.editing import rules
from brain.editing.plan import OpenDocument, Plan
from brain.markdown.entry_lookup import Keys
from brain.markdown.model import Entry
from brain.text.normalize import without_own_tags, words
from brain.text.similarity import one_covers_other, repeats, says_again
from brain.text.terms import terms
from brain.text.topics import DEFAULT
from brain.text.wordlists import LINKING_VERBS, ORDER_WORDS, SIDES, SPELLINGS, STOP_WORDS

_BY_TERM = Keys(lambda placed: set(terms(placed.entry.text)))
_LETTERED = re.compile(r"(?<=\w )#?[A-HJ-Z]\b(?!['’/-])")


def rewords(plan: Plan, open: OpenDocument, removed: str, new: Entry, is_stated: bool) -> bool:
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
    if not understood and (_shares_only_subject(removed, text, is_stated) or _shares_only_names(plan, removed, text)):
        return False
    return not _shares_only_what_stands(plan, open, removed, text)


def _differ(one: set[str], other: set[str]) -> bool:
    return bool(one and other) and one.isdisjoint(other)


def _places(text: str) -> set[str]:
    """List the words that pick one of several like things: the `back` door, lot `B`."""
    sides = SIDES.intersection(SPELLINGS.get(word, word) for word in words(text))
    return {*sides, *(letter.lstrip("#") for letter in _LETTERED.findall(text))}


def _shares_only_subject(removed: str, text: str, is_stated: bool) -> bool:
    """Tell whether the two say different things of one subject.

    Words alone cannot tell `sticks` from `jams`. A person who says either has the last word. A machine's line passes
    only if one of the two says what the subject is or has, and the other what it does.
    """
    return not repeats(removed, text) and (is_stated or _describes(removed, text) != _describes(text, removed))


def _describes(text: str, other: str) -> bool:
    """Tell whether a verb like `is` follows the subject that the text shares with the other."""
    shared = set(terms(other))
    rest = (w for w in words(text) if w in LINKING_VERBS or not (w in STOP_WORDS or shared.issuperset(terms(w))))
    return next(rest, "") in LINKING_VERBS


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
    slots = open.draft.rarest(_BY_TERM, old & new) if old & new else open.draft.slots
    standing = (slot.before.text for slot in slots if slot.before and slot.before.origin == "hand")
    return any(old & new <= set(terms(line)) and says_again(removed, line) for line in standing)
