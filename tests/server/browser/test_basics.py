"""The page, in a real browser. Every name is invented."""

import pytest
from playwright.sync_api import expect

from brain import Add, Create, Replace
from brain.server.web import background

from .steps import press

pytestmark = pytest.mark.slow

DOC = "properties/alder"
FILES = {f"{DOC}.md": "# Alder Court\n\n## Quirks\n- Gate code is 4411\n- Safe opens with 9082K #sensitive\n"}
EXPORT = "Work Order,Property,Vendor,Category,Created,Amount\n1,Heron Flats,Rapid Rooter,Plumbing,2026-01-05,120\n"


def texts(ws):
    return [entry.text for entry in ws.read(DOC).entries]


def retype(page, text):
    page.goto(f"/docs/{DOC}")
    page.get_by_label("Edit: Gate code").click()
    page.get_by_label("The line").first.fill(text)


def test_a_line_is_corrected_under_the_persons_name_and_undone(page, ws):
    retype(page, "Gate code is 5522")
    press(page, "Save", exact=True)
    assert (texts(ws)[0], ws.log()[0].author) == ("Gate code is 5522", "Dana")
    page.goto("/history")
    press(page, "Undo", exact=True)
    assert texts(ws)[0] == "Gate code is 4411"


def test_a_stale_save_shows_both_versions_and_loses_neither(page, ws):
    retype(page, "Gate code is 5522")
    ws.edit([Replace(ws.read(DOC).entries[0].id, "Gate code is 7733")], "human")
    press(page, "Save", exact=True)
    expect(page.get_by_text("Gate code is 7733")).to_be_visible()
    expect(page.get_by_label("Your version")).to_have_value("Gate code is 5522")
    press(page, "Keep both", exact=True)
    assert {"Gate code is 5522", "Gate code is 7733"} <= set(texts(ws))


@pytest.mark.parametrize(("answer", "line"), [("Approve", "Gate is left open"), ("Reject", "Gate code is 4411")])
def test_a_proposal_is_answered(page, ws, answer, line):
    assert ws.edit([Replace(ws.read(DOC).entries[0].id, "Gate is left open")]).status == "proposed"
    page.goto("/review")
    press(page, answer, exact=True)
    assert (texts(ws)[0], ws.proposals()) == (line, [])


def test_a_proposal_is_amended(page, ws):
    ws.edit([Replace(ws.read(DOC).entries[0].id, "Gate is left open")])
    page.goto("/review")
    page.get_by_text("Amend", exact=True).click()
    page.get_by_label("Your wording").fill("Gate is left open by day")
    press(page, "Save my wording", exact=True)
    assert (texts(ws)[0], ws.proposals()) == ("Gate is left open by day", [])


def test_an_export_is_previewed_and_then_imported(page, ws):
    page.goto("/import")
    page.set_input_files("input[type=file]", {"name": "jobs.csv", "mimeType": "text/csv", "buffer": EXPORT.encode()})
    before = ws.log()[0].commit
    press(page, "Preview", exact=True)
    assert ws.log()[0].commit == before
    press(page, "Import", exact=True)
    assert ws.read("Heron Flats").name == "Heron Flats"


def test_a_document_is_edited_as_text_and_renamed(page, ws):
    page.goto(f"/docs/{DOC}?raw=1&reveal=1")
    page.locator("textarea").first.fill(FILES[f"{DOC}.md"] + "- Dog in the yard\n")
    press(page, "Save", exact=True)
    assert texts(ws)[-1] == "Dog in the yard"
    page.locator("summary", has_text="Rename").click()
    page.get_by_label("New name").fill("Birch Court")
    press(page, "Rename", exact=True)
    expect(page.get_by_role("heading", level=1)).to_have_text(ws.read("Birch Court").name)


def test_the_tree_shows_each_document_once(page, ws):
    ws.edit([Create("units/2b", "2B", parent=DOC), Create("owners/lund", "Lund", parent="workspace")], "human")
    page.goto("/")
    assert [page.locator(f".tree a[href='/docs/{doc}']").count() for doc in (DOC, "units/2b", "owners/lund")] == [1] * 3


def test_a_decision_is_tried(page, ws):
    ws.edit([Create("vendors/rooter", "Rapid Rooter"), Add(DOC, "Vendors", "plumbing: [[Rapid Rooter]]")], "human")
    page.goto("/try?topic=plumbing&at=Alder+Court&amount=900")
    expect(page.locator("#decision")).to_contain_text("Rapid Rooter")


def test_a_secret_is_erased_after_a_preview(page, ws):
    page.goto("/erase")
    page.get_by_label("The words").fill("9082K")
    press(page, "Preview", exact=True)
    assert "9082K" in ws.read(DOC).text
    press(page, "Erase for good", exact=True)
    assert "9082K" not in ws.read(DOC).text


def test_a_line_is_corrected_with_the_keyboard_alone(page, ws):
    page.goto(f"/docs/{DOC}")
    for _ in range(20):
        if not page.locator("summary:focus").count():
            page.keyboard.press("Tab")
    for key in ("Enter", "Tab", "ControlOrMeta+a"):
        page.keyboard.press(key)
    page.keyboard.type("Gate code is 5522")
    page.keyboard.press("Tab")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert texts(ws)[0] == "Gate code is 5522"
    expect(page.locator("li:focus")).to_contain_text("Gate code is 5522")


def test_proposals_are_answered_together(page, ws):
    ws.edit([Add(DOC, "Quirks", "Dog in the yard")], "human")
    for entry, text in zip(ws.read(DOC).entries[::2], ("Gate is left open", "Cat in the yard"), strict=True):
        ws.edit([Replace(entry.id, text)])
    page.goto("/review")
    for box in page.get_by_role("checkbox").all():
        box.check()
    press(page, "Approve selected", exact=True)
    assert (texts(ws)[::2], ws.proposals()) == (["Gate is left open", "Cat in the yard"], [])


def test_a_slow_page_says_so_and_then_goes_on_by_itself(page, ws, served, monkeypatch):
    monkeypatch.setattr(background, "PATIENCE_SECONDS", 0.05)
    with served.tenants.workspace(ws.path)._handle.index._lock:
        page.goto(f"/docs/{DOC}")
        expect(page.get_by_role("heading", level=1)).to_have_text("Working on it")
    expect(page.get_by_role("heading", level=1)).to_have_text("Alder Court", timeout=15_000)


def test_text_stays_text_and_secrets_stay_masked_on_every_page(page, ws):
    ws.edit([Add(DOC, "Quirks", "Gate <marquee>sticks</marquee>")], "human")
    page.set_viewport_size({"width": 360, "height": 640})
    id = ws.read(DOC).entries[-1].id
    showing = (f"/docs/{DOC}", f"/why/{id}", "/history", "/?q=gate+safe", "/try?q=gate+safe")
    for path in (*showing, "/", "/review", "/import", "/drift", "/erase"):
        response = page.goto(path)
        assert (response.status, page.locator("marquee").count(), "9082K" in page.content()) == (200, 0, False), path
        assert page.locator("html").bounding_box()["width"] == page.evaluate("document.body.scrollWidth"), path
        assert "default-src 'none'" in response.headers["content-security-policy"]
        assert path not in showing or "<marquee>" in page.inner_text("main"), path
    page.goto(f"/docs/{DOC}?reveal=1")
    expect(page.get_by_text("Safe opens with 9082K").first).to_be_visible()


def test_only_an_owner_signs_in_and_a_form_needs_its_token(ws, served):
    client = served.client()
    assert client.get("/").status_code == 401
    assert client.get("/signin", params={"key": served.secret(ws, source="human")}).status_code == 401
    assert client.get("/signin", params={"key": served.secret(ws, owner=True)}, follow_redirects=True).is_success
    assert client.post(f"/docs/{DOC}", data={"action": "add", "section": "Quirks", "text": "No"}).status_code == 403
    assert len(texts(ws)) == 2
