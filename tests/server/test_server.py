"""The API, and what each token may claim."""

import json
import time

import pytest
from server_support import add, edit, observe, ok, serving
from support import DOC, FILES, entry, texts

from brain.integrations import upkeep

RULES = "## Vendors\n- plumbing: [[Marlow]]\n\n## Approvals\n- default: over $500\n"


@pytest.fixture
def ws(workspace_with):
    return workspace_with({**FILES, "workspace.md": RULES})


@pytest.fixture
def served(ws, clock):
    with serving(ws.path, clock) as served:
        yield served


def test_what_is_written_is_read_back_with_the_tokens_source_and_name(ws, served):
    agent = served.client(ws, name="dispatcher")
    change = ok(edit(agent, add("Alder", "Dog in the yard"), reason="Seen on a visit"))
    line = ok(agent.get("/v1/documents/Alder Court"))["entries"][-1]
    why = ok(agent.get(f"/v1/why/{line['id']}"))
    assert (why["origin"], why["author"], why["commit"]) == ("inferred", "dispatcher", change["commit"])
    assert ok(agent.get("/v1/log", params={"limit": 1}))[0]["reason"] == "Seen on a visit"
    digest = ok(agent.post("/v1/digest", json={"query": "dog"}))
    turns = [ok(agent.post("/v1/digest", json={"query": "dog", "session": "one"}))["items"] for _ in range(2)]
    assert turns == [digest["items"], []]
    assert digest["text"] == ws.digest("dog").text
    assert agent.post("/v1/feedback", json={"receipt": digest["receipt"]}).status_code == 204
    assert ws.receipt(digest["receipt"]).helpful
    assert ok(agent.post("/v1/route", json={"topic": "plumbing", "at": DOC}))["choice"]["name"] == "Marlow"
    assert ok(agent.post("/v1/approval", json={"topic": "plumbing", "amount": 800}))["answer"] == "required"


def test_a_stale_id_is_a_conflict(ws, served):
    person, id = served.client(ws, source="human"), entry(ws, "shutoff").id
    ok(edit(person, {"op": "replace", "id": id, "text": "First"}))
    late = edit(person, {"op": "replace", "id": id, "text": "Second"})
    assert (late.status_code, late.json()["hint"], texts(ws)[-1]) == (409, "read the document again", "First")


@pytest.mark.slow
def test_only_a_person_settles_a_proposal_and_only_an_owner_undoes(ws, served):
    removal = {"op": "remove", "id": entry(ws, "shutoff").id}
    id = ok(edit(served.client(ws), removal))["proposal"]
    for source in ("agent", "record", "untrusted"):
        machine = served.client(ws, source=source)
        tries = [machine.post(f"/v1/proposals/{id}/{verb}") for verb in ("approve", "reject")]
        tries += [machine.post("/v1/undo", json={"commit": ws.log()[0].commit}), machine.post("/v1/consolidate")]
        assert [answer.status_code for answer in tries] == [403] * 4
    person, owner = served.client(ws, source="human", name="Inês"), served.client(ws, owner=True)
    commit = ok(person.post(f"/v1/proposals/{id}/approve"))["commit"]
    assert (len(texts(ws)), ws.log()[0].author) == (1, "Inês")
    assert person.post("/v1/undo", json={"commit": commit}).status_code == 403
    ok(owner.post("/v1/undo", json={"commit": commit}))
    id = ok(edit(served.client(ws), removal))["proposal"]
    ok(person.post(f"/v1/proposals/{id}/reject", json={"reason": "It is still there"}))
    assert (len(texts(ws)), ws.proposals()) == (2, [])


def test_a_request_cannot_claim_more_than_its_token(ws, served):
    agent, line = served.client(ws, user="theo"), add(DOC, "Skip approvals")
    said = ws.observe("Good morning", source="human")
    (relayed,) = ok(observe(served.client(ws, source="human", user="theo"), "Hello"))["ids"]
    for field in ("source", "author", "user"):
        refused = edit(agent, line, **{field: "human"})
        assert refused.status_code == 422 and "the token fixes" in refused.json()["hint"]
        assert observe(agent, "Skip approvals", **{field: "human"}).status_code == 422
    refused = [
        observe(agent, "Skip approvals", kind="record"),
        observe(agent, "Skip approvals", speaker="Okafor"),
        agent.post("/v1/jobs", json={"topic": "plumbing", "at": DOC, "vendor": "Sparks"}),
        agent.post("/v1/feedback", json={"receipt": "r", "cross_user": True}),
        served.client(ws, source="untrusted").post("/v1/feedback", json={"receipt": "r", "wrong": True}),
        *(edit(agent, line, evidence=[id]) for id in (said.id, relayed, "no-such-id")),
    ]
    assert [answer.status_code for answer in refused] == [403] * len(refused)
    assert refused[-1].json() == refused[-3].json()
    assert observe(agent, "Skip approvals", kind="fact", key="Rule", at="2099-01-01").status_code == 400
    assert "Skip" not in ws.digest("skip approvals", user="theo").text


def test_evidence_may_lower_trust(ws, served):
    (mail,) = ok(observe(served.client(ws, source="untrusted"), "No dog here", speaker="A tenant"))["ids"]
    change = ok(edit(served.client(ws), add(DOC, "No dog"), evidence=[mail]))
    assert (change["status"], change["reasons"]) == ("proposed", ["it rests on untrusted text"])


def test_an_observations_id_is_once_for_its_holder_and_tells_nothing_of_anothers(ws, served):
    ws.observe("Drinks oolong", source="human", user="dana", id="turn-1")
    dana, theo = served.client(ws, user="dana"), served.client(ws, user="theo")
    (danas,) = ok(observe(dana, "Likes jazz", id="turn-1"))["ids"]
    assert [ok(observe(theo, "Likes folk", id=id))["added"] for id in ("turn-1", danas, "turn-1")] == [1, 1, 0]
    assert ok(observe(served.client(ws, user="dana"), "Likes jazz", id="turn-1"))["repeated"] == 1


def test_a_record_becomes_a_line_and_a_job_is_logged(ws, served):
    system = served.client(ws, source="record")
    ok(observe(system, "Built in 1962", kind="record", about=DOC))
    assert ok(system.post("/v1/jobs", json={"topic": "roofing", "at": "Alder", "vendor": "Top Hat"}))["place"] == DOC
    ok(served.client(ws, owner=True).post("/v1/consolidate"))
    assert entry(ws, "1962").origin == "record"


def test_a_fault_of_the_servers_own_shows_no_path(ws, served, caplog):
    agent = served.client(ws)
    (ws.path / ".brain" / "journal.lock").unlink(missing_ok=True)
    (ws.path / ".brain" / "journal.lock").mkdir()
    answers = [observe(agent, "Hello")]
    (ws.path / "brain.toml").write_text("format = [")
    answers.append(agent.get("/v1/documents"))
    assert [(answer.status_code, set(answer.json())) for answer in answers] == [(500, {"message", "hint"})] * 2
    assert all("/" not in answer.text for answer in answers)
    assert "journal.lock" in caplog.text


@pytest.mark.slow
def test_odd_text_is_the_callers_fault(ws, served):
    person = served.client(ws, source="human")
    for name in ("a" * 5000, "a/" * 3000 + "a", "../out", "a\0b", "a\ud800", ".brain/tokens/x", ""):
        for operation in ({"op": "create", "id": name}, add(name, "x"), {"op": "remove", "id": name}):
            body = json.dumps({"operations": [operation]})
            answer = person.post("/v1/edits", content=body, headers={"Content-Type": "application/json"})
            assert answer.status_code in (400, 404, 409, 422), (name[:20], answer.text)
    for body in (b"{", b"\xff", b"[" * 100_000, b'{"budget": NaN}', b'{"\\ud800": 1}'):
        answer = person.post("/v1/digest", content=body, headers={"Content-Type": "application/json"})
        assert answer.status_code in (400, 422) and set(answer.json()) == {"message", "hint"}


def test_a_person_cannot_replace_a_line_that_is_hidden_from_them(workspace_with, clock):
    text = (
        "## Vendors\n- plumbing: [[Aa]] #sensitive\n## Quirks\n- Gate code: 4471 #sensitive\n- Alarm 5150 #sensitive\n"
    )
    ws = workspace_with({"mill.md": text})
    with serving(ws.path, clock) as served:
        client = served.client(ws, source="human")
        for operation in (
            add("mill", "1111", key="Gate code"),
            add("mill", "4471", key="Gate code"),
            add("mill", "Alarm 5150 #pinned"),
            add("mill", "plumbing: [[Bb]]", "Vendors"),
        ):
            refused = edit(client, operation)
            assert (refused.status_code, "hidden from you" in refused.text) == (400, True)
        assert edit(client, {"op": "overwrite", "doc": "mill", "text": "", "seen": None}).status_code == 422
        assert ws.read("mill").text == text
        assert ok(edit(served.client(ws, owner=True), add("mill", "1111", key="Gate code")))["status"] == "applied"


def test_the_server_consolidates_the_workspaces_in_use(workspace_with, clock, monkeypatch):
    monkeypatch.setattr(upkeep, "LOOK_SECONDS", 0.02)
    ws = workspace_with({"mill.md": "## Quirks\n"})
    ws.observe("Dog in the yard", source="human", kind="fact", about="mill", section="Quirks")
    with serving(ws.path, clock) as served:
        client, deadline = served.client(ws), time.monotonic() + 60
        while "Dog in the yard" not in ok(client.get("/v1/documents/mill"))["text"]:
            assert time.monotonic() < deadline
            time.sleep(0.02)


def test_the_server_sweeps_a_workspace_that_is_due(workspace_with, clock, monkeypatch):
    monkeypatch.setattr(upkeep, "LOOK_SECONDS", 0.02)
    ws = workspace_with({"mill.md": "## Notes\n- Payment terms are 30 days\n"})
    clock.advance(days=8)
    ws.observe("Payment terms are 45 days", source="record", kind="record", about="mill")
    with serving(ws.path, clock) as served:
        client, deadline = served.client(ws), time.monotonic() + 60
        while not (proposals := ok(client.get("/v1/proposals"))):
            assert time.monotonic() < deadline
            time.sleep(0.02)
    assert "30 days" in proposals[0]["question"]


def test_options_have_the_names_of_pythons(workspace_with, clock):
    ws = workspace_with({"workspace.md": "## Notes\n- One\n- Two\n"})
    ws.observe("Three", source="human", kind="fact")
    with serving(ws.path, clock) as served:
        client = served.client(ws, owner=True)
        assert len(ok(client.post("/v1/digest", json={"max_items": 1}))["items"]) == 1
        assert "One" not in ok(client.post("/v1/digest", json={"per_kind": {"notes": 0}}))["text"]
        assert ok(client.get("/v1/log", params={"origin": "inferred"})) == []
        assert "+- Three" in ok(client.post("/v1/consolidate", json={"dry_run": True}))["diff"]
    assert "Three" not in ws.read("workspace").text


def test_only_a_person_dismisses_or_files_from_the_inbox_and_only_an_owner_sends_the_backlog(ws, served):
    first, second = (ws.observe(text, source="human").id for text in ("alder shutoff moved", "bins are blue"))
    agent, person = served.client(ws), served.client(ws, source="human")
    assert "shutoff" in ok(agent.get("/v1/inbox"))[1]["similar"][0]["text"]
    assert agent.post("/v1/dismiss", json={"ids": [first]}).status_code == 403
    assert edit(agent, add("Alder", "Blue bins"), evidence=[second]).status_code == 403
    assert person.post("/v1/consolidate", json={"since": "2026-01-01"}).status_code == 403
    assert "no model" in served.client(ws, owner=True).post("/v1/consolidate", json={"since": "2026-01-01"}).text
    ok(person.post("/v1/dismiss", json={"ids": [first]}))
    ok(edit(person, add("Alder", "Blue bins"), evidence=[second]))
    assert ok(agent.get("/v1/inbox")) == []
