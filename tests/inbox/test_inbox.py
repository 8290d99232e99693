import json

import pytest
import typer
from support import commits, git

from brain import Add, BrainError, NotFound, Remove, Replace

LARCH = "properties/larch"
FILES = {
    "workspace.md": "## Vendors\n- plumbing: [[Tillery]]\n- roofing: [[Slate Brothers]]\n"
    "## Approvals\n- default: over $400\n",
    "owners/ibarra.md": "---\nname: Celia Ibarra\n---\n## Approvals\n- default: over $300\n"
    "## Notes\n- Phone: 555-0141\n",
    f"{LARCH}.md": "---\nname: Larch Court\nparent: owners/ibarra\n---\n"
    "## Quirks\n- Shutoff: under the stairs\n- Super is Wendell, 1A\n",
    "properties/kiln.md": "---\nname: Kiln House\n---\n## Quirks\n- Shutoff: in the garage\n",
    "vendors/tillery.md": "---\nname: Tillery\n---\n",
}
MOVED = "larch court shutoff moved to the laundry room"
EVERY_LEVEL = ("public", "private", "sensitive")


@pytest.fixture
def ws(workspace_with):
    return workspace_with(FILES)


def said(ws, text, **fields):
    return ws.observe(text, **{"source": "human", **fields}).id


def unread(ws):
    return [message.text for message in ws.inbox()]


def test_it_lists_trusted_statements_newest_first_with_the_line_that_each_may_outdate(ws, clock):
    outdated = {
        MOVED: "Shutoff: under the stairs",
        "wendell is in 4C these days": "Super is Wendell, 1A",
        "new cell for celia ibarra, 555-0190": "Phone: 555-0141",
        "ibarra is fine with up to 500": "default: over $300",
    }
    for text in [*outdated, "ok thanks", "who has the key?"]:
        clock.advance(hours=1)
        said(ws, text)
    said(ws, "the shutoff is gone", source="untrusted")
    said(ws, "the shutoff is gone", source="agent")
    ws.consolidate()
    assert [(m.text, m.similar[0].text) for m in ws.inbox()] == [*outdated.items()][::-1]
    assert (ws.inbox()[-1].docs, len(ws.inbox(2))) == ((LARCH,), 2)
    with pytest.raises(BrainError, match="limit"):
        ws.inbox(0)


@pytest.mark.slow
def test_a_message_leaves_when_it_is_dismissed_or_something_rests_on_it_and_a_new_index_agrees(ws):
    texts = ["bins are blue", "bins are green", "lobby is pink", MOVED, "use Tillery for roofing at Kiln House"]
    _, dismissed, filed, proposed, _ = [said(ws, text) for text in texts]
    assert ws.dismiss(dismissed).status == "applied"
    assert ws.dismiss([dismissed]).status == "unchanged"
    ws.edit([Add(LARCH, "Quirks", "Pink lobby")], evidence=[filed])
    change = ws.edit([Remove(ws.read(LARCH).entries[0].id)], evidence=[proposed])
    ws.consolidate()
    assert unread(ws) == ["bins are blue"]
    ws.approve(change.proposal)
    assert unread(ws) == ["bins are blue"]
    ws._handle.index.rebuild()
    assert unread(ws) == ["bins are blue"]


def test_a_persons_edit_files_its_evidence(ws):
    said(ws, MOVED)
    [message] = ws.inbox()
    ws.edit([Replace(message.similar[0].id, "Shutoff: laundry room")], "human", [message.id])
    assert unread(ws) == []


def test_a_view_reads_and_dismisses_only_what_it_may_see(ws):
    open_one, private = said(ws, "bins are blue"), said(ws, "my door is red", user="dana")
    before = commits(ws)
    assert (unread(ws.view()), len(ws.view("dana").inbox())) == (["bins are blue"], 2)
    with pytest.raises(NotFound, match="no message"):
        ws.view().dismiss([open_one, private])
    assert (commits(ws), len(ws.inbox())) == (before, 2)


def test_a_code_is_closed_to_views_read_or_not(ws):
    ids = [said(ws, "larch court lockbox changed to 5512"), said(ws, "sorry, 5513")]
    for _ in ("unread", "dismissed"):
        view = ws.view()
        shown = [
            view.inbox(),
            view.search("lockbox sorry"),
            ws.digest("larch court lockbox"),
            view.triage("Larch Court lockbox"),
        ]
        assert "lockbox changed" not in repr(shown)
        assert "sorry, 5513" not in repr(shown)
        assert "5512" in ws.digest("larch court lockbox", sensitivities=EVERY_LEVEL).text
        ws.dismiss(ids)


def test_a_digest_shows_the_message_under_its_line_until_it_is_read(ws):
    id = said(ws, "wendell moved to 4C", speaker="Noor")
    for digest in (ws.digest("Larch Court"), ws.triage("toilet leaking at Larch Court").digest):
        assert "may outdate it]\n  - unread message of 2026-03-02, Noor: wendell moved to 4C" in digest.text
        assert id in [item.id for item in digest.items]
    assert ws.digest("where is wendell").text.count("4C") == 1
    assert "4C" not in ws.digest("Kiln House").text
    assert all(ws.digest("Larch Court", budget=budget).tokens <= budget for budget in range(0, 200, 20))
    ws.dismiss(id)
    assert "outdate" not in ws.digest("Larch Court").text


def test_a_digest_names_a_subjects_parent_and_children(ws):
    assert "(Celia Ibarra has children: Larch Court)" in ws.digest("which buildings does Ibarra own").text
    assert "(Larch Court has parent: Celia Ibarra)" in ws.digest(about=LARCH).text


def test_a_lookup_warns_of_a_message_about_its_vendor_or_limit_and_of_no_other(ws):
    vendor, limit = said(ws, "tillery is away til june"), said(ws, "ibarra wants a call for anything over 100")
    route, approval = ws.route("plumbing", LARCH), ws.approval("plumbing", LARCH, 200)
    assert [[id for id in (vendor, limit) if id in str(a.warnings)] for a in (route, approval)] == [[vendor], [limit]]
    assert (route.choice.name, approval.answer) == ("Tillery", "not_required")
    assert ws.route("roofing", LARCH).warnings == ws.approval("plumbing", "Kiln House", 200).warnings == ()


def test_the_backlog_needs_a_model_and_a_dry_run_only_counts_it(ws, endpoint):
    said(ws, "bins are blue", at="2025-01-01")
    said(ws, MOVED)
    ws.consolidate()
    with pytest.raises(BrainError, match="no model is named to read 1 unread message"):
        ws.consolidate(since="2026-01-01")
    counted = ws.consolidate(True, model="m", base_url=endpoint.url, api_key="k", since="2026-01-01")
    assert (counted.consumed, counted.calls, endpoint.requests) == (1, 0, [])


def test_pruning_says_that_unread_messages_go(ws, caplog):
    said(ws, MOVED, at="2025-01-01")
    ws.consolidate()
    ws.configure("memory.keep_messages_days", "30")
    assert ws.prune().messages == 1
    assert "1 message that nobody has read" in caplog.text
    assert "nobody has read" in git(ws, "log", "-1")


@pytest.mark.slow
def test_an_erasure_takes_the_mark_with_the_message(ws):
    ws.dismiss(said(ws, "bins are blue", id="from-quill", speaker="Quill"))
    ws.erase(speaker="Quill")
    assert "from-quill" not in git(ws, "log")


def test_piped_the_command_lists(ws, brain_cli):
    id = said(ws, MOVED)
    assert "1. may outdate properties/larch: Shutoff: under the stairs" in brain_cli("-w", ws.path, "inbox").stdout
    assert json.loads(brain_cli("-w", ws.path, "inbox", "--json").stdout)[0]["docs"] == [LARCH]
    assert "Dismiss 1 message" in brain_cli("-w", ws.path, "dismiss", id).stdout
    assert brain_cli("-w", ws.path, "inbox").stdout == "Nothing is unread.\n"


@pytest.mark.slow
def test_at_a_terminal_a_key_replaces_adds_dismisses_or_skips(ws, brain_cli, monkeypatch):
    for text in (MOVED, "kiln house gate code is 8812", "running late", "bins are blue"):
        said(ws, text)
    monkeypatch.setattr("brain.cli.inbox._is_at_a_terminal", lambda: True)
    monkeypatch.setattr(typer, "getchar", iter("x1ads").__next__)
    assert brain_cli("-w", ws.path, "inbox", input="Shutoff: laundry room\n\n\n\n").exit_code == 0
    assert ws.read(LARCH).entries[0].text == "Shutoff: laundry room"
    assert ws.read("Kiln House").entries[-1].text == "kiln house gate code is 8812 #sensitive"
    assert unread(ws) == ["bins are blue"]
