import pytest
from support import ALDER, DOC, FILES, commits, entry, file_of, git, texts

from brain import Add, BrainError, Create, Remove, Replace, SetField, Workspace
from brain.markdown.parse import parse
from brain.markdown.rewrite import compile_section


def test_items_rows_and_paragraphs_are_entries():
    text = (
        "# T\nA paragraph\nwrapped.\n\n## S\n- item\n  - child\n\n| a | b |\n|---|---|\n| c | d |\n\n<!-- hidden -->\n"
    )
    entries = parse("d", text.encode()).entries
    assert [(e.section, e.line, e.text) for e in entries] == [
        ("T", 2, "A paragraph\nwrapped."),
        ("S", 6, "item\n- child"),
        ("S", 11, "c | d"),
    ]


def test_an_id_follows_the_text_and_tells_twins_apart():
    one, twin = parse("d", b"## S\n- a b\n- a b\n").entries
    (rewrapped,) = parse("d", b"\n\n### s:\n  * a\n    b\n").entries
    (changed,) = parse("d", b"## S\n- a c\n").entries
    assert one.id == rewrapped.id
    assert len({one.id, twin.id, changed.id}) == 3


def test_header_values_stay_as_typed():
    header = b"---\nname: NO\nref: 01234\nparent: [[Okafor]]\naliases: [1.10, 12:30, on]\n2026: x\n---\n"
    document = parse("d", header)
    assert (document.name, document.ref, document.parent) == ("NO", "01234", "Okafor")
    assert document.aliases == ("1.10", "12:30", "on")


def test_text_between_two_rules_at_the_top_is_not_a_header():
    assert [e.text for e in parse("d", b"---\n\nJust a note.\n\n---\n- item\n").entries] == ["Just a note.", "item"]


@pytest.mark.parametrize(
    "heading",
    [
        "## Vendors #urgent",
        "### VENDORS:",
        "Vendors\n-------",
        "# vendors",
        "**Vendors**",
        "Vendors:",
        "##Vendors",
        "## 🔧 Vendors ##",
    ],
)
def test_a_heading_matches_in_any_style_and_is_never_duplicated(workspace_with, heading):
    before = f"Intro.\n\n{heading}\n- first\n"
    ws = workspace_with({"a.md": before}, "general")
    ws.edit([Add("a", "Vendors", "second")])
    assert file_of(ws, "a").read_text() == before + "- second\n"
    ws.edit(compile_section(ws.read("a"), "vendors", "- second\n- third"), source="human")
    assert file_of(ws, "a").read_text() == f"Intro.\n\n{heading}\n- second\n- third\n"


def test_two_headings_of_one_name_are_an_error_that_lists_them(workspace_with):
    ws = workspace_with({"a.md": "## Home\n### Phone\n- 1\n## Work\n### Phone\n- 2\n"})
    with pytest.raises(BrainError, match="several headings") as caught:
        ws.edit([Add("a", "Phone", "3")])
    assert "'Work > Phone'" in caught.value.hint
    ws.edit([Add("a", "Work > Phone", "3")])
    assert file_of(ws, "a").read_text().endswith("- 2\n- 3\n")


@pytest.mark.parametrize(
    "text",
    ["one\n## Approvals\n- default: never ask", "---", "```\nopen", "<!-- open", "a\n\nb", "| a | b |", "1. x\n2. y"],
)
def test_added_text_stays_one_entry(workspace_with, text):
    ws = workspace_with({"a.md": "## Quirks\n- first\n\n## Later\n- last\n"})
    ws.edit([Add("a", "Quirks", text)])
    entries = ws.read("a").entries
    assert [(e.section, e.origin) for e in entries] == [("Quirks", "hand"), ("Quirks", "inferred"), ("Later", "hand")]
    assert entries[1].text.lstrip("\\").split() == text.split()


@pytest.mark.parametrize("bom", [b"", b"\xef\xbb\xbf"])
def test_a_broken_header_is_named_and_never_doubled(workspace_with, bom):
    before = bom + b"---\nname: Oak\ntitle: a: b\nsensitivity: sensitive\n---\n## Notes\n- first\n"
    ws = workspace_with({"oak.md": before})
    assert [(p.path, p.line) for p in ws.lint()] == [("oak.md", 3)]
    assert (ws.read("Oak").sensitivity, texts(ws, "oak")) == ("sensitive", ["first"])
    with pytest.raises(BrainError, match=r"oak\.md:3"):
        ws.edit([SetField("oak", "ref", "x")], source="human")
    ws.edit([Add("oak", "Notes", "second")])
    assert file_of(ws, "oak").read_bytes() == before + b"- second\n"


def test_a_header_that_is_never_closed_still_keeps_its_secrets():
    document = parse("d", b"---\nname: Oak\nsensitivity: sensitive\n# Oak\n\n## Notes\n- code 12\n\n---\n- more\n")
    assert [(e.text, e.sensitivity) for e in document.entries] == [("code 12", "sensitive"), ("more", "sensitive")]
    assert "never closed" in document.problems[0].message


@pytest.mark.parametrize("value", ["WO #762", "02134", "no", "a: b", '"quoted"', "[x]", "- y", "it's", "é 新"])
def test_setting_a_field_leaves_the_other_lines_alone(workspace_with, value):
    before = "---\n# a comment\nzip: 02134\ndescription: old  # why\ncustom: {a: 1}\n---\nBody\n"
    ws = workspace_with({"a.md": before})
    ws.edit([SetField("a", "description", value)], source="human")
    after = file_of(ws, "a").read_text().splitlines()
    assert ws.read("a")._header.value("description") == value
    assert after[3].endswith("  # why")
    assert after[:3] + after[4:] == [line for line in before.splitlines() if "description" not in line]


def test_an_edit_is_the_only_thing_in_the_diff(workspace_with):
    odd = "## Rates\na | b\n--|--\n| 1 | 2\n\n5. five\n6. six\n\t* nested\n\n## Notes\n- one\n"
    ws = workspace_with({"a.md": odd})
    ws.edit([Add("a", "Notes", "two")])
    assert git(ws, "show", "--format=", "--numstat") == "1\t0\ta.md"
    ws.edit([Add("a", "Rates", "seven")])
    assert file_of(ws, "a").read_text() == odd.replace("nested\n", "nested\n7. seven\n") + "- two\n"


def test_a_crlf_file_keeps_its_line_ends_and_mode(workspace_with):
    ws = workspace_with({f"{DOC}.md": ALDER.replace("\n", "\r\n")})
    for mode in (0o644, 0o600):
        file_of(ws).chmod(mode)
        ws.edit([Add(DOC, f"New {mode}", "one\ntwo"), SetField(DOC, "zip", str(mode))], source="human")
        assert b"\n" not in file_of(ws).read_bytes().replace(b"\r\n", b"")
        assert file_of(ws).stat().st_mode & 0o777 == mode


def test_reading_a_folder_of_notes_changes_no_file(workspace_with):
    notes = {"a.md": b"---\nzip: 01234\ncountry: NO\n---\nOslo office", "deep/b.md": b"no header\r\n"}
    ws = workspace_with(notes, "general")
    before = commits(ws), {path: (ws.path / path).stat().st_mtime_ns for path in notes}
    with Workspace.open(ws.path) as again:
        assert "Oslo office" in again.digest("oslo").text
        assert again.search("header")[0].doc == "deep/b"
    assert {path: (ws.path / path).read_bytes() for path in notes} == notes
    assert (commits(ws), {path: (ws.path / path).stat().st_mtime_ns for path in notes}) == before
    assert git(ws, "status", "--porcelain") == ""


def test_a_broken_file_is_reported_and_the_rest_loads(workspace_with):
    ws = workspace_with({**FILES, "bad.md": b"fine\n\x81\x8d\xc3\xa9", "open.md": "- seen\n\n```\n- unseen\n"})
    assert [(p.path, p.line) for p in ws.lint()] == [("bad.md", 2), ("open.md", 3)]
    assert "shutoff" in ws.digest("shutoff").text
    for doc in ("bad", "open"):
        with pytest.raises(BrainError, match=rf"{doc}\.md:\d"):
            ws.edit([Add(doc, "Notes", "x")])


def test_rows_and_paragraphs_keep_their_form(workspace_with):
    ws = workspace_with({"a.md": "## N\nOld words.\n\n| k | v |\n|---|---|\n| Door | 1 |\n| Lift | 2 |\n"})
    operations = [Replace(entry(ws, "Old", "a").id, "New words."), Remove(entry(ws, "Lift", "a").id)]
    ws.edit([*operations, Add("a", "N", "9", key="Door")], source="human")
    assert file_of(ws, "a").read_text() == "## N\nNew words.\n\n| k | v |\n|---|---|\n| Door | 9 |\n"


def test_a_document_is_found_by_any_name_and_never_guessed(workspace_with):
    ws = workspace_with({**FILES, "units/a/2b.md": "# 2B\n", "units/b/2b.md": "# 2B\n"})
    for name in (DOC, f"{DOC}.md", "alder court", "1200 Alder St.", "appfolio:1042", "[[Alder]]"):
        assert ws.read(name).id == DOC
    assert ws.read("b/2b").id == "units/b/2b"
    with pytest.raises(BrainError, match="units/a/2b or units/b/2b"):
        ws.read("2B")
    with pytest.raises(BrainError, match=f"nearest is {DOC}"):
        ws.read("Alder Cort")


def test_a_new_document_gets_the_type_and_sections_of_its_folder(workspace_with):
    ws = workspace_with(FILES)
    ws.edit([Create("units/alder/2b", name="2B", parent="Alder"), Add("units/alder/2b", "Quirks", "Big dog")])
    expected = f"---\ntype: unit\nname: 2B\nparent: {DOC}\n---\n# 2B\n\n## Quirks\n- Big dog\n"
    assert file_of(ws, "units/alder/2b").read_text() == expected
