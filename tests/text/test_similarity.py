"""Which comparisons hold for which pairs of texts. All names are invented."""

import pytest

from brain.text import similarity
from brain.text.normalize import gist

PREDICATES = {
    "gist": lambda one, other: gist(one) == gist(other),
    "rewording": similarity.is_rewording,
    "again": similarity.says_again,
    "covers": similarity.one_covers_other,
    "details": similarity.same_details,
    "little": similarity.adds_little,
    "contradict": similarity.contradict,
    "value": similarity.words_around_value,
}
LONG = "Dogs bark, the porch light flickers, rent came late and we repainted two bedrooms"
EXAMPLES = [
    ("There is a dog in the yard.", "dog in yard", "gist rewording again covers details little"),
    ("Use Marlow", "Call Marlow for the plumbing", "again covers details little"),
    ("Spare key under the blue pot", "Spare key under the red pot", "rewording again details little value"),
    ("Gate code: 4471", "Gate code: 9902", "rewording little contradict value"),
    ("The rent is 900", "The rent is 950", "rewording little contradict value"),
    ("Unit 101 has a dog", "Unit 102 has a dog", "rewording little"),
    ("Tenant has paid", "Tenant hasn't paid", "rewording little contradict"),
    ("Tenant has not paid", "Tenant hasn't paid", "rewording again covers details little"),
    ("Dogs allowed", "Dogs are not allowed", "rewording little contradict"),
    ("Ring before entering", "Ring after entering", "rewording again covers little"),
    ("Dogs bark #pinned", "Dogs bark", "gist rewording again covers little"),
    ("My car is blue", "My car is green", "rewording details little value"),
    ("I painted a door", "I painted a fence", "rewording details little"),
    ("The capital of France is Paris", "The capital of Peru is Lima", "rewording details little"),
    (LONG, "Dogs bark", "again covers details"),
    ("Dogs bark", LONG, "again covers details little"),
]


@pytest.mark.parametrize(("one", "other", "holding"), EXAMPLES)
def test_which_predicates_hold(one, other, holding):
    assert {name for name, holds in PREDICATES.items() if holds(one, other)} == set(holding.split())


@pytest.mark.parametrize("apostrophe", ["'", "’", ""])
@pytest.mark.parametrize(
    ("verb", "denial"),
    [
        *((verb, f"{verb}n't") for verb in ("has", "have", "had", "is", "are", "was", "were", "do", "does", "did")),
        *((verb, f"{verb}n't") for verb in ("should", "would", "could", "must", "might", "need")),
        ("can", "can't"),
        ("can", "cannot"),
        ("will", "won't"),
        ("shall", "shan't"),
    ],
)
def test_a_contraction_denies_as_not_does(verb, denial, apostrophe):
    said, denied = f"Vendors {verb} park here", f"Vendors {denial.replace(chr(39), apostrophe)} park here"
    assert similarity.contradict(said, denied) and not similarity.says_again(said, denied)
    assert similarity.same_details(denied, f"Vendors {verb} not park here")


def test_one_speakers_value_is_not_anothers():
    assert similarity.words_around_value("My car is blue", "My car is green") == ["my", "car", "is"]
    assert similarity.words_around_value("My car is blue", "My car is green", same_speaker=False) == []
