import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from brain import BrainError
from brain.markdown.draft import Draft, Slot
from brain.markdown.markup import entry_text
from brain.markdown.parse import parse
from brain.markdown.splice import splice
from brain.text.normalize import plain, split_lines

LINES = [
    *("", "", "", "---", "===", "name: x", "# Title", "## Notes", "## Other", "### Deep", "**Bold**", "Label:"),
    *("- a", "- a", "* b", "  - child", "\t- tab", "5. five", "1) one", "• dot", "-", "- [ ] box", "    four"),
    *("prose", "more “prose”", "> quote", "| a | b |", "|---|---|", "c | d", "```", "<!-- c -->", "<div>", "[x]: y"),
]
WORDS = st.text("abc 123", min_size=1, max_size=8).map(lambda word: "w" + word.strip())
TEXTS = st.one_of(st.text(max_size=30), st.lists(st.sampled_from(LINES), min_size=1, max_size=4).map("\n".join))


@st.composite
def documents(draw):
    end = draw(st.sampled_from(["\n", "\n", "\r\n"]))
    text = end.join(draw(st.lists(st.sampled_from(LINES), max_size=14))) + draw(st.sampled_from([end, ""]))
    return text.encode(draw(st.sampled_from(["utf-8", "utf-8", "utf-8-sig", "utf-16", "cp1252"])))


def added(document, title, text):
    draft = Draft(document)
    section = draft.section(title)
    draft.put(Slot(section, None, None), draft.entry(section, text))
    return splice(draft)


def is_subsequence(part, whole):
    rest = iter(whole)
    return all(item in rest for item in part)


def bare_lines(document):
    return [line.rstrip("\r\n") for line in split_lines(document.text)]


@pytest.mark.slow
@settings(max_examples=600)
@given(st.one_of(documents(), st.binary(max_size=60), st.text(max_size=60).map(str.encode)))
def test_anything_parses_into_entries_that_do_not_overlap(data):
    document = parse("d", data)
    spans = [number for e in document.entries for number in range(e.line - 1, e._end)]
    assert spans == sorted(set(spans))
    assert len({entry.id for entry in document.entries}) == len(document.entries)
    if document._whole:
        assert document._encoding.encode(document.text, "d.md") == data


@pytest.mark.slow
@settings(max_examples=600)
@given(documents(), st.sampled_from(["Notes", "Brand new"]), TEXTS)
def test_an_addition_is_one_entry_and_one_run_of_bytes(data, title, text):
    document = parse("d", data)
    assume(document._whole)
    try:
        text = entry_text(text)
        new = added(document, title, text)
    except BrainError:
        assume(False)
    old, now = document.text, new.document.text
    same = next((n for n, pair in enumerate(zip(old, now, strict=False)) if pair[0] != pair[1]), len(old))
    assert now.endswith(old[same:])
    assert new.document._encoding == document._encoding or document.text.isascii()
    known = {entry.id for entry in document.entries}
    assert [plain(e.text) for e in new.document.entries if e.id not in known] == [plain(text)]


@pytest.mark.slow
@settings(max_examples=600)
@given(documents(), st.integers(0, 20), st.one_of(st.none(), WORDS))
def test_a_change_leaves_every_other_line_alone(data, position, text):
    document = parse("d", data)
    assume(document._whole and document.entries)
    draft = Draft(document)
    slot = draft.slots[position % len(draft.slots)]
    draft.put(slot, text and draft.entry(slot.section, text, slot.before))
    try:
        new = splice(draft).document
    except BrainError:
        assume(False)
    lines = bare_lines(document)
    others = [line for line in lines[: slot.before.line - 1] + lines[slot.before._end :] if line]
    assert is_subsequence(others, bare_lines(new))
    # An empty comment may have to end a list, so that indented lines below stay out of it.
    assert len([line for line in bare_lines(new) if line not in ("", "<!-- -->")]) == len(others) + (text is not None)


@given(st.lists(WORDS, max_size=3), st.sampled_from(["", "Some prose.\n"]), st.sampled_from(["", "\n## Next\n"]), WORDS)
def test_adding_then_removing_an_entry_restores_the_bytes(bullets, prose, following, text):
    data = ("## Notes\n" + prose + "".join(f"- {bullet}\n" for bullet in bullets) + following).encode()
    draft = Draft(added(parse("d", data), "Notes", text).document)
    draft.put(draft.slots[-1], None)
    assert splice(draft).data == data
