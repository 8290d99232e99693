"""What a recalled line carries with it. All names are invented."""

import pytest

from brain import Add, BrainError, Remove
from brain.recall.filters import Filters
from brain.recall.search import search
from brain.text.spellings import other_spellings
from brain.workspace import read_view


def bare(digest):
    return [line.partition(" [")[0] for line in digest.text.splitlines() if not line.startswith("(")]


@pytest.mark.parametrize("lead", ["Never do any of these:", "Avoid the following.", "**Things we never do here**"])
def test_an_item_comes_under_its_lead_in_and_headings(workspace_with, lead):
    ws = workspace_with({"g.md": f"# Guide\n## Legacy\n### Jobs\n{lead}\n- Edit the schema\n- Restart the workers\n"})
    lines = bare(ws.digest("restart the workers", max_items=1))
    assert lines == ["## Guide (g)", "### Legacy > Jobs", f"#### {lead}", "- Restart the workers"]


def test_a_lead_in_that_is_chosen_too_is_written_once(workspace_with):
    ws = workspace_with({"g.md": "# Guide\nNever do any of these:\n- Edit the schema\n"})
    assert bare(ws.digest(about=["g"])) == ["## Guide (g)", "#### Never do any of these:", "- Edit the schema"]


@pytest.mark.parametrize("above", ["", "- Lint first\n\n", "Avoid the following.\n- Rebase\n\n"])
def test_a_machines_line_does_not_join_a_list_of_prohibitions(workspace_with, above):
    ws = workspace_with({"g.md": f"## Notes\n{above}Never do any of these:\n- Edit the schema\n"})
    ws.edit([Add("g", "Notes", "Run the migrations")], source="agent")
    ws.edit([Add("g", "Notes", "Drop a table")], source="human")
    assert bare(ws.digest("migrations", max_items=1)) == ["## g", "### Notes", "- Run the migrations"]
    assert "#### Never do any of these:" in bare(ws.digest("drop a table", max_items=1))


def test_a_lead_in_ends_with_its_list_and_a_step_keeps_its_number(workspace_with):
    ws = workspace_with(
        {"g.md": "Never do any of these:\n- Drop a table\n\nBackups run nightly.\n\n1. Stop it\n1. Flush queues\n"}
    )
    assert bare(ws.digest("flush queues", max_items=1)) == ["## g", "- 2. Flush queues"]
    assert ws.search("flush")[0].text == "Flush queues"


def test_a_closed_lead_in_is_neither_shown_nor_searched(workspace_with):
    ws = workspace_with({"g.md": "Because of the lawsuit, never do these:\n- Call the tenant #public\n"})
    text = ws.digest("call the tenant", sensitivities=["public"]).text
    assert "Call the tenant" in text and "lawsuit" not in text and "lead-in that is not shown" in text
    assert ws.search("lawsuit", sensitivities=["public"]) == []
    assert "#### Because of the lawsuit" in ws.digest("call the tenant").text


def test_header_fields_are_recalled_unless_secret_or_closed(workspace_with):
    secrets = "gate_code: 4417\napi_key: plum\nportal: {user: a, password: plum}\nnote: plum #sensitive\n"
    ws = workspace_with({
        "aqua.md": f"---\nname: Aqua Pros\nphone: 555-0142\n{secrets}---\n- Good with boilers\n",
        "shut.md": "---\nsensitivity: sensitive\nfruit: plum\n---\n",
        "theirs.md": "---\nuser: ines\nfruit: plum\n---\n",
        "Slate Roofing.md": "---\ntype: vendor\n---\n",
    })  # fmt: skip
    assert bare(ws.digest("Aqua Pros")) == ["## Aqua Pros (aqua)", "- phone: 555-0142", "- Good with boilers"]
    assert ws.search("plum 4417") == []
    assert [hit.doc for hit in ws.search("plum", user="ines")] == ["theirs"]
    assert [hit.doc for hit in ws.search("slate roofing")] == ["Slate Roofing"]
    phone = ws.search("5550142")[0]
    assert "555-0142" in str(ws.why(phone.id))
    with pytest.raises(BrainError):
        ws.edit([Remove(phone.id)], "human")


@pytest.mark.parametrize(
    ("text", "term"),
    [("WO-1042", "wo1042"), ("WO 1042", "wo1042"), ("WO1042", "1042"), ("+1 (415) 555-0142", "4155550142"),
     ("4-B", "4b"), ("$1,250.00", "1250"), ("C++", "cplusplus"), ("v1.2.10", "1x2x10"), ("shut off", "shutoff")],
)  # fmt: skip
def test_an_identifier_has_other_spellings(text, term):
    assert term in other_spellings(f"See {text}, please")


def test_a_rule_that_a_nearer_one_overrides_is_marked(workspace_with):
    ws = workspace_with({
        "workspace.md": "## Approvals\n- default: over $500\n- plumbing: over $900\n"
                        "## Vendors\n- plumbing: [[Marlow]]\n",
        "properties/alder.md": "## Approvals\n- default: over $200\n## Vendors\n- plumbing: [[Quill]]\n",
    })  # fmt: skip
    marked = [line for line in ws.digest(about="alder").text.splitlines() if "overridden in properties/alder" in line]
    assert len(marked) == 2 and "$500" in marked[0] and "$900" in marked[1]
    assert ws.digest(about="alder").text.count("a fallback in properties/alder") == 1


def test_a_search_for_people_marks_what_is_not_in_force(workspace_with):
    ws = workspace_with({"n.md": "- The lift is shut (until 2020-01-31)\n"})
    assert ws.search("lift") == []
    hits = read_view(ws, search, "lift", 5, Filters(), False, with_lapsed=True)
    assert [(hit._in_force, hit.outdated) for hit in hits] == [(False, True)]


def test_naming_a_language_rebuilds_the_index_with_its_stems(workspace_with):
    ws = workspace_with({"n.md": "- Pintaron la cocina\n"})
    assert ws.search("pint") == []
    settings = ws.path / "brain.toml"
    settings.write_text('languages = ["spanish"]\n' + settings.read_text())
    assert [hit.text for hit in ws.search("pint")] == ["Pintaron la cocina"]
    settings.write_text(settings.read_text().replace("spanish", "klingon"))
    with pytest.raises(BrainError, match="languages must be"):
        ws.search("pint")


@pytest.mark.parametrize(
    ("above", "words"),
    [
        ("Never do any of these. The owner was fined twice.", "Never"),
        ("Things that nobody must do: don't.", "don't"),
        ("**Do NOT!**", "NOT"),
        ("Only in an emergency.", "Only"),
        ("> Never do these:", "Never"),
        ("<forbidden>", "forbidden"),
        ("<details><summary>Old wing only</summary>", "Old wing"),
        ("Never do these:\n\n(Updated after the flood.)", "Never"),
        ("Never do these:\n\n**Kitchen**\n\n- Block the vent\n\n**Bathroom**", "Never"),
        ("Never do these:\n\n### Kitchen", "Never"),
    ],
)
def test_a_line_keeps_the_words_that_forbid_or_limit_it(workspace_with, above, words):
    ws = workspace_with({"g.md": f"## Site\n{above}\n\n- Pour bleach\n\n## Bins\n- Go out on Tuesday\n"})
    assert words in ws.digest("bleach", max_items=1).text
    assert words not in ws.digest("Tuesday", max_items=1).text


@pytest.mark.parametrize(
    "body",
    [
        "- Never do these:\n- Wedge doors\n- Always:",
        "Never do these:\n\n**Kitchen**\n\n- Block the vent\n\n**Always**\n",
        "Never do this:\n\nWedge the door.\n\nDo this instead:\n",
        "Do not:\n- Wedge doors\n\nVisitors sign in.\n",
        "Never wedge the fire doors.\n",
        "<never>\n\n- Wedge doors\n\n</never>\n",
    ],
)
def test_a_prohibition_ends_where_the_text_turns(workspace_with, body):
    ws = workspace_with({"g.md": f"## Site\n{body}\n- Wear gloves\n"})
    text = ws.digest("gloves", max_items=1).text
    assert "Wear gloves" in text and "never" not in text.lower() and "Do not" not in text


def test_an_excerpt_keeps_the_bullet_that_heads_it(workspace_with):
    others = "".join(f"  - Leave door {n} propped open while fetching tools\n" for n in range(15))
    ws = workspace_with({"g.md": f"- Never do any of these:\n{others}  - Pour bleach in the drain\n{others}"})
    (item,) = ws.digest("bleach in the drain", max_chars=400).items
    assert item.text.startswith("[excerpt] Never do any of these: … ") and "Pour bleach" in item.text


def test_a_hit_is_shown_after_what_gives_it_its_meaning(workspace_with):
    body = "## Never do these\n- Drink bleach\n## Care\n| Do | Avoid |\n|-|-|\n| Mop | bleach |\n\n3. Rinse bleach\n"
    hits = workspace_with({"g.md": body}).search("bleach")
    assert {hit._lead_in for hit in hits} == {"Never do these:", "(Do | Avoid)", "3."}
