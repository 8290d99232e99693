"""The terms that a text is found by, and whether two texts make the same point."""

import re
import threading
from functools import cache, lru_cache

import Stemmer

from brain.text.normalize import label, without_tags, words

STEMMER_VERSION: str = Stemmer.version()
STOP_WORDS = frozenset(
    words(
        """a about after all also am an and any are as at be because been before being both but by can could did do
        does doing done for from had has have having he her here hers herself him himself his how i if im in into is
        it its itself ive just me more most much my myself of on once or other our ours she should so some such than
        that thats the their theirs them themselves then there these they this those through to too us very was we
        were what whats when where which while who whom whose why will with would you your youre yours"""
    )
)
NEGATIONS = frozenset(words("no not never none nobody nothing without dont doesnt didnt isnt arent cant wont cannot"))
# Forms that a stemmer cannot relate. Those that are also other words (left, saw, rose) are not listed.
_FORMS = """become became, begin began begun, break broke broken, bring brought, build built, buy bought,
    catch caught, child children, choose chose chosen, come came, draw drew drawn, drink drank,
    drive drove driven, eat ate eaten, fall fallen, feel felt, fight fought, find found, fly flew flown,
    foot feet, forget forgot forgotten, freeze froze frozen, get got gotten, give gave given,
    go went gone goes, grow grew grown, hear heard, hold held, keep kept, know knew known, lead led,
    lend lent, lose lost, make made, man men, mean meant, meet met, mouse mice, pay paid, ride rode ridden,
    run ran, say said, see seen, sell sold, send sent, sing sang sung, sit sat, sleep slept,
    speak spoke spoken, spend spent, stand stood, steal stole stolen, stick stuck, swim swam,
    take took taken, teach taught, tell told, think thought, throw threw thrown, tooth teeth,
    understand understood, wake woke, wear wore worn, win won, woman women, write wrote written"""
_IRREGULAR = {form: forms[0] for forms in map(str.split, _FORMS.split(",")) for form in forms}
_UNSPACED = re.compile("([\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff]+)")
_MAX_WORD_CHARS = 64
_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()


@lru_cache(maxsize=100_000)
def _word_terms(word: str) -> tuple[str, ...]:
    if not word.isascii() and _UNSPACED.search(word):
        return tuple(term for part in _UNSPACED.split(word) if part for term in _run_terms(part))
    with _stemmer_lock:
        return (_stemmer.stemWord(_IRREGULAR.get(word, word)[:_MAX_WORD_CHARS]),)


def _run_terms(run: str) -> tuple[str, ...]:
    """Scripts without spaces are found by each character and each pair of neighbours."""
    if not _UNSPACED.match(run):
        return _word_terms(run)
    return (*run, *(run[n : n + 2] for n in range(len(run) - 1)))


def terms(text: str) -> list[str]:
    """Stems, in order, without stop words; a text of nothing else keeps those."""
    found = words(text)
    telling = [word for word in found if word not in STOP_WORDS] or found
    return [term for word in telling for term in _word_terms(word)]


def is_past(word: str) -> bool:
    """Whether an English word looks like a verb in the past tense."""
    return (
        (len(word) > 4 and word.endswith("ed")) or word in ("was", "were", "had") or _IRREGULAR.get(word, word) != word
    )


def says_again(old: str, new: str, strictly: bool = False) -> bool:
    """Whether `new` may be `old` in other words. It errs towards yes, but never across a number or a negation.

    With `strictly`, one of them must hold all the terms of the other.
    """
    one, other = (set(terms(without_tags(text))) - _weak_terms() for text in (old, new))
    if (key := label(old)) and key == label(new):
        one, other = one - set(terms(key)), other - set(terms(key))
    numbers = [{term for term in side if any(map(str.isdigit, term))} for side in (one, other)]
    if numbers[0] - numbers[1] and numbers[1] - numbers[0]:
        return False
    if bool(NEGATIONS & set(words(old))) != bool(NEGATIONS & set(words(new))):
        return False
    shared, shorter = len(one & other), min(len(one), len(other))
    if strictly:
        return shared == shorter > 0
    # One shared word is enough only where it is the whole point: `Use Acme`, `Call Acme for the plumbing`.
    return shared >= min(shorter, max(2, shorter / 2)) > 0


@cache
def _weak_terms() -> frozenset[str]:
    return frozenset(terms("use call send hire always need get go prefer please must"))
