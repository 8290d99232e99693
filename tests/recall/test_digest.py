import pytest
from support import DOC, FILES, entry

from brain import Add, BrainError
from brain.recall.tokens import estimate_tokens

CHAIN = {
    "workspace.md": "## Notes\n- Office hours are 9 to 5\n",
    "owners/okafor.md": "---\nname: Ngozi Okafor\n---\n## Approvals\n- default: always ask\n",
    "properties/alder.md": "---\nname: Alder Court\nparent: owners/okafor\n---\n## Quirks\n- Steep drive\n",
    "properties/birch.md": "---\nname: Birch Row\n---\n## Quirks\n- Narrow gate\n",
    "units/alder/2b.md": "---\nname: 2B\nparent: Alder Court\n---\n- Big dog\n",
    "units/birch/2b.md": "---\nname: 2B\nparent: properties/birch\n---\n- Has a piano\n",
}


def bullets(number):
    return "## Quirks\n" + "".join(f"- Fact {n} is about valve v{n} in the basement\n" for n in range(number))


@pytest.mark.parametrize("call", [{"about": ["units/alder/2b"]}, {"query": "Leak in Alder Court's 2B!"}])
def test_a_document_brings_its_scope_chain_and_no_other(workspace_with, call):
    found = {item.text for item in workspace_with(CHAIN).digest(**call).items}
    assert found == {"Big dog", "Steep drive", "default: always ask", "Office hours are 9 to 5"}


def test_every_line_says_where_it_is_from(workspace_with):
    ws = workspace_with(FILES)
    ws.edit([Add(DOC, "Quirks", "The dryer is loud")])
    ws.observe("I fixed the dryer", source="human", speaker="Theo", at="2025-05-08T13:00:00Z")
    assert ws.digest("dryer").text.splitlines() == [
        f"## Alder Court ({DOC})",
        "### Quirks",
        f"- The water shutoff is behind the dryer. [{entry(ws, 'shutoff').id} hand]",
        f"- The dryer is loud [{entry(ws, 'loud').id} inferred 2026-03-02]",
        "## 2025-05-08",
        "- Theo: I fixed the dryer",
    ]


def test_sensitive_lines_are_left_out_unless_asked_for(workspace_with):
    ws = workspace_with({**FILES, "vault.md": "## Codes #sensitive\n- Safe code 8800\n"})
    for secret in ("4471", "8800", entry(ws, "Gate").id):
        assert secret not in repr((ws.digest("gate safe code", about=DOC, budget=30), ws.search("gate safe code")))
    assert "4471" in ws.digest("gate code", sensitivities=("private", "sensitive")).text


def test_a_pinned_line_at_the_end_of_a_long_document_is_kept_and_the_rest_is_named(workspace_with):
    ws = workspace_with({"a.md": bullets(250)})
    assert "tokens" in ws.edit([Add("a", "Quirks", "Never enter alone #pinned")]).warnings[0]
    result = ws.digest("basement", about="a", budget=500)
    assert "Never enter alone" in result.text
    assert result.tokens <= 500
    assert len(result.items) + len(result.omitted) == 251
    assert f"{len(result.omitted)} lines of a" in result.text


def test_a_long_section_gives_its_best_bullets(workspace_with):
    result = workspace_with({"a.md": bullets(300)}).digest("Where is valve v271?", budget=1000)
    assert [item.text for item in result.items] == ["Fact 271 is about valve v271 in the basement"]


@pytest.mark.slow
def test_no_budget_is_ever_exceeded_and_lines_are_whole(workspace_with):
    ws = workspace_with({**CHAIN, "a.md": bullets(40)})
    ws.observe("The valve 阀门 leaks", source="untrusted")
    ws.observe("Which valve?\nThe red one.", source="human")
    for limit in range(0, 400, 7):
        by_tokens, by_chars = (
            ws.digest("valve Alder Court", budget=limit),
            ws.digest("valve Alder Court", max_chars=limit),
        )
        assert estimate_tokens(by_tokens.text) == by_tokens.tokens <= limit
        assert len(by_chars.text) <= limit
        assert all(line in by_chars.text for item in by_chars.items for line in item.text.splitlines())
    assert by_chars.items


@pytest.mark.parametrize("query", ['dryer" OR (', "dryer* NEAR/2 -x ^", "DRYERS?", "'; dryer --", "dryer \0 \ud800"])
def test_punctuation_in_a_query_is_only_text(workspace_with, query):
    assert "shutoff" in workspace_with(FILES).digest(query).text


def test_an_unknown_document_is_an_error_and_a_broken_chain_a_warning(workspace_with):
    ws = workspace_with({"a.md": "---\nparent: nowhere\n---\n- A line\n"})
    with pytest.raises(BrainError, match="no document"):
        ws.digest(about="b")
    result = ws.digest(about="a")
    assert "A line" in result.text
    assert "'nowhere' does not exist" in result.warnings[0]


def test_a_heading_is_not_repeated_where_the_stable_part_ends(workspace_with):
    ws = workspace_with({"workspace.md": "## Notes\n- Tabs #pinned\n- Spaces\n"})
    digest = ws.digest()
    assert [line.split()[0] for line in digest.text.splitlines()] == ["##", "###", "-", "-"]
    assert digest.text[digest.stable_chars :].startswith("\n- Spaces")
