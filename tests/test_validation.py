"""The checks that settings, operations, tool calls and stored files share."""

import pytest

from brain import Add, BrainError, Create, SetField
from brain.validation import check_fields, check_known, number, one_of, typed


@pytest.mark.parametrize(
    ("expected", "good", "bad"),
    [
        (typed(str, "text"), ["", "a"], [None, 1, b"a", ["a"]]),
        (typed(bool, "true or false"), [True, False], [1, "true"]),
        (typed(list[str], "a list"), [[], ["a"]], ["a", [1], [["a"]], {"a": "b"}]),
        (number("a count"), [1, 10**9], [0, 10**9 + 1, 1.0, True, "1"]),
        (number("a share", 0, 1, whole=False), [0, 0.5, 1], [-0.1, 2, float("nan"), False]),
        (one_of("on", "off"), ["on"], ["ON", None, ["on"]]),
    ],
    ids=lambda value: getattr(value, "words", ""),
)
def test_a_value_passes_or_is_told_what_it_must_be(expected, good, bad):
    assert all(map(expected.fits, good))
    for value in bad:
        with pytest.raises(BrainError, match=f"^size must be {expected.words}$"):
            expected.check("size", value)


@pytest.mark.parametrize(("name", "hint"), [("vendr", "did you mean 'vendor'?"), ("{0}", "use one of vendor, place")])
def test_an_unknown_name_gets_the_nearest_or_all(name, hint):
    with pytest.raises(BrainError) as refusal:
        check_known(name, ("vendor", "place"), "there is no field {}", line=3)
    assert (refusal.value.message, refusal.value.hint, refusal.value.line) == (f"there is no field {name!r}", hint, 3)


@pytest.mark.parametrize("record", [Create("a", aliases="b"), Create("a", aliases=["b"]), SetField("a", "ref", None)])
def test_a_record_that_fits_its_annotations_passes(record):
    assert check_fields(record) is record


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (Add("a", "Notes", None), "Add: text must be text, not NoneType"),
        (Add("a", "Notes", ["b"]), "Add: text must be text, not list"),
        (Create("a", aliases=[1]), "Create: aliases must be text, not list"),
        (SetField("a", "ref", b""), "SetField: value must be text, not bytes"),
    ],
)
def test_a_field_of_the_wrong_type_is_named(record, message):
    with pytest.raises(BrainError, match=message):
        check_fields(record)
