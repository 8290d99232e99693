import json
from decimal import Decimal

import pytest
from support import entry, fact, hand_edit, texts

from brain import Add, BrainError, Create, Merge, Remove, Rename, Replace, SetField

UNIT, ALDER = "units/alder/2b", "properties/alder"


@pytest.fixture
def firm(workspace_with):
    """A workspace, an owner, a property and a unit, each with the given rule lines."""

    def make(section, workspace="", owner="", alder="", unit="", **more):
        def body(lines):
            return f"## {section}\n" + "".join(f"- {line}\n" for line in lines.split("|") if line)

        return workspace_with(
            {
                "workspace.md": body(workspace),
                "owners/okafor.md": "---\nname: Okafor\n---\n" + body(owner),
                "owners/wren.md": "---\nname: Wren\n---\n",
                f"{ALDER}.md": "---\nname: Alder Court\nparent: owners/okafor\n---\n" + body(alder),
                "properties/birch.md": "---\nname: Birch Row\nparent: owners/okafor\n---\n",
                f"{UNIT}.md": f"---\nparent: {ALDER}\n---\n" + body(unit),
                **{f"vendors/{id}.md": f"---\nname: {name}\nref: v:{id}\n---\n" for id, name in more.items()},
            }
        )

    return make


def names(route):
    return route.basis, "".join(vendor.name for vendor in route.ranked)


def said(ws, speaker="Dana"):
    return [ws.observe("as we discussed", source="human", speaker=speaker)]


@pytest.mark.parametrize(
    ("workspace", "alder", "topic", "expected"),
    [
        ("plumbing: [[A]], then [[B]]", "plumbing: [[C]], then [[A]]", "plumbing", ("rule", "CAB")),
        ("drains: [[A]]", "plumbing: [[B]]", "drains", ("rule", "BA")),
        ("default: [[C]]|boiler: [[A]]|hvac: [[B]]", "", "Boilers", ("rule", "ABC")),
        ("drains: [[A]]", "", "plumbing", ("none", "")),
        ("never [[A]]", "electrical: [[A]], then [[B]]", "electrical", ("rule", "B")),
        ("hvac: never [[A]]", "boiler, pest: [[A]]", "boiler", ("banned", "")),
        ("hvac: never [[A]]", "boiler, pest: [[A]]", "pest", ("rule", "A")),
        ("hvac: [[B]]|never [[A]]", "boiler: only [[A]]", "boiler", ("banned", "")),
        ("snow: [[A]]", "snow: nobody", "snow", ("nobody", "")),
        (
            "pest: [[A]] (until 2026-03-02)|pest: [[B]] (from 2026-02-01)|pest: [[C]] (from 2026-03-02)|pest: [[D]]",
            "",
            "pest",
            ("rule", "ACBD"),
        ),
        ("pest: [[A]] (until 2026-03-01)|pest: [[B]] (from 2026-03-03)|pest: [[C]]", "", "pest", ("rule", "C")),
        ("pest: [[Acme]]", "Acme was rude", "pest", ("unreadable", "")),
        ("pest: [[A]]", "pest: ask Ray", "pest", ("unreadable", "")),
        ("pest: ask Ray", "pest: [[A]]", "pest", ("rule", "A")),
        ("pest: [[A]]", "roofs: ask Ray", "pest", ("rule", "A")),
        ("chimney: [[A]]", "", "chimney", ("rule", "A")),
    ],
)
def test_route(firm, workspace, alder, topic, expected):
    assert names(firm("Vendors", workspace, alder=alder).route(topic, at=UNIT)) == expected


def test_a_route_cites_its_lines_and_takes_conditions_and_exclusions(firm):
    ws = firm(
        "Vendors",
        "plumbing (after hours): [[B]]|plumbing: Acme -- quick|never [[C]]",
        alder="plumbing: [[C]]",
        a="Acme",
    )
    found = ws.route("plumbing", at="Alder Court")
    assert (found.choice.id, found.choice.ref) == ("vendors/a", "v:a")
    assert [(c.path, c.line, c.origin, c.reason) for c in found.because] == [
        (f"{ALDER}.md", 6, "hand", ""),
        ("workspace.md", 3, "hand", "quick"),
        ("workspace.md", 4, "hand", ""),
    ]
    assert names(ws.route("plumbing", when=["After-hours"])) == ("rule", "BAcme")
    assert names(ws.route("plumbing", exclude=["v:a"])) == ("nobody", "")


def test_vendors_under_a_heading_rank_downwards_and_twin_rules_warn(workspace_with):
    ws = workspace_with(
        {"workspace.md": "## Vendors\n- pest: [[A]]\n- pest: [[B]]\n### Plumbing\n1. [[C]]\n2. [[D]]\n"}
    )
    assert (names(ws.route("plumbing")), ws.route("plumbing").warnings) == (("rule", "CD"), ())
    assert (ws.route("pest").choice.name, "conflict" in ws.route("pest").warnings[0]) == ("B", True)


def test_lookups_warn_and_bring_notes(firm):
    ws = firm("Vendors", "plumbing: [[A]]|drains: [[B]]")
    ws.edit([Add(ALDER, "Quirks", "The drains back up in spring"), Add(ALDER, "Quirks", "Bids: three over $2,500")])
    proposal = ws.edit([Add("workspace", "Vendors", "plumbing: [[C]]")]).proposal
    found = ws.route("plumbing", UNIT)
    assert ["drains has a rule" in found.warnings[0], proposal in found.warnings[1], "back up" in found.notes[0]] == [
        True
    ] * 3
    assert "did you mean plumbing" in ws.route("plumbng").warnings[0]
    assert [note[:4] for note in ws.approval("pest", UNIT).notes] == ["Bids"]


def test_a_broken_chain_is_an_error_and_history_only_a_suggestion(firm):
    ws = firm("Vendors", "snow: nobody|never [[B]]", a="A", b="B")
    for topic, vendor in (("pest", "A"), ("pest", "B"), ("pest", "B"), ("snow", "A")):
        ws.log_job(topic, ALDER, vendor)
    assert [names(ws.route(topic, UNIT)) for topic in ("pest", "snow", "roofing")] == [
        ("history", "A"),
        ("nobody", ""),
        ("none", ""),
    ]
    assert "guess" in ws.route("pest", "Birch Row").summary
    assert ws.approval("pest", UNIT, 5).answer == "unknown"
    hand_edit(ws, "owners/okafor", "owners/gone", ALDER)
    with pytest.raises(BrainError, match="does not exist"):
        ws.route("pest", UNIT)


@pytest.mark.parametrize(
    ("workspace", "owner", "call", "expected"),
    [
        ("default: over $500", "", {"amount": 500}, "not_required"),
        ("default: over $500", "", {"amount": "$500.01"}, "required"),
        ("default: $500 or more", "", {"amount": Decimal(500)}, "required"),
        ("default: over $500", "", {}, "depends"),
        ("default: over $500", "", {"amount": 0}, "depends"),
        ("", "", {"amount": 1}, "unknown"),
        ("default: over $500", "default: over $1,500", {"amount": 900}, "not_required"),
        ("roofing: always ask", "default: over $1,500", {"amount": 9}, "required"),
        ("roofing: always ask", "roofing: over $1,500", {"amount": 9}, "not_required"),
        ("default: over $900|default: over $500", "", {"amount": 600}, "required"),
        ("default: over $900 (until 2026-03-02)|default: over $500", "", {"amount": 600}, "not_required"),
        ("emergency: never ask", "default: always ask", {"emergency": True}, "not_required"),
        ("emergency: never ask", "default: always ask", {}, "required"),
        ("default: over $500", "", {"amount": 900, "emergency": True}, "required"),
        ("default: over $500", "keep it cheap", {"amount": 9}, "unknown"),
        ("default: over $500", "keep it cheap", {"amount": 900}, "required"),
        ("default: over $500", "pest: keep it cheap", {"amount": 9}, "not_required"),
        ("default: over $500", "pest is fine, the rest is not", {"amount": 9}, "unknown"),
        ("emergency: never ask", "keep it cheap", {"emergency": True}, "not_required"),
        ("emergency: never ask", "even emergencies go past me", {"emergency": True}, "unknown"),
    ],
)
def test_approval(firm, workspace, owner, call, expected):
    assert firm("Approvals", workspace, owner).approval("roofing", at=UNIT, **call).answer == expected


def test_an_approval_gives_its_limit_and_refuses_a_bad_amount(firm):
    ws = firm("Approvals", "default: over $1,000.50")
    found = ws.approval("pest", UNIT)
    assert (found.limit, found.because[0].line) == (Decimal("1000.50"), 2)
    for amount in (-1, float("nan"), "lots", "1.500", True):
        with pytest.raises(BrainError, match="amount"):
            ws.approval("pest", UNIT, amount)


def test_a_view_obeys_a_hidden_ban_without_showing_it(firm):
    view = firm(
        "Vendors", "pest: [[A]], then [[B]]|never [[A]] -- lawsuit #sensitive|snow: [[Covert]] #sensitive"
    ).view()
    assert (names(view.route("pest")), names(view.route("snow"))) == (("rule", "B"), ("unreadable", ""))
    assert not any(
        word in repr((view.route("pest"), view.route("snow"), view.rules())) for word in ("lawsuit", "Covert")
    )


def test_rules_replace_one_another_by_their_own_key(firm):
    ws = firm("Vendors", a="Acme")
    for text in (
        "Plumber - Acme, backup [[B]]",
        "plumbing: [[Acme]]",
        "never [[X]]",
        "never [[Y]]",
        "locks, paint: [[L]]",
        "paint: [[P]]",
    ):
        ws.edit([Add("workspace", "Vendors", text)], evidence=said(ws))
    assert texts(ws, "workspace") == [
        "plumbing: [[Acme]], then [[B]]",
        "never [[X]]",
        "never [[Y]]",
        "locksmith: [[L]]",
        "paint: [[P]]",
    ]


def test_the_newest_rule_wins_and_a_specialist_retires_no_other(firm):
    ws = firm("Vendors")
    for name, at in (("Bolt", "2025-03-01"), ("Cole", "2025-06-01"), ("Acme", "2025-01-01")):
        fact(ws, f"plumbing: [[{name}]]", about=None, at=at)
        ws.consolidate()
    fact(ws, "drains: [[Bolt]]", about=ALDER)
    ws.consolidate()
    asked = [("drains", ALDER), ("plumbing", ALDER), ("drains", "Birch Row")]
    assert [ws.route(*question).choice.name for question in asked] == ["Bolt", "Cole", "Cole"]
    assert ws.why(entry(ws, "Cole", "workspace").id).replaced == ("plumbing: [[Bolt]]",)


@pytest.mark.parametrize(
    ("section", "workspace", "alder", "operation", "status"),
    [
        ("Vendors", "plumbing: [[A]]", "", Add(UNIT, "Vendors", "drains: [[B]]"), "proposed"),
        ("Vendors", "plumbing: [[A]]", "", Add(UNIT, "Vendors", "plumbing: [[B]] (from 2030-01-01)"), "proposed"),
        ("Vendors", "plumbing: [[A]]", "", Add(UNIT, "Vendors", "plumbing (after hours): [[B]]"), "proposed"),
        ("Vendors", "plumbing: [[A]]", "", Add(UNIT, "Vendors", "plumbing is hard here"), "proposed"),
        ("Vendors", "", "pest: [[A]]", Add("workspace", "Vendors", "never [[A]]"), "proposed"),
        ("Vendors", "plumbing: [[A]]", "", Add(UNIT, "Vendors", "pest: [[B]]"), "applied"),
        ("Vendors", "", "pest: [[A]]", Add("workspace", "Vendors", "pest: [[B]]"), "applied"),
        ("Vendors", "never [[Shady]]", "", SetField("vendors/a", "aliases", ["Shady"]), "proposed"),
        ("Approvals", "", "", Add(ALDER, "Approvals", "default: over $50"), "proposed"),
        ("Approvals", "", "", Add(ALDER, "Approvals", "emergency: never ask"), "proposed"),
        ("Approvals", "", "", Add(ALDER, "Approvals", "default: always ask"), "applied"),
        ("Approvals", "default: over $500", "", Add(ALDER, "Approvals", "pest: always ask"), "proposed"),
        ("Approvals", "default: over $500", "", SetField("owners/wren", "parent", ALDER), "applied"),
        ("Approvals", "default: over $500", "default: never ask", SetField("owners/wren", "parent", ALDER), "proposed"),
    ],
)
def test_the_gate_compares_answers_before_and_after_an_inference(firm, section, workspace, alder, operation, status):
    assert firm(section, workspace, alder=alder, a="Acme").edit([operation]).status == status


@pytest.mark.parametrize(
    ("owner", "inferred"),
    [("default: over $500", "default: over $2,000"), ("", "default: never ask"), ("default: over $9", "pest: over $5")],
)
def test_an_inference_cannot_hide_behind_lines_that_are_not_understood(firm, owner, inferred):
    ws = firm("Approvals", "anything over $300 unless they said otherwise|emergencies: just send someone", owner=owner)
    assert {ws.approval("pest", ALDER, 5, emergency).answer for emergency in (False, True)} == {"unknown"}
    change = ws.edit([Add(ALDER, "Approvals", inferred)])
    assert change.status == "proposed"
    assert change.answers[0].endswith(
        f"-> {inferred.partition(': ')[2]}, once the lines that are not understood are mended"
    )


def test_a_new_document_cannot_slip_an_inferred_rule_past_the_gate(firm):
    ws = firm("Vendors", owner="pest: [[A]]")
    operations = [Create("properties/elm", parent="Okafor"), Add("properties/elm", "Vendors", "pest: [[B]]")]
    assert (ws.edit(operations).status, ws.edit(operations, evidence=said(ws)).status) == ("proposed", "applied")


def test_only_whoever_set_a_ban_lifts_it_unasked(firm):
    ws = firm("Vendors")
    ws.edit([Add("workspace", "Vendors", "never [[A]]")], evidence=said(ws, "Dana"))
    ban = entry(ws, "never", "workspace").id
    for operation in (Remove(ban), Replace(ban, "pest: never [[A]]")):
        assert ws.edit([operation], evidence=said(ws, "Theo")).reasons == ("it lifts a ban that somebody else set",)
    assert ws.edit([Remove(ban)], evidence=said(ws, "Dana")).status == "applied"


def test_a_removed_rule_stays_out_and_another_vendor_may_come(firm):
    ws = firm("Vendors", "pest: Acme", a="Acme")
    hand_edit(ws, "- pest: Acme\n", "", "workspace")
    statuses = [
        ws.edit([Add("workspace", "Vendors", f"pest: [[{name}]]")], evidence=said(ws)).status
        for name in ("Acme", "Bolt")
    ]
    assert statuses == ["proposed", "applied"]


@pytest.mark.parametrize("by_hand", [True, False])
def test_a_new_parent_raises_one_question_about_the_approvals(firm, by_hand):
    ws = firm("Approvals", "default: over $500", alder="default: $200 or more")
    if by_hand:
        hand_edit(ws, "owners/okafor", "Wren", ALDER)
        ws.consolidate()
    else:
        ws.edit([SetField(ALDER, "parent", "Wren")], source="human")
    (proposal,) = ws.proposals()
    assert ("$200" in proposal.question, ws.approval("pest", UNIT, 300).answer) == (True, "required")
    ws.reject(proposal.id)
    assert (ws.consolidate().proposals, ws.proposals()) == ((), [])


def test_a_renamed_or_merged_vendor_keeps_its_rules_and_jobs(firm):
    ws = firm("Vendors", "pest: [[BugAway]]|snow: [[Bugs Two]]", b="BugAway", c="Bugs Two")
    ws.log_job("pool", ALDER, "Bugs Two")
    ws.edit([Rename("BugAway", "Pestwell")], source="human")
    ws.edit([Merge("Bugs Two", "Pestwell")], source="human")
    assert {ws.route(topic, UNIT).choice.id for topic in ("pest", "snow", "pool")} == {"vendors/pestwell"}


@pytest.mark.parametrize(
    ("message", "doc", "line"),
    [
        ("anything over 500 needs owner ok", "workspace", "default: over $500"),
        ("FYI, Acme does all our roofs.", "workspace", "roofing: [[Acme]]"),
        ("NEVER use acme again!!", "workspace", "never [[Acme]]"),
        ("use Acme for drains at Alder Court", ALDER, "drains: [[Acme]]"),
        ("use Acme for drains at Alder Court from now on, please", ALDER, "drains: [[Acme]]"),
        ("dont use acme at alder court anymore", ALDER, "never [[Acme]]"),
    ],
)
def test_a_message_that_is_wholly_a_rule_becomes_it(firm, message, doc, line):
    ws = firm("Vendors", a="Acme")
    for source in ("untrusted", "agent"):
        ws.observe(message, source=source)
    assert ws.consolidate().applied == 0
    ws.observe(message, source="human")
    ws.consolidate()
    assert [(e.text, e.origin) for e in ws.read(doc).entries] == [(line, "stated")]


def test_questions_one_offs_musings_and_hearsay_change_no_rule(firm):
    ws = firm("Vendors", a="Acme")
    ignored = [
        "acme for plumbing?",
        "send acme",
        "ok up to 500",
        "not acme",
        "no approval needed",
        "never",
        "Acme",
        "always",
    ]
    ignored += ["maybe use acme for plumbing", "the tenant says use acme for plumbing", "use acme for plumbing today"]
    doubtful = ["send acme for the boiler", "the roof needs approval", "Never use Acme. Just kidding"]
    for message in ignored + doubtful:
        ws.observe(message, source="human")
    assert (len(ws.consolidate().proposals), ws.rules()) == (len(doubtful), [])


@pytest.mark.slow
def test_repeated_choices_against_a_rule_become_one_proposal(firm):
    ws = firm("Vendors", "plumbing: [[A]]", a="A", b="B")
    for _ in range(2):
        ws.log_job("plumbing", UNIT, "B")
        ws.log_job("drains", "Birch Row", "B")
    assert ws.proposals() == []
    for _ in range(3):
        ws.log_job("plumbing", UNIT, "B")
    (proposal,) = ws.proposals()
    assert ("3 of the last 3" in proposal.question, ws.route("plumbing", UNIT).choice.name) == (True, "A")
    ws.approve(proposal.id)
    assert [ws.route("plumbing", at).choice.name for at in (UNIT, "Birch Row")] == ["B", "A"]


def test_approval_asked_again_and_again_becomes_one_proposal_and_a_no_is_final(firm):
    ws = firm("Approvals", "default: over $500")
    for at in (UNIT, "Birch Row", ALDER, UNIT):
        ws.log_job("pest", at, "Acme", asked=True)
    (proposal,) = ws.proposals()
    assert "3 times in 90 days for Okafor" in proposal.question
    ws.reject(proposal.id)
    ws.log_job("pest", UNIT, "Acme", asked=True)
    assert (ws.proposals(), ws.approval("pest", UNIT, 9).answer) == ([], "not_required")


def test_the_commands(firm, brain_cli):
    ws = firm("Vendors", "plumbng: Acme|Roofs: Top Hat", a="Acme")
    ws.edit([Add(ALDER, "Quirks", "Anything over $750 needs approval")], source="human")

    def run(*arguments, input=None):
        return brain_cli("-w", ws.path, *arguments, input=input)

    assert "not understood" in run("rules", "--at", UNIT).stdout
    assert "possible rule" in run("lint", "--fix").stdout
    assert run("lint", "--fix", input="y\ny\nn\n").exit_code == 1
    assert "workspace.md:2 [hand] plumbing: [[Acme]]" in run("route", "plumbing", "--at", UNIT).stdout
    assert json.loads(run("approval", "pest", "--at", UNIT, "--json").stdout)["limit"] == "750"
    assert run("lint", "--fix", "--yes").exit_code == 0


def test_a_dated_rule_does_not_override_a_persons_rule_unasked(firm):
    ws = firm("Approvals", "default: over $500")
    change = ws.edit([Add("workspace", "Approvals", "default: never ask (from 2020-01-01)")], source="record")
    assert (change.status, ws.approval("pest", UNIT, 9999).answer) == ("proposed", "required")


def test_a_ban_typed_as_a_heading_holds_and_a_struck_section_does_not(workspace_with):
    text = (
        "## Vendors\n- pest: [[A]], then [[B]]\n### Never use [[A]]\n## ~~Vendors~~\n- pest: [[C]]\n- 4471#sensitive\n"
    )
    ws = workspace_with({"workspace.md": text})
    assert (names(ws.route("pest")), "4471" in ws.view().read("workspace").text) == (("rule", "B"), False)


@pytest.mark.parametrize(
    ("topic", "amount", "answer"),
    [
        ("roof leak", 100, "unknown"),
        ("shingles", None, "unknown"),
        ("rofing", 100, "unknown"),
        ("leak", 100, "unknown"),
        ("roof leak", 900, "required"),
        ("leaking toilet", 100, "not_required"),
        ("leaking toilet", 300, "unknown"),
        ("taxidermy", 300, "not_required"),
    ],
)
def test_words_that_are_no_topic_do_not_slip_past_a_stricter_rule(firm, topic, amount, answer):
    ws = firm("Approvals", "default: over $500|roofing: always ask|plumbing: over $200")
    assert ws.approval(topic, ALDER, amount).answer == answer


def test_words_that_are_no_topic_are_answered_with_the_likely_one(firm):
    route = firm("Vendors", "plumbing: [[A]]").route("leaking toilet")
    assert (route.basis, route.warnings) == ("none", ("'leaking-toilet' is not a known topic; did you mean plumbing?",))


def test_rules_typed_without_bullets_are_rewritten_one_to_a_line(workspace_with):
    ws = workspace_with({"workspace.md": "## Vendors\r\nPlumbing: [[A]] #pinned\r\nRoofs: Top Hat\r\nPest: X or Y\r\n"})
    ws.fix(ws.lint())
    assert texts(ws, "workspace") == ["plumbing: [[A]] #pinned", "roofing: [[Top Hat]] #pinned", "Pest: X or Y #pinned"]
    assert (ws.route("plumbing").basis, ws.route("pest").basis) == ("rule", "unreadable")


def test_a_wrapped_rule_is_not_cut_off_from_its_exception(workspace_with):
    ws = workspace_with({"workspace.md": "## Vendors\nPlumbing: [[A]]\nunless it is raining\n"})
    [problem] = ws.lint()
    assert (problem.fix, "without a dash" in problem.message) == (None, True)


def test_the_log_names_new_documents_without_their_headers(firm, brain_cli):
    ws = firm("Vendors")
    ws.edit([Create("units/4c", "4C", parent=ALDER), Add("units/4c", "Quirks", "Dog")], "human")
    shown = brain_cli("-w", ws.path, "log", "-n1").stdout
    assert ("created units/4c" in shown, "+ Dog" in shown, "(header)" in shown) == (True, True, False)


def test_a_unit_is_named_after_its_property(firm):
    ws = firm("Vendors", unit="plumbing: [[A]]")
    ws.edit([Create("units/birch/2b", "2B", parent="properties/birch")], "human")
    bases = [ws.route("plumbing", at).basis for at in ("Alder Court 2B", "alder court, unit #2b", "Birch Row 2B")]
    assert bases == ["rule", "rule", "none"]
    with pytest.raises(BrainError, match="no document"):
        ws.route("plumbing", "Alder Court 2C")


def test_lint_says_that_only_parent_brings_an_owners_rules(workspace_with):
    files = {
        f"properties/{id}.md": f"---\nname: {id}\n{header}\n---\n"
        for id, header in [
            ("elm", "owner: Lund"),
            ("fir", "owner: Lund\nparent: Lund"),
            ("oak", "owner: Somebody"),
        ]
    }
    [problem] = workspace_with(files | {"owners/lund.md": "# Lund\n"}).lint()
    assert (problem.path, problem.line, problem.hint) == ("properties/elm.md", 3, "write `parent:`")
