"""Merging the bytes of one document: its lines keep their form and their place."""

import pytest

from brain.sync.merge.documents import merge_document
from brain.sync.merge.sides import Side

TABLE = "| unit | rent |\n|---|---|\n| 2B | 900 |\n"


def merged(base, ours, theirs):
    return merge_document("alder", [text.encode() for text in (base, ours, theirs)], (Side(), Side())).decode()


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("base", "one", "other", "kept"),
    [
        ("# A\n\n```\nls\npwd\n```\n", "# A\n\n", "# A\n\n```\nls\ncd\npwd\n```\n", "\n```\nls\ncd\npwd\n```\n"),
        ("- a\n- b\n", "- c\n- d\n- e\n", f"{TABLE}\n- f\n- b\n", TABLE),
        ("---\nref: 1\n---\n", "---\nref: 2\n# from the lease\n---\n", "---\nref: 1\ntype: unit\n---\n", "# from the"),
    ],
    ids=["a code block", "a table", "a comment in the header"],
)
def test_what_is_not_a_list_item_survives_a_change_around_it(base, one, other, kept, end):
    base, one, other, kept = (text.replace("\n", end) for text in (base, one, other, kept))
    for result in (merged(base, one, other), merged(base, other, one)):
        assert kept in result and "\n" not in result.replace(end, "")


def test_a_line_that_one_person_marked_is_sensitive_in_the_others_wording_too():
    base, one, other = "- Safe 1234\n", "- Safe 1234 #sensitive\n", "- Safe 5678\n"
    for result in (merged(base, one, other), merged(base, other, one)):
        assert sorted(result.splitlines()) == ["- Safe 1234 #sensitive", "- Safe 5678 #sensitive"]


@pytest.mark.parametrize(
    ("old", "new", "lines"),
    [
        ("sensitive", "public", "- a\n- b #sensitive\n"),
        ("private", "public", "- a\n- b #private\n"),
        ("private", "sensitive", "- a\n- b\n"),
    ],
)
def test_a_new_line_stays_as_closed_as_it_was_written(old, new, lines):
    base = f"---\nsensitivity: {old}\nref: one\n---\n- a\n"
    one, other = base.replace(old, new), base.replace("one", "two") + "- b\n"
    assert merged(base, one, other) == merged(base, other, one) == f"---\nsensitivity: {new}\nref: two\n---\n{lines}"
