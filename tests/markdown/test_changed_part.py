"""Parsing only the changed part of two versions finds the changes that parsing all of both does."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain.markdown.changed_part import parse_changed
from brain.markdown.diff import compare
from brain.markdown.model import statements
from brain.markdown.parse import parse

ODD = st.sampled_from(
    [
        *(
            "",
            "## Codes #sensitive",
            "## Notes",
            "```",
            "<!--",
            "-->",
            "  - child",
            "prose",
            "These are all #sensitive:",
        ),
        *(
            "- Keep these: #sensitive",
            "- line 20",
            "* line  45",
            "- new",
            "| a | b #sensitive |\n|-|-|",
            "| c | d |",
            "---",
        ),
    ]
)
CHANGES = st.lists(st.tuples(st.integers(0, 60), st.integers(0, 2), ODD), max_size=3)


def changed(lines, changes):
    lines = list(lines)
    for at, removed, new in changes:
        lines[at : at + removed] = [new] if new or not removed else []
    return lines


def changes_of(old, new):
    difference = compare(statements(old), statements(new))
    parts = (difference.removed, difference.added, [entry for pair in difference.moved for entry in pair])
    return [[replace(entry, line=0, _end=0) for entry in part] for part in parts], old._whole, new._whole


@pytest.mark.slow
@settings(max_examples=150)
@given(CHANGES, CHANGES.map(lambda changes: changes[:1]))
def test_the_changes_are_the_same(earlier, later):
    before = changed([f"- line {n}" for n in range(60)], earlier)
    old, new = ("\n".join([*lines, ""]).encode() for lines in (before, changed(before, later)))
    assert changes_of(*parse_changed("d", old, new)) == changes_of(parse("d", old), parse("d", new))


def test_an_added_line_costs_the_same_in_a_long_file():
    files = ["".join(f"- line {n}\n" for n in range(size)).encode() for size in (50, 5000)]
    short, long = (parse_changed("d", data, data + b"- new\n")[1] for data in files)
    assert len(short.entries) == len(long.entries) and long.entries[-1].text == "new"


@pytest.mark.parametrize("twin", ["THE GATE STICKS.", "There is a gate, sticks #pinned", "Gate sticks", "gate  sticks"])
def test_an_unchanged_line_with_the_gist_of_a_removed_one_is_not_left_out(twin):
    lines = [f"- Café note {number}\n" for number in range(80)]
    after = "".join([*lines[:40], f"- {twin}\n", *lines[40:]]).encode()
    _, new = parse_changed("notes/a", after + b"- The gate sticks\n", after)
    assert twin in [entry.text for entry in new.entries]
