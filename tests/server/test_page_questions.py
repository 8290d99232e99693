"""The page asks, or says so, before a change means something else than it seems to. Every name is invented."""

import pytest
from page_support import field, signed_in, words
from support import texts

from brain import Create

DOC, OWNER = "properties/alder", "owners/lund"
ALDER = f"""---
parent: {OWNER}
---
# Alder Court

## Vendors
- plumbing: [[Rivas Rooter]]
- hvac: [[Frost]]

## Approvals
- default: over $300; roofing: always ask

## Quirks
- Spare key: blue pot #sensitive
- Wifi: heron22 #sensitive
- Parking: Lot A
- Bins
  - glass on Monday
  - paper on Friday

## Contacts
| Who | Phone | Hours |
|---|---|---|
| Superintendent Ann | 555-0101 | 9 to 5 |

## Meters
| What | Where |
|---|---|
| Gas meter | cellar |
"""


@pytest.fixture
def ws(workspace_with):
    return workspace_with(
        {
            "workspace.md": "# Firm\n\n## Vendors\n- plumbing: [[Marlow]], then [[Rivas Rooter]]\n"
            "- electrical: [[Voltline]]\n- never Sparks\n",
            f"{OWNER}.md": "# Ada Lund\n\n## Approvals\n- default: over $900\n",
            "owners/vance.md": "# Bo Vance\n\n## Approvals\n- default: over $100\n",
            f"{DOC}.md": ALDER,
            "properties/fir.md": f"---\nparent: {OWNER}\n---\n# Fir Row\n",
            "vendors/rivas.md": "# Rivas Rooter\n",
            "vendors/sparks.md": "# Sparks Electric\n",
            "vendors/voltline.md": "# Voltline\n",
        }
    )


@pytest.fixture
def dana(ws, clock, monkeypatch):
    with signed_in(ws, clock, monkeypatch) as person:
        yield person


def id_of(ws, start):
    return next(entry.id for entry in ws.read(DOC).entries if entry.text.startswith(start))


def lines(ws, section):
    return [entry.text for entry in ws.read(DOC).entries if entry.section == section]


def answer(dana, ws, button, **form):
    """Send a form of the document's page, check that it only asks, and press a button."""
    asked = dana.post(f"/docs/{DOC}", **form)
    assert (asked.status_code, ws.read(DOC).text) == (409, ALDER)
    dana.post(f"/docs/{DOC}", **form, **{button: field(asked.text, button)})
    return words(asked)


@pytest.mark.parametrize(
    ("text", "button", "old"),
    [
        ("Spare key: red bucket", "agreed", []),
        ("Spare key: red bucket", "beside", ["Spare key: blue pot #sensitive"]),
        ("The spare key is in the red bucket", "agreed", []),
    ],
)
def test_another_value_of_a_secret_is_asked_about_and_is_a_secret_too(dana, ws, text, button, old):
    assert "blue pot" not in answer(dana, ws, button, action="add", section="Quirks", text=text)
    assert [line for line in texts(ws, DOC) if "key" in line] == [*old, f"{text} #sensitive"]


def test_a_second_limit_takes_the_place_of_its_part_of_a_line(dana, ws):
    asked = answer(dana, ws, "agreed", action="add", section="Approvals", text="default: over $700")
    assert "This part stays: Roofing: always ask" in asked and "Keep both" not in asked
    assert lines(ws, "Approvals") == ["roofing: always ask", "default: over $700"]


def test_a_line_that_is_edited_into_a_second_rule_replaces_the_first(dana, ws):
    answer(dana, ws, "agreed", action="edit", id=id_of(ws, "hvac"), text="plumbing: [[Marlow]]")
    assert lines(ws, "Vendors") == ["plumbing: [[Marlow]]"]


def test_the_rule_form_leaves_no_second_limit(dana, ws):
    rule = {"kind": "approval", "at": DOC, "verb": "over", "limit": "700"}
    dana.post("/rules/form", action="save", seen=field(dana.post("/rules/form", **rule).text, "seen"), **rule)
    assert lines(ws, "Approvals") == ["roofing: always ask", "default: over $700"]


def test_two_rules_for_one_trade_are_not_both_called_in_force(dana, ws):
    (ws.path / f"{DOC}.md").write_text(ALDER.replace("hvac", "plumbing"))
    shown = words(dana.get(f"/docs/{DOC}"))
    assert (shown.count("clashes with another rule"), shown.count("rule in force")) == (2, 1)


def test_a_rule_that_sends_a_banned_vendor_says_so(dana, ws):
    rule = {"at": DOC, "trade": "electrical", "verb": "send", "vendor": "Sparks Electric"}
    shown = dana.post("/rules/form", **rule)
    assert "Sparks Electric is banned" in words(shown) and "“never Sparks” in Firm" in words(shown)
    saved = dana.post("/rules/form", action="save", seen=field(shown.text, "seen"), **rule)
    assert "Sparks Electric is banned" in words(saved) and "sends nobody" in words(dana.get(f"/docs/{DOC}"))


@pytest.mark.parametrize(
    ("text", "rule", "button"),
    [
        ("Stop sending Rivas Rooter to Alder Court, they flooded unit 3", "plumbing", "New vendor rule for Alder"),
        ("Alder Court limit is $900 now", "default", "New spending rule for Alder"),
    ],
)
def test_a_message_about_a_rule_leads_to_the_rule_and_is_filed_as_no_more_than_a_note(dana, ws, text, rule, button):
    message = ws.observe(text, "human")
    card = dana.get("/inbox")
    assert button in words(card) and card.text.split("/rules/form?id=")[1].startswith(id_of(ws, rule))
    added = dana.post("/inbox/message", message=message.id, action=f"add {DOC}", text=text)
    assert "A note changes no rule" in words(added) and "/rules?at=properties%2Falder" in added.text
    assert text in lines(ws, "Quirks") and "Make it a rule" in words(dana.get(f"/docs/{DOC}"))


def replace(dana, ws, told, start, **form):
    message = ws.observe(told, "human")
    return dana.post(
        "/inbox/message", message=message.id, action=f"replace {id_of(ws, start)}", **{"text": told} | form
    )


@pytest.mark.parametrize(
    ("told", "start", "form", "line"),
    [
        ("alder wifi is egret77", "Wifi", {}, "Wifi: alder wifi is egret77 #sensitive"),
        ("FYI: park in lot C", "Parking", {}, "Parking: FYI: park in lot C"),
        ("park in lot C", "Parking", {"text": "Visitors: Lot C"}, "Visitors: Lot C"),
        ("the gas meter moved to the yard", "Gas", {}, "Gas meter | the gas meter moved to the yard"),
    ],
)
def test_a_line_that_a_message_replaces_keeps_its_label(dana, ws, told, start, form, line):
    assert "changes no rule" not in words(replace(dana, ws, told, start, **form))
    assert line in texts(ws, DOC)


def test_a_message_replaces_only_the_part_of_a_row_or_a_list_that_a_person_chooses(dana, ws):
    assert "paper on Friday" in words(replace(dana, ws, "glass goes on Tuesday now", "Bins"))
    asked = replace(dana, ws, "Ann's phone is 555-0199", "Superintendent")
    assert (field(asked.text, "cell"), ws.read(DOC).text) == ("Superintendent Ann", ALDER)
    replace(dana, ws, "Ann's phone is 555-0199", "Superintendent", cell=["Superintendent Ann", "555-0199", "9|5"])
    assert lines(ws, "Contacts") == ["Superintendent Ann | 555-0199 | 9\\|5"]


@pytest.mark.parametrize(("doc", "into"), [("sparks", "voltline"), ("voltline", "sparks")])
def test_a_merge_shows_whom_it_bans(dana, ws, doc, into):
    shown = dana.post(f"/merge/vendors/{doc}", into=f"vendors/{into}")
    assert "the ban will hold for Voltline too" in words(shown) and "Beforesend VoltlineAftersend nobody" in words(
        shown
    )
    dana.post(f"/merge/vendors/{doc}", into=f"vendors/{into}", seen=field(shown.text, "seen"))
    assert ws.route("electrical").basis == "banned"


def test_a_merge_shows_the_limits_that_change_and_warns_of_another_type(dana, ws):
    shown = words(dana.post(f"/merge/{OWNER}", into="Bo Vance"))
    assert "At Ada Lund, Fir Row Beforeask if it costs over $900Afterask if it costs over $100" in shown
    assert "Fir Row is a property, and Voltline is a vendor" in words(
        dana.post("/merge/properties/fir", into="Voltline")
    )
    assert "which is below it" in words(dana.post(f"/merge/{OWNER}", into="Fir Row"))


def test_a_move_is_refused_beside_a_namesake(dana, ws):
    ws.edit([Create("properties/fir-2", "Fir Row", parent="Bo Vance")], "human")
    refused = dana.post("/docs/properties/fir-2", action="parent", text="Ada Lund")
    assert "Ada Lund has another “Fir Row”" in words(refused) and ws.read("properties/fir-2").parent == "owners/vance"


def test_a_building_goes_under_a_vendor_only_after_a_warning(dana, ws):
    move = {"action": "parent", "text": "Voltline"}
    for asked in (
        dana.post("/docs/properties/fir", **move),
        dana.post("/new", name="Oak Yard", folder="properties", parent="Voltline"),
    ):
        assert "Voltline is a vendor, and a property usually belongs to an owner" in words(asked)
    assert [doc.parent for doc in ws.documents() if doc.id.startswith("properties")] == [OWNER, OWNER]
    dana.post("/docs/properties/fir", anyway=1, **move)
    assert ws.read("Fir Row").parent == "vendors/voltline"
