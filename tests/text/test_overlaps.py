"""The index of texts never misses one that the comparison itself would match."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain.text.overlaps import OverlapIndex
from brain.text.similarity import one_covers_other, says_again, terms_to_say_again

WORDS = ["gate", "boiler", "leaks", "roof", "Marlow", "parks", "east", "12", "4471", "b2", "not", "isn't", "the", "#a1"]
LABELS = ["", "", "Gate code: ", "Unit 12: "]
TEXTS = st.builds(
    lambda label, words: label + " ".join(words), st.sampled_from(LABELS), st.lists(st.sampled_from(WORDS))
)


@pytest.mark.parametrize(("needed", "matches"), [(terms_to_say_again, says_again), (lambda n: n, one_covers_other)])
@given(held=st.lists(TEXTS, min_size=8), asked=st.lists(TEXTS, min_size=3))
def test_every_match_is_near(needed, matches, held, asked):
    index = OverlapIndex(needed)
    for text in held:
        index.add(text, text)
    for text in asked:
        assert [other for other in index.near(text) if matches(other, text)] == [o for o in held if matches(o, text)]


def test_a_common_wording_with_other_numbers_is_not_near():
    index = OverlapIndex(terms_to_say_again)
    for unit in range(100):
        index.add(f"The boiler in unit {unit} leaks", unit)
    assert index.near("Boiler of unit 42 still leaks") == [42]
