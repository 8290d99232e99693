"""Health, Import, History and search, walked in a real browser as a property manager would. Every name is invented."""

import io
import re
import zipfile

import pytest
from playwright.sync_api import expect
from support import texts

from brain import Add, Create, Remove, Rename, Replace

from .steps import press, said

pytestmark = pytest.mark.slow

DOC = "properties/alder"
FILES = {
    f"{DOC}.md": "# Alder Court\n\n## Quirks\n- Parking: Lot A\n- Dog in the yard\n- Safe: 9082K #sensitive\n",
    "properties/birch.md": "# Birch Row\n\n## Quirks\n- Bins go out on Monday\n",
    "vendors/rooter.md": "# Rapid Rooter\n",
}


def verdict(page):
    said(page, "/drift")
    return page.inner_text("#verdict"), page.inner_text(".verdict")


def a_week(ws, clock, answers, **feedback):
    clock.advance(days=7)
    for _ in range(answers):
        ws.feedback(ws.digest("Where is parking at Alder Court?").receipt, **feedback)


def test_health_follows_an_agents_weeks_through_each_verdict_and_a_trip(page, ws, clock):
    a_week(ws, clock, 5)
    assert verdict(page)[0] == "Too early to tell"

    a_week(ws, clock, 30)
    assert verdict(page)[0] == "Healthy"
    assert "35 of 35 rated answers helped" in said(page)
    assert "100%, fine" in said(page) and "More than that does no harm" in said(page)

    a_week(ws, clock, 30, helpful=False, used=False)
    state, advice = verdict(page)
    assert (state, "did not help" in advice, "Few answers use the memory" in advice) == ("Needs attention", True, True)

    a_week(ws, clock, 30)
    assert verdict(page)[0] == "Healthy"

    a_week(ws, clock, 7, wrong=True)
    assert "The memory is off" in said(page, "/")
    state, advice = verdict(page)
    assert (state, "The memory is off" in advice, ws.digest("parking").degraded) == ("Needs attention", True, True)
    press(page, "Switch the memory back on")
    assert "The memory is off" not in said(page) and not ws.digest("parking").degraded
    assert re.search("Switched the memory back on Dana.*The memory switched itself off", said(page, "/history"))

    clock.advance(weeks=8)
    assert verdict(page)[0] == "Too early to tell"
    ws.configure("memory.inject", "false")
    assert "The memory is off" in verdict(page)[1]


def offer(page, name, data):
    page.goto("/import")
    data = data.encode() if isinstance(data, str) else data
    page.set_input_files("input[type=file]", {"name": name, "mimeType": "application/octet-stream", "buffer": data})
    press(page, "Preview")
    return said(page)


def word_file():
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
        archive.writestr("word/document.xml", "<document/>")
    return data.getvalue()


def test_an_import_says_what_a_file_is_and_asks_only_what_it_must(page, ws):
    for name, data, answer in [
        ("boiler.jpg", b"\xff\xd8\xff\xe0" + bytes(range(256)), "is a photo or a picture, not an export"),
        ("vendors.docx", word_file(), "is a Word file, not an export"),
        ("letter.csv", "Dear all\nThe office is shut on Friday\n", "is not an export"),
        ("cut.csv", 'Date,Property,Vendor,Category\n2026-01-05,"Alder\n', "Line 2: a quote is not closed"),
    ]:
        assert answer in offer(page, name, data) and "Which column" not in said(page)

    assert "holds the vendor" in offer(page, "jobs.csv", "Date,Property,Who,Category\n03/01/2026,Fir Lane,Ace,Moat\n")
    page.get_by_label("Vendor").select_option("Who")
    press(page, "Try again")
    assert "Which day is 03/01/2026?" in said(page) and "1 March 2026 (month first)" in said(page)
    press(page, "3 January 2026 (day first)")
    assert "trades of their own: moat" in said(page)
    press(page, "Import")
    first = said(page)
    page.reload()
    assert "1 new job" in first and said(page) == first
    assert "2026-01-03" in next(ws.path.glob("_jobs/*/*.csv")).read_text()

    notes = "Birch Row: the boiler is old, loud, and leaks\nAlder Court: keys are with Omar, or Ines, in the office\n"
    preview = offer(page, "notes.txt", notes)
    assert re.search(r"Birch Row · Quirks .*boiler is old.* Alder Court · Quirks .*keys are with Omar", preview, re.I)
    assert len(texts(ws, DOC)) == 3
    press(page, "Import")
    assert "keys are with Omar" in texts(ws, DOC)[-1]
    assert re.search("Imported notes into .* Dana, .*Imported a table Dana", said(page, "/history"))
    assert "Birch Row" in press(card(page, "Imported notes"), "The memory just before", "link")


def card(page, words):
    return page.locator(".timeline > li").filter(has=page.locator("strong", has_text=words)).first


def test_history_tells_of_proposals_and_undoing_and_leads_to_the_past(page, ws):
    parking, dog, safe = ws.read(DOC).entries
    ws.reject(ws.edit([Replace(safe.id, "Safe: 5150K #sensitive")], author="Robin").proposal, "Omar")
    ws.reject(ws.edit([Remove(dog.id)], author="Robin").proposal, "Omar")
    ws.edit([Replace(parking.id, "Parking: Lot B")], author="Robin")
    page.goto("/review")
    page.get_by_text("Amend", exact=True).click()
    page.get_by_label("Your wording").fill("Parking: Lot E")
    press(page, "Save my wording")
    ws.edit([Add("properties/birch", "Quirks", "Roof hatch sticks")], "human", author="Omar", reason="Import it later")

    for query in ("", "?doc=Alder+Court", "?author=Robin"):
        whole = said(page, f"/history{query}")
        assert whole.count("Rejected a proposal for Alder Court") == 2 and "5150K" not in page.content()
        assert ("Roof hatch" in whole) == (not query)
        expect(card(page, "Amended a proposal for Alder Court")).to_contain_text(
            re.compile("Lot E.*Robin.*Lot B", re.S)
        )
        expect(card(page, "Rejected")).to_contain_text("Dog in the yard")
    assert "proposal" not in said(page, "/history?doc=Birch+Row")
    assert "5150K" in said(page, "/history?reveal=1")

    page.goto("/history")
    press(card(page, "Rejected"), "Take back")
    assert [proposal.targets[0].before for proposal in ws.proposals()] == ["Dog in the yard"]
    press(page, "Approve")
    assert "Dog in the yard" not in texts(ws, DOC)
    assert "Took back the rejection of a proposal for Alder Court" in said(page, "/history")
    expect(card(page, "Rejected")).to_contain_text("Taken back")

    press(card(page, "Added 1 line in Birch Row"), "Undo")
    expect(card(page, "Added 1 line in Birch Row")).to_contain_text("Dana undid it")
    expect(card(page, "Added 1 line in Birch Row").get_by_role("button")).to_have_count(0)
    press(card(page, "Undid a change to Birch Row"), "Undo")
    expect(card(page, "Added 1 line in Birch Row")).not_to_contain_text("Undone")

    press(card(page, "Amended"), "The memory just before", "link")
    past = page.inner_text("main")
    assert "just before Dana's change of" in past and "Lot A" in past and "Lot E" not in past

    ws.edit([Rename("properties/birch", "properties/beech")], "human")
    ws.edit([Create(f"vendors/v{number:03}", f"Vendor {number}") for number in range(120)], "human")
    assert "Renamed a document to" in said(page, "/history")
    press(card(page, "Created 120 documents"), "See all of this change", "link")
    press(page, "Next documents, from 101 of 120", "link")
    assert "Vendor 119" in said(page) and "Vendor 99" not in said(page)


def test_search_names_the_building_and_the_frame_holds_large_text(page, ws):
    units = [Create(f"units/alder/{name.lower()}", name, parent=DOC) for name in ("10", "Garden-flat", "2", "1A")]
    filler = [Add("units/alder/garden-flat", "Notes", f"Key {number} is spare") for number in range(310)]
    ws.edit([*units, *filler, Add("units/alder/garden-flat", "Notes", "The skylight drips")], "human")
    page.goto("/")
    assert page.locator(".tree a[href^='/docs/units']").all_inner_texts() == ["1A", "2", "10", "Garden-flat"]
    page.goto("/?q=skylight")
    press(page, "Alder Court, Garden-flat", "link")
    expect(page.locator(":target")).to_contain_text("The skylight drips")
    expect(page.locator(":target")).to_be_in_viewport()

    page.set_viewport_size({"width": 320, "height": 640})
    page.context.new_cdp_session(page).send("Page.setFontSizes", {"fontSizes": {"standard": 32}})
    for path in ("/", "/?q=skylight", "/history", "/import", "/drift", "/inbox", "/review", "/try", f"/docs/{DOC}"):
        page.goto(path)
        assert page.evaluate("getComputedStyle(document.body).fontSize") == "32px"
        assert page.evaluate("document.documentElement.scrollWidth") == 320, path
    boxes = [control.bounding_box() for control in page.locator("header").locator("a, button").all()]
    assert all(box["x"] >= 0 and box["x"] + box["width"] <= 320 for box in boxes)
