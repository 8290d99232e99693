"""The inbox, the rule form, amending and Try it, walked in a real browser. Every name is invented."""

import pytest
from playwright.sync_api import expect
from scripted_model import calls, fails
from support import texts

from brain import Add

from .steps import press, said

pytestmark = pytest.mark.slow

DOC, OWNER = "properties/alder", "owners/lund"
BROWSER = {"viewport": {"width": 360, "height": 640}, "java_script_enabled": False}
FILES = {
    "workspace.md": "# Firm\n\n## Vendors\n- plumbing: [[Marlow Plumbing]], then [[Rivas Rooter]]\n",
    f"{OWNER}.md": "# Ines Lund\n\n## Approvals\n- default: over $500\n",
    f"{DOC}.md": f"---\nparent: {OWNER}\n---\n# 12 Alder St\n\n## Quirks\n- Shutoff: under the stairs #pinned\n"
    "- Parking: Lot A\n- Gate code: 4411 #sensitive\n",
    "properties/next.md": f"---\nparent: {OWNER}\n---\n# 14 Alder St\n\n## Approvals\n- default: over $300\n",
    "vendors/marlow.md": "# Marlow Plumbing\n",
    "vendors/rivas.md": "# Rivas Rooter\n",
}


def tell(page, text):
    page.goto("/inbox")
    page.get_by_label("Tell the memory something").fill(text)
    return press(page, "Tell it")


def test_messages_are_filed_by_a_person_and_then_by_a_model(page, ws, endpoint, clock, monkeypatch):
    assert "has changed no line yet" in tell(page, "12 alder shutoff moved to the <b>laundry</b>")
    assert page.get_by_role("button", name="Replace").count() == 1
    assert 'Replaced "Shutoff: under the stairs"' in press(page, "Replace")
    assert "you can still file it" in press(page, "Undo") and texts(ws, DOC)[0] == "Shutoff: under the stairs #pinned"
    press(page, "Replace")
    assert texts(ws, DOC)[0] == "Shutoff: 12 alder shutoff moved to the <b>laundry</b> #pinned"
    assert "less likely" in tell(page, "14 alder has a new shutoff, in the hall")
    assert page.get_by_role("button", name="Replace").count() == 0
    press(page, "Dismiss")
    assert "in the hall" in press(page, "Open it again", "link")
    assert "reads like a question" in tell(page, "is the roof done?")

    for text in ("the lockbox at 14 alder is 7719", "lund bumped her limit to 650", "the weather is foul today"):
        clock.advance(hours=1)
        ws.observe(text, "human", speaker="Noor")
    page.goto("/inbox")
    assert "7719" not in page.content() and "4411" not in page.content()
    press(page, "Dismiss")
    press(page, "Change this rule", "link")
    page.get_by_label("Limit for one job").fill("650")
    press(page, "See what changes")
    press(page, "Save this rule")
    press(page, "Show it", "link")
    assert "Nothing is waiting" in press(page, "Add to 14 Alder St")
    assert texts(ws, "properties/next")[-1] == "the lockbox at 14 alder is 7719 #sensitive"
    assert (texts(ws, OWNER), ws.inbox(), ws.log()[0].author) == (["default: over $650"], [], "Dana")

    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    ws.configure("model.name", "scripted")
    ws.configure("model.base_url", endpoint.url)
    told = "a dog lives in the yard at 12 alder"
    dog = {"op": "add", "document": DOC, "section": "Quirks", "text": "Dog in the yard", "quote": told}
    endpoint.will(fails(401), calls("submit", operations=[dog]), calls("submit", operations=[]))
    assert "The model failed" in tell(page, told)
    assert "The model changed this 12 Alder St · Quirks Dog in the yard" in press(page, "Have the model read it")
    assert "The model read it, and changed nothing" in tell(page, "the sky over 12 alder is grey")


def test_a_rule_is_made_and_changed_from_the_form(page, ws):
    page.goto("/rules?at=12+alder+st")
    assert "Plumbing: send Marlow Plumbing, then Rivas Rooter" in said(page)
    press(page, "New vendor rule", "link")
    page.get_by_label("Trade").select_option(label="Plumbing")
    assert "Choose a vendor" in press(page, "See what changes")
    page.get_by_label("Vendor", exact=True).fill("Rivas Rotter")
    page.get_by_label("Last day").fill("2026-03-31")
    assert "Did you mean Rivas Rooter?" in press(page, "See what changes")
    page.get_by_label("Vendor", exact=True).fill("rivas rooter")
    shown = press(page, "Save this rule")
    assert "check this once more" in shown and ws.route("plumbing", DOC).choice.name == "Marlow Plumbing"
    assert "until 31 Mar 2026 At 12 Alder St Before send Marlow Plumbing, then Rivas Rooter After send Rivas" in shown
    press(page, "Save this rule")
    assert "plumbing: [[Rivas Rooter]] (until 2026-03-31)" in texts(ws, DOC)

    press(page, "Change: Any work", "link")
    page.get_by_label("Limit for one job").fill("$1,200")
    shown = press(page, "See what changes")
    assert "default: over $500 default: over $1,200" in shown and "14 Alder St says “default: over $300”" in shown
    assert "Before ask if it costs over $500 After ask if it costs over $1,200" in shown
    assert "waits for you in Review" in press(page, "Save this rule")
    assert texts(ws, OWNER) == ["default: over $1,200"]
    page.goto("/review")
    assert "At 14 Alder St Before ask if it costs over $300 After ask if it costs over $1,200" in said(page)


def test_an_amendment_saves_the_persons_words_or_warns_first(page, ws):
    def amend(proposed, typed):
        assert ws.edit([proposed]).status == "proposed"
        page.goto("/review")
        page.get_by_text("Amend", exact=True).press("Enter")
        page.get_by_label("Your wording").fill(typed)
        return press(page, "Save my wording")

    amend(Add(DOC, "Quirks", "Lot B", key="Parking"), "Visitor parking: Lot E")
    assert texts(ws, DOC)[1] == "Visitor parking: Lot E"
    assert "not understood as a rule" in amend(Add(OWNER, "Approvals", "default: over $800"), "six hundred-ish")
    assert (texts(ws, OWNER), len(ws.proposals())) == (["default: over $500"], 1)
    page.get_by_label("Your wording").fill("Ask me before spending $600")
    press(page, "Try this wording")
    press(page, "Use this wording")
    assert texts(ws, OWNER) == ["default: $600 or more"]
    ws.reject(ws.proposals()[0].id)
    page.goto(f"/docs/{OWNER}")
    page.get_by_label("A new line for Approvals").fill("roofs as she sees fit")
    assert "not understood as a rule" in press(page, "Add")
    page.get_by_label("Your wording").fill("roofing: always ask")
    press(page, "Try this wording")
    assert "Only one can stand" in amend(Add(OWNER, "Approvals", "default: over $700"), "roofing: never ask")
    press(page, "Keep what is there", "link")
    assert texts(ws, OWNER) == ["default: $600 or more", "roofing: always ask"]
    page.goto(f"/docs/{OWNER}?raw=1")
    page.locator("textarea").first.fill(ws.read(OWNER).text + "- pests, up to a point\n")
    assert "not understood as a rule" in press(page, "Save") and "pests" not in ws.read(OWNER).text
    press(page, "Go back without saving", "link")
    assert "A new rule: when to ask" in press(page, "Choose a rule from a form", "link")
    amend(Add(OWNER, "Approvals", "default: over $900"), "whatever is fair")
    press(page, "Save it anyway")
    assert (texts(ws, OWNER)[0], ws.approval("pest", DOC, 10).answer) == ("whatever is fair", "unknown")


def test_a_work_order_is_settled_by_taps(page, ws):
    def order(text):
        page.get_by_label("Paste it as it was written").fill(text)
        return press(page, "Try this order")

    ws.observe("lund dropped her limit to 200", "human")
    page.goto("/try")
    assert "Nothing in that text matched" in order("hello there")
    page.get_by_label("Cost").first.fill("900")
    assert "Which place is meant? 12 Alder St 14 Alder St" in order("something is wrong at alder st")
    press(page, "12 Alder St", "link")
    shown = press(page, "plumbing", "link")
    assert "wrong" not in page.url
    for part in ("Send Marlow Plumbing", "Ask Ines Lund first", "An unread message", "Shutoff: under the stairs"):
        assert part in shown
    assert "Withheld from the agent: 1 sensitive line of 12 Alder St" in shown and "4411" not in page.content()
    expect(page.locator("pre")).to_be_hidden()
    assert "Place: 14 Alder St · Trade: pest" in order("mice at 14 alder")

    page.get_by_label("What the agent is asked").fill("zeppelin mooring")
    assert "Nothing in the memory matched" in press(page, "Ask")
    page.get_by_label("What the agent is asked").fill("gate code at 12 alder")
    assert "Withheld from the agent: 1 sensitive line" in press(page, "Ask")
