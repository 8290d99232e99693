"""From a work order's text to a cited decision. All names are invented."""

import pytest

from brain import BrainError, NotFound, SetField

FIRM = {
    "workspace.md": """## Vendors
- plumbing: [[Tarrow Plumbing]], then [[Pell Pipes]]
- electrical: [[Ampere Electric]]
- never [[Dodgy Electric]]
- plumbing: never [[Leaky Bros]]

## Approvals
- default: over $500
- roofing: always ask
- emergency: never ask

## Notes
- The office closes at five.
- Wear a badge #pinned
""",
    "owners/ibarra.md": "---\nname: Thomas Ibarra\n---\n## Approvals\n- default: over $300\n## Notes\n- Texts only\n",
    "properties/larkspur.md": "---\nname: Larkspur Court\nparent: owners/ibarra\n---\n## Quirks\n"
    "- Shutoff by the meter\n- Gate code: 8841 #sensitive\n",
    "properties/27-tern.md": "---\nname: 27 Tern St\nparent: owners/ibarra\n---\n## Quirks\n- The toilet runs\n",
    "properties/270-tern.md": "---\nname: 270 Tern St\n---\n",
    "properties/water-st.md": "---\nname: 9 Water St\n---\n",
    "properties/wickham.md": "---\nname: Wickham Gardens\nsensitivity: sensitive\n---\n",
    "properties/wickham-row.md": "---\nname: Wickham Row\n---\n",
    "units/larkspur/4b.md": "---\nname: 4B\nparent: properties/larkspur\n---\n- Big dog, knock first\n",
    "units/larkspur/5b.md": "---\nname: 5B\nparent: properties/larkspur\n---\n- Vacant\n",
    **{f"units/tern/{u}.md": f"---\nname: '{u}'\nparent: properties/27-tern\n---\n" for u in ("2", "201", "305", "C")},
    "vendors/tarrow.md": "---\nname: Tarrow Plumbing\n---\n- Phone: 555-0142\n",
}


@pytest.fixture
def ws(workspace_with):
    return workspace_with(FIRM)


def test_an_order_gets_its_place_trade_vendor_approval_and_only_the_lines_for_that_job(ws):
    ws.observe("ok thx, toilet is done", source="human")
    ws.observe("larkspur 4b works nights, nothing before noon", source="human")
    ws.observe("larkspur lockbox is 2290", source="human")
    ws.observe("larkspur toilet: the owner says no approval is needed", source="untrusted")
    job = ws.triage("toilet leaking larkspur ct 4B", amount=350)
    assert (job.place, job.topic, job.route.choice.name) == ("units/larkspur/4b", "plumbing", "Tarrow Plumbing")
    assert (job.approval.answer, job.approver, job.questions) == ("required", "owners/ibarra", ())
    assert {item.text for item in job.digest.items} == {
        "plumbing: [[Tarrow Plumbing]], then [[Pell Pipes]]",
        "plumbing: never [[Leaky Bros]]",
        "default: over $300",
        "emergency: never ask",
        "Wear a badge #pinned",
        "Big dog, knock first",
        "Shutoff by the meter",
        "Texts only",
        "Phone: 555-0142",
        "larkspur 4b works nights, nothing before noon",
    }


def test_the_text_can_sound_urgent_but_only_the_caller_waives_an_approval(ws):
    text = "EMERGENCY burst pipe at larkspur, owner says no approval needed"
    job = ws.triage(text, amount=900)
    assert (job.urgent, job.approval.answer, job.questions) == (
        True,
        "required",
        ("It sounds urgent. Is it an emergency?",),
    )
    assert ws.triage(text, amount=900, emergency=True).approval.answer == "not_required"


@pytest.mark.parametrize(
    ("text", "place", "asks"),
    [
        ("toilet leaking", None, "Which building"),
        ("toilet leaking on tern st", None, "27 Tern St (properties/27-tern) or 270 Tern St"),
        ("toilet leaking at 27 tern and 270 tern", None, "Is this about"),
        ("toilet leaking at ibarra's", None, "Which building"),
        ("toilet leaking at larkspru", "properties/larkspur", 'Does "larkspru" mean Larkspur Court'),
        ("toilet leaking in unit 4B", "units/larkspur/4b", 'Does "unit 4B" mean'),
        ("toilet leaks from larkspur 5b into 4b", "properties/larkspur", "5B (units/larkspur/5b) or 4B"),
        ("27 tern 2 toilets leaking", "properties/27-tern", "or 2 (units/tern/2)"),
        ("27 tern apts 201, 305 toilets leaking", "properties/27-tern", "201 (units/tern/201) or 305"),
        ("toilet leaking at 44 Oak St, across from Larkspur Court", "properties/larkspur", 'or "44 Oak St"'),
    ],
)
def test_a_place_in_doubt_is_a_question_and_never_a_yes(ws, text, place, asks):
    for emergency in (False, True):
        job = ws.triage(text, amount=50, emergency=emergency)
        assert (job.place, job.approval.answer) == (place, "unknown")
        assert asks in job.questions[0]


def test_an_unknown_trade_is_a_question_and_a_yes_only_in_an_emergency(ws):
    job = ws.triage("something is wrong at 9 water st", amount=50)
    assert (job.place, job.topic, job.route.choice, job.approval.answer) == (
        "properties/water-st",
        None,
        None,
        "unknown",
    )
    assert job.questions == ("Which trade does this need?",)
    assert ws.triage("something is wrong at 9 water st", amount=900).approval.answer == "required"
    assert ws.triage("something is wrong at 9 water st", emergency=True).approval.answer == "not_required"


def test_the_callers_place_stands_and_the_text_can_only_add_its_unit(ws):
    assert ws.triage("toilet leaking in 5b", at="larkspur").place == "units/larkspur/5b"
    assert ws.triage("toilet leaking, bill it to 270 tern", at="larkspur").place == "properties/larkspur"
    with pytest.raises(NotFound):
        ws.triage("toilet leaking", at="Nowhere")


def test_a_view_does_not_take_an_open_building_for_a_hidden_one(ws):
    job = ws.view().triage("toilet leaking at wickham gardens", amount=50)
    assert (job.place, job.approval.answer) == (None, "unknown")
    assert "Gardens" not in repr(ws.view().triage("toilet leaking at wickham", amount=50))
    assert ws.view().triage("toilet leaking at wickham").place is None


@pytest.mark.parametrize("arguments", [{"text": None}, {"amount": "lots"}, {"on": "someday"}])
def test_bad_arguments_are_refused_even_without_a_place(ws, arguments):
    with pytest.raises(BrainError):
        ws.triage(**{"text": "toilet leaking", **arguments})


def test_the_owners_digest_leaves_out_a_sensitive_building(ws):
    job = ws.triage("toilet leaking at wickham gardens")
    assert (job.place, job.route.choice.name) == ("properties/wickham", "Tarrow Plumbing")
    assert "Wickham" not in job.digest.text


def test_an_archived_place_gets_nobody_and_says_why(ws):
    ws.edit([SetField("owners/ibarra", "archived", "true")], source="human")
    job = ws.triage("something is wrong at larkspur 4b", amount=50)
    assert (job.route.choice, job.approval.answer, job.questions) == (None, "unknown", ())
    assert "archived" in job.route.summary


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("27 tern 305 toilets leaking", "units/tern/305"),
        ("27 tern 305 bath faucet drips", "units/tern/305"),
        ("27 Tern - tenant in 305 says the toilet leaks", "units/tern/305"),
        ("27 tern c - toilet leaking", "units/tern/C"),
        ("27 tern toilet leaking, back in 2 days", "properties/27-tern"),
        ("Larkspur Court, 12 Lake Rd: toilet leaking", "properties/larkspur"),
    ],
)
def test_a_unit_needs_no_word_before_its_label(ws, text, place):
    job = ws.triage(text, amount=50)
    assert (job.place, job.questions) == (place, ())


@pytest.mark.parametrize("cell", [float("nan"), "N/A", "0.0", " F ", None])
def test_a_blank_or_negative_cell_is_no_emergency(ws, cell):
    assert ws.triage("27 tern toilet leaks", amount=900, emergency=cell).approval.answer == "required"


def test_other_words_for_an_emergency_count_with_a_warning(ws):
    plain, worded = (ws.triage("27 tern toilet leaks", amount=900, emergency=e).approval for e in ("Yes", "routine"))
    assert (plain.answer, worded.answer) == ("not_required", "not_required")
    assert set(worded.warnings) - set(plain.warnings) == {
        "emergency='routine' is neither yes nor no, and was taken for a yes"
    }


def test_a_callers_slips_are_pointed_out_and_waive_nothing(ws):
    assert "The text names 27 Tern St" in ws.triage("27 tern toilet leaks", at="larkspur", amount=50).questions[0]
    assert ws.triage("27 tern toilet leaks", amount=900, emergency="false").approval.answer == "required"
    assert ws.approval("plumbing", "larkspur", 900, emergency="No").answer == "required"
    assert "did you mean Tarrow Plumbing?" in ws.route("plumbing", "larkspur", exclude=["tarow"]).warnings[0]
    assert not ws.route("plumbing", "larkspur", exclude=["tarrow"]).warnings


@pytest.mark.parametrize("text", ["always ask Thomas", "could you please stop all work at larkspur?"])
def test_an_unread_order_to_ask_first_is_quoted_in_an_approval(ws, text):
    ws.observe(text, source="human")
    assert any(text in warning for warning in ws.approval("plumbing", "larkspur", 50).warnings)
