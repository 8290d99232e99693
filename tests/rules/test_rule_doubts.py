"""Lines, messages and edits that look like one rule and mean another. All names are invented."""

import pytest

from brain import Add, BrainError, Create, Merge, Replace

ALDER = "properties/alder"


@pytest.fixture
def firm(workspace_with):
    def make(markdown="", **more):
        files = {
            "workspace.md": markdown + "\n",
            "vendors/marlow.md": "# Marlow Plumbing\n",
            "vendors/sparks.md": "# Sparks Bros\n",
            "owners/okafor.md": "# Okafor\n",
            f"{ALDER}.md": "---\nparent: owners/okafor\n---\n",
        }
        return workspace_with(files | {f"{id.replace('_', '/')}.md": text for id, text in more.items()})

    return make


def last_line_of_each(ws, section, texts):
    for text in texts:
        (ws.path / "workspace.md").write_text(f"## {section}\n{text}\n", encoding="utf-8")
        yield text, ws.rules()[-1]


def test_a_routing_line_is_not_turned_around(firm):
    texts = [
        "- plumbing: [[Marlow]] — fired",
        "- never Marlow — except for drains",
        "- plumbing: not Sparks, Marlow",
        "- never Sparks, Marlow for plumbing",
        "- Marlow: never a problem",
        "- plumbing: not always Marlow",
        "- plumbing: [[Marlow]] -- good\n  - never Sparks",
        "Do not use:\n- Sparks\n\nplumbing: Marlow",
        "Do not use these\n- plumbing: Marlow",
        "|Trade|Vendor|Notes|\n|-|-|-|\n|plumbing|Marlow|DNU|",
        "|Trade|Vendor|Notes|\n|-|-|-|\n|plumbing||use Marlow|",
    ]
    assert [text for text, line in last_line_of_each(firm(), "Vendors", texts) if line.status != "flagged"] == []


def test_an_approval_line_frees_no_money_that_it_does_not_mean_to(firm):
    texts = [
        "- don't text the owner",
        "- never ask by phone",
        "- never ask Okafor",
        "- never ask for the first job",
        "- lockout: never ask — unless over $300",
        "- Owner must approve all estimates",
        "Lockouts\n- never ask",
        "### Roofing\n- everything else: never ask",
        "### Roofing\n- over $500 except emergencies",
        "|Type|Limit|\n|-|-|\n|roofing|$100|\n||$5000|",
    ]
    assert [text for text, line in last_line_of_each(firm(), "Approvals", texts) if line.status != "flagged"] == []


def test_an_owner_may_be_named_in_their_own_rules(firm):
    ws = firm(owners_okafor="# Okafor\n## Approvals\n- ask Okafor over $500\n")
    assert ws.approval("pest", ALDER, 100).answer == "not_required"


@pytest.mark.parametrize(
    "markdown",
    ["## Do not use\n- Sparks", "## Quirks\n- call owner over $300", "## Vendors\n- never [[Marlow Plumbin]]"],
)
def test_lint_reports_a_rule_that_has_no_effect(firm, markdown):
    assert [problem.line for problem in firm(markdown).lint()] == [2]


def test_news_quotations_and_single_jobs_set_no_rule(firm):
    ws = firm()
    for message in (
        "everything is fine",
        "all the work is over $500",
        "Roof: go ahead",
        "use Marlow for the water heater job",
        "always use Marlow for plumbing — just kidding",
        "“never use Sparks”",
    ):
        ws.observe(message, source="human")
    ws.consolidate()
    assert ws.rules() == []


def test_a_machine_cannot_get_around_a_persons_rule(firm):
    ws = firm("## Vendors\n- never [[Sparks Bros]]\n- electrical: Sparks\n- pest: [[A]]")
    ws.edit([Add("workspace", "Vendors", "pool: [[B]]")], source="record")
    pool = ws.read("workspace").entries[-1].id
    changes = [
        ws.edit([Create("vendors/other", name="Sparks")]),
        ws.edit([Add("workspace", "Vendors", "pest: [[B]]; snow: [[B]]")], source="record"),
        ws.edit([Replace(pool, "pest: [[C]]")], source="record"),
    ]
    assert [change.status for change in changes] == ["proposed"] * 3


@pytest.mark.parametrize("rules", ["### Do not use\n- Sparks", "|Trade|Vendor|\n|-|-|\n|plumbing|Marlow|"])
def test_a_merge_loses_no_rule(firm, rules):
    ws = firm(properties_birch=f"## Vendors\n{rules}\n")
    with pytest.raises(BrainError, match="lose its meaning"):
        ws.edit([Merge("properties/birch", ALDER)], source="human")


def test_a_merge_keeps_a_sensitive_heading_hidden(firm):
    ws = firm(properties_birch="## Eviction #sensitive\n- In May\n")
    ws.edit([Merge("properties/birch", ALDER)], source="human")
    assert "Eviction" not in ws.view().read(ALDER).text


def test_a_view_learns_nothing_of_a_closed_vendor(firm):
    closed = "---\nname: Quillon\naliases: [Night crew]\nref: quillon-1\nsensitivity: sensitive\n---\n"
    ws = firm("## Vendors\n- pest: Night crew", vendors_quillon=closed)
    assert ws.route("pest").choice.name == "Quillon"
    assert "quillon" not in repr([ws.view().route("pest"), ws.view().rules()]).lower()


def test_a_rule_that_one_user_said_is_proposed_out_of_the_others_sight(firm):
    ws = firm()
    ws.observe("always use Marlow for plumbing", source="human", user="bo")
    ws.consolidate()
    assert [len(w.proposals()) for w in (ws, ws.view("bo"), ws.view("ann"), ws.view())] == [1, 1, 0, 0]


def test_a_view_sees_no_earlier_text_of_a_sensitive_line(firm):
    ws = firm("- The safe opens with tulip")
    for text in ("The safe opens with aster", "The safe opens with daisy #sensitive"):
        ws.edit([Replace(ws.read("workspace").entries[0].id, text)], source="human")
    assert "safe" not in repr([ws.view().log(), ws.view().as_of("HEAD~2").read("workspace")])


def test_a_wrong_argument_is_a_plain_error(firm):
    ws = firm()
    for call in (ws.why, ws.undo, ws.approve, lambda x: ws.route("pest", exclude=[x])):
        with pytest.raises(BrainError):
            call(None)
