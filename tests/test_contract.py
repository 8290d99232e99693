"""A program written against a release keeps working."""

import pytest
from interface import REFERENCE, breaks, offered, promised, reference

UPDATE = "run `python tests/interface.py`, if the addition is meant to be a promise for good"


def test_nothing_that_was_promised_has_gone_or_changed():
    assert breaks(promised(), offered()) == []


def test_nothing_became_public_by_accident():
    contract = promised()
    new = [(name, part) for name, parts in offered().items() for part in parts if part not in contract.get(name, ())]
    assert (new, offered().keys() - contract.keys()) == ([], set()), UPDATE


def test_the_reference_is_up_to_date():
    assert REFERENCE.read_text("utf-8") == reference(), UPDATE


@pytest.mark.parametrize(
    ("now", "is_break"),
    [
        ({"f": ["0:a!", "1:b=1", "*c=2"], "g": []}, False),
        ({"f": ["0:a=None", "1:b=1"]}, False),
        ({"g": []}, True),
        ({"f": ["0:a!"]}, True),
        ({"f": ["0:a!", "1:b=2"]}, True),
        ({"f": ["0:a!", "1:c=0", "2:b=1"]}, True),
        ({"f": ["0:a!", "1:b=1", "*c!"]}, True),
    ],
)
def test_a_break_is_told_from_an_addition(now, is_break):
    assert bool(breaks({"f": ["0:a!", "1:b=1"]}, now)) == is_break
