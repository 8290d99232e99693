"""The page's forms over plain HTTP, where a browser adds nothing. Every name is invented."""

import logging
import re
import threading

import pytest
from page_support import field, signed_in, words
from support import texts

from brain import Add, Create, Replace, Workspace
from brain.server.web import background

DOC = "properties/alder"
TEXT = "# Alder Court\n\n## Vendors\n- Roofs: Top Hat\n\n## Quirks\n- Dog in the yard\n- Safe: 9082K #sensitive\n"
HEADER = "Work Order,Property,Vendor,Category,Created,Notes\n"


def line(ws, start):
    return next(entry for entry in ws.read(DOC).entries if entry.text.startswith(start))


@pytest.fixture
def ws(workspace_with):
    return workspace_with({f"{DOC}.md": TEXT})


@pytest.fixture
def dana(ws, clock, monkeypatch):
    with signed_in(ws, clock, monkeypatch) as person:
        yield person


@pytest.mark.slow
def test_the_buttons_of_a_line_keep_what_was_typed(dana, ws):
    for action, typed, saved in [
        ("pin", "Dog in the shed", "Dog in the shed #pinned"),
        ("unpin", "Dog in the shed #pinned", "Dog in the shed"),
        ("mask", "", "Dog in the shed #sensitive"),
        ("unmask", "Dog in the shed #sensitive", "Dog in the shed"),
    ]:
        dana.post(f"/docs/{DOC}", action=action, id=line(ws, "Dog").id, text=typed)
        assert line(ws, "Dog").text == saved
    dana.post(f"/docs/{DOC}", action="remove", id=line(ws, "Dog").id)
    dana.post(f"/docs/{DOC}", action="fix", id=line(ws, "Roofs").id)
    assert texts(ws, DOC) == ["roofing: [[Top Hat]]", "Safe: 9082K #sensitive"]
    assert {revision.author for revision in ws.log(limit=6)} == {"Dana"}


def test_a_button_on_a_line_that_has_changed_loses_nothing(dana, ws):
    old = line(ws, "Dog")
    ws.edit([Replace(old.id, "Dog in the shed")], "human")
    form = {"id": old.id, "was": old.text, "section": "Quirks"}
    assert "nothing was done" in words(dana.post(f"/docs/{DOC}", action="remove", text=old.text, **form))
    both = words(dana.post(f"/docs/{DOC}", action="pin", text="Dog in the van", **form))
    assert ("Dog in the shed" in both, "Dog in the van" in both, line(ws, "Dog").pinned) == (True, True, False)


def test_a_stale_save_of_the_whole_text_shows_the_difference(dana, ws):
    seen = field(dana.get(f"/docs/{DOC}", raw=1, reveal=1).text, "seen")
    ws.edit([Add(DOC, "Quirks", "Bins on Sunday")])
    reply = dana.post(f"/docs/{DOC}", action="raw", seen=seen, text=TEXT + "- Mine\n")
    assert (reply.status_code, re.findall("<(?:del|ins)>(.*?)</", reply.text)) == (409, ["- Bins on Sunday", "- Mine"])


@pytest.mark.slow
def test_documents_are_created_and_given_a_parent(dana, ws):
    dana.post("/new", name="Birch Row", folder="properties")
    for parent in ("Alder Court", "Birch Row"):
        dana.post("/new", name="2B", folder="units", parent=parent)
    assert [doc.id for doc in ws.documents("unit")] == ["units/alder/2b", "units/birch-row/2b"]
    dana.post("/new", name="Ada Lund", folder="owners")
    dana.post("/docs/owners/ada-lund", action="add", section="Approvals", text="default: over $900")
    dana.post("/docs/workspace", action="add", section="Approvals", text="default: over $100")
    shown = words(dana.post("/docs/properties/birch-row", action="parent", text="Ada Lund"))
    assert ws.approval("plumbing", "units/birch-row/2b").limit == 900
    assert "From Ada Lund default: over $900 From Workspace default: over $100 overridden" in shown


def test_the_past_is_read_only_and_masks_what_is_sensitive_today(dana, ws, clock):
    day = clock.now.date().isoformat()
    clock.advance(days=2)
    ws.edit([Add(DOC, "Quirks", "Bins on Sunday"), Replace(line(ws, "Dog").id, "Dog in the yard #sensitive")], "human")
    past = dana.get(f"/docs/{DOC}", as_of=day).text
    assert [part in past for part in ("Top Hat", "Bins", "Dog", "9082K", "<form")] == [True, *[False] * 4]
    assert "9082K" in dana.get(f"/docs/{DOC}", as_of=day, reveal=1).text
    assert "Alder Court" in words(dana.get("/", as_of=day))
    assert "had not begun" in words(dana.get("/", as_of="2020-01-01"))


def test_a_change_to_a_sensitive_line_is_listed_masked_and_can_be_undone(dana, ws):
    commit = ws.edit([Replace(line(ws, "Safe").id, "Safe: 5150K #sensitive")], "human", reason="Now 5150K").commit
    page = dana.get("/history").text
    assert (field(page, "commit"), "5150K" in page, "9082K" in page) == (commit, False, False)
    assert "5150K" in dana.get("/history", reveal=1).text


def test_one_answer_is_not_unusual_and_a_trip_is_lifted(dana, ws):
    ws.feedback(ws.digest("dog in the yard").receipt, cross_user=True)
    health = words(dana.get("/drift"))
    assert ("too few to tell" in health, "too high" in health, "The memory is off" in health) == (True, False, True)
    assert "is off" in words(dana.get("/try"))
    assert "The memory is off" not in words(dana.post("/lift", criterion="cross-user"))
    assert (ws.health().breaches, ws.log()[0].author) == ((), "Dana")


@pytest.mark.slow
def test_a_large_export_with_odd_headers_is_imported_under_its_name_and_undone(dana, ws):
    rows = "".join(f"{n},Alder Court,Rooter,Plumbing,2026-01-05,{'x' * 60_000}\n" for n in range(20))
    ws.edit([Create("vendors/rooter", "Rooter")], "human")
    refused = dana.post("/import", {"file": ("May: jobs.csv", HEADER.replace("Vendor", "Who") + rows)})
    assert (refused.status_code, '<option value="Who">' in refused.text) == (400, True)
    preview = dana.post("/import", **{"map-vendor": "Who"}).text
    dana.post("/import", action="import", **{name: field(preview, name) for name in ("mark", "map-vendor")})
    assert (ws.route("plumbing", DOC).basis, ws.log()[0].reason) == ("history", "From May- jobs.csv")
    dana.post("/undo", commit=field(dana.get("/history").text, "commit"))
    assert ws.route("plumbing", DOC).basis == "none"


def test_a_work_order_is_triaged_and_leaves_no_receipt(dana, ws, monkeypatch):
    ws.edit([Add(DOC, "Vendors", "pest: [[Bugs]]"), Add(DOC, "Approvals", "default: over $50")], "human")
    receipts = []
    monkeypatch.setattr("brain.index.view.write_receipt", lambda *given: receipts.append(given))
    page = dana.post("/try", order="<b>mice</b> at alder ct", amount="90")
    for part in ("Place: Alder Court · Trade: pest", "By rule: Bugs", "Ask first", "Dog in the yard"):
        assert part in words(page)
    assert "9082K" not in page.text and "<b>mice" not in page.text and receipts == []
    assert "Which building or unit" in words(dana.post("/try", order="mice"))


def test_a_line_that_needs_attention_is_quoted_unless_it_is_sensitive(dana, ws):
    lines = ("pest: whoever picks up first", "hvac: the man who knows 7741Q #sensitive")
    ws.edit([Add(DOC, "Vendors", line) for line in lines], "human")
    for page in (dana.get("/"), dana.post("/try", order="mice at alder ct")):
        assert "“pest: whoever picks up first” in Alder Court" in words(page) and "7741Q" not in page.text


def test_deleting_a_vendor_names_the_rules_that_call_it_by_a_short_name(dana, ws):
    ws.edit([Create("vendors/frost", "Frostline Heating"), Add(DOC, "Vendors", "hvac: frostline")], "human")
    assert re.search("These documents name it.*Alder Court", words(dana.post("/delete/vendors/frost")))


def test_filing_a_message_asks_before_it_displaces_a_line_and_undo_stays_on_this_site(dana, ws):
    ws.edit([Add(DOC, "Quirks", "Parking: Lot A")], "human")
    message = ws.observe("they park in lot C at alder court", "human")
    dana.post("/inbox/message", message=message.id, action=f"add {DOC}", text="Parking: Lot C")
    assert "Parking: Lot A" in texts(ws, DOC)
    dana.client.follow_redirects = False
    assert dana.post("/undo", commit="HEAD", back="//example.invalid").headers["location"] == "/history"


def test_search_shows_every_document_that_the_text_mentions(dana, ws):
    names = ("Ines Varga", "Tomas Okoro", "Priya Raman", "Yusuf Demir")
    ws.edit([Create(f"owners/{name.split()[1].lower()}", name) for name in names], "human")
    page = dana.get("/", q="varga, okoro, raman and demir asked about alder ct").text
    assert re.findall(r'href="/docs/\w+/(\w+)"', page)[:5] == ["varga", "okoro", "raman", "demir", "alder"]


def test_a_mistake_in_a_form_is_shown_beside_what_was_typed(dana):
    for reply in (
        dana.get("/try", topic="plumbing", at="Aldr Court"),
        dana.post("/try", order="The sink leaks", at="Aldr Court"),
        dana.get("/history", doc="Aldr Court"),
        dana.post("/erase", by="doc", value="Aldr Court"),
    ):
        assert (reply.status_code, 'value="Aldr Court"' in reply.text, 'role="alert"' in reply.text) == (
            404,
            True,
            True,
        )


def test_a_slow_form_shows_its_progress_and_is_carried_out_once(dana, ws, monkeypatch, caplog):
    begun, may_end, edit = threading.Event(), threading.Event(), Workspace.edit

    def slowly(*arguments, **options):
        begun.set()
        may_end.wait(60)
        return edit(*arguments, **options)

    caplog.set_level(logging.INFO, "brain")
    monkeypatch.setattr(Workspace, "edit", slowly)
    monkeypatch.setattr(background, "PATIENCE_SECONDS", 0.01)
    address = dana.post(f"/docs/{DOC}", action="add", section="Quirks", text="Bins on Sunday").url
    begun.wait(60)
    logging.getLogger("brain").info("indexing documents: 5 of 9")  # As the server's upkeep does, from its own thread.
    reloaded = dana.get(address)
    may_end.set()
    assert (reloaded.status_code, "Indexing documents: 5 of 9" in reloaded.text) == (202, True)
    monkeypatch.setattr(background, "PATIENCE_SECONDS", 60)
    assert ("Added." in dana.get(address).text, texts(ws, DOC).count("Bins on Sunday")) == (True, 1)


def test_a_large_tree_is_cut_short_and_every_branch_can_be_opened(dana, ws):
    for number in range(200):
        folder, parent = ("owners", "workspace") if number < 20 else ("properties", f"owners/d{number % 20}")
        (ws.path / folder).mkdir(exist_ok=True)
        (ws.path / folder / f"d{number}.md").write_text(f"---\nparent: {parent}\n---\n")
    home = dana.get("/").text
    assert (home.count('href="/docs/properties/d'), home.count("?under=owners")) == (0, 20)
    assert dana.get("/", under="owners/d7").text.count('href="/docs/properties/d') == 9


def test_a_search_says_that_a_masked_line_matches(dana):
    found = words(dana.get("/", q="safe"))
    assert ("1 sensitive line" in found, "No line matches" in found, "9082K" in found) == (True, False, False)
    assert "1 sensitive line" not in words(dana.get("/", q="dog"))


def test_a_hand_edit_is_shown_before_it_is_committed_and_can_be_undone(dana, ws, brain_cli):
    (ws.path / f"{DOC}.md").write_text(TEXT + "- Bins on Sunday\n")
    assert "Edited by hand in Alder Court" in words(dana.get("/history"))
    assert "not committed yet" in brain_cli("-w", ws.path, "log").stderr
    assert "- Bins on Sunday" in ws.undo("HEAD").diff
    assert (ws.read(DOC).text, "In force already" in words(dana.get("/history"))) == (TEXT, False)


def test_a_browser_is_refused_with_a_page_and_a_program_with_json(dana, monkeypatch):
    assert dana.get("/nothing").json()["message"] == "not found"
    dana.client.headers["Accept"] = "text/html"
    assert dana.get("/v1/nothing").json()["message"] == "not found"
    monkeypatch.setattr(Workspace, "health", lambda _: 1 / 0)
    for reply, status, said in [
        (dana.get("/nothing"), 404, "no such page"),
        (dana.post("/new", name="x" * 2**20), 413, "too large"),
        (dana.client.post("/new", headers={"Origin": "null"}), 403, "from other sites"),
        (dana.get("/drift"), 500, "went wrong"),
    ]:
        assert (reply.status_code, said in words(reply), "<h1>" in reply.text) == (status, True, True)


def test_a_document_is_archived_and_brought_back(dana, ws):
    assert "is not told of it" in words(dana.post(f"/docs/{DOC}", action="archive", text=""))
    assert ws.read(DOC).archived
    assert "is not told of it" not in words(dana.post(f"/docs/{DOC}", action="unarchive"))
    ahead = words(dana.post(f"/docs/{DOC}", action="archive", text="2031-01-31"))
    assert "It will be archived on that day" in ahead and "To be archived from 31 Jan 2031. Until then" in ahead
    assert "is not told of it" not in ahead and not ws.read(DOC).archived
    assert "It will not be archived" in words(dana.post(f"/docs/{DOC}", action="unarchive"))
    assert re.search("Called off the archiving of Alder.*Set a day for archiving Alder", words(dana.get("/history")))


@pytest.mark.slow
def test_an_erasure_shows_all_that_goes_and_stops_if_more_has_appeared(dana, ws):
    asked = {"by": "text", "value": "9082K"}
    ws.observe("The safe is 9082K", "human", speaker="Omar")
    preview = dana.post("/erase", action="preview", **asked)
    assert "message from Omar: The safe is 9082K" in words(preview)
    ws.observe("Try 90-82-K", "human")

    stopped = dana.post("/erase", action="erase", seen=field(preview.text, "seen"), **asked)

    assert stopped.status_code == 409 and "Try 90-82-K" in words(stopped) and "9082K" in ws.read(DOC).text
    done = dana.post("/erase", action="erase", seen=field(stopped.text, "seen"), **asked)
    assert "checked to be gone" in words(done) and "9082" not in done.text + ws.read(DOC).text
