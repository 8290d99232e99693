"""A restricted token finds no closed text through any route, history and errors included."""

import pytest
from server_support import add, edit, ok, serving
from support import DOC, FILES, entry, fact, hand_append, hand_edit

from brain import Add, Replace, SetField

SECRETS = ("gate-4471", "code-9902", "alarm-5150", "bankrupt", "Vault", "oolong", "box-7788", "Hushwell", "$73,210")
SECRETS += ("sardine", "lawsuit", "acct-6120", "Nightjar", "draft-3390")
QUERY = "gate code alarm lockbox money drinks snack dog owners tenant plumbing safe"
RULES = "## Vendors\n- plumbing: [[Hushwell]] #sensitive\n\n## Approvals\n- default: over $73,210 #sensitive\n"
CLOSED = (
    "---\nsensitivity: sensitive\nref: acct-6120\naliases: [Nightjar]\n---\n- Open on Mondays #public\n- In a lawsuit\n"
)


@pytest.fixture
def ws(workspace_with, clock):
    files = {f"{DOC}.md": FILES[f"{DOC}.md"].replace("4471", "gate-4471"), "workspace.md": RULES, "owners/b.md": CLOSED}
    ws = workspace_with({**files, "owners/a.md": "---\nname: Vault Holdings\n---\n- Money: nearly bankrupt\n"})
    said = ws.observe("the alarm is alarm-5150", source="human")
    lines = [Add(DOC, "Quirks", "Alarm: alarm-5150 #sensitive"), Add(DOC, "Quirks", "Dog in the yard")]
    ws.edit(lines, evidence=[said], reason="alarm-5150")
    ws.edit([Add(DOC, "Quirks", "code-9902", key="Gate code")])
    ws.edit([Add(DOC, "Quirks", "Lockbox: box-7788")], source="human")
    fact(ws, "Drinks oolong", about=None, user="dana")
    ws.consolidate()
    snack = ws.observe("My snack is a sardine", source="human", user="dana")
    ws.edit([Replace(entry(ws, "shutoff").id, "Smells of sardine")], evidence=[snack])
    clock.advance(days=1)
    hand_edit(ws, "box-7788", "box-7788 #sensitive")
    ws.edit([SetField("owners/a", "sensitivity", "sensitive")], source="human")
    hand_append(ws, "- Safe: draft-3390 #sensitive\n")
    return ws


def attempts(ws):
    """For each operation of the API: its path's value, its query and its body. None of them spells a secret."""
    docs = [*(listing.id for listing in ws.documents()), "Vaul Holdings", "owners/c", "users/dan"]
    revisions = ws.log()
    ids = [entry.id for listing in ws.documents() for entry in ws.read(listing.id).entries]
    commits, proposals = [revision.commit for revision in revisions], [proposal.id for proposal in ws.proposals()]
    lookups = [{"topic": "plumbing", "at": doc} for doc in docs]
    texts = [QUERY, "alder court", "Vaul Holdings", "Nightjaar and Hushwel", "dana"]
    operations = [
        *({"op": "replace", "id": id, "text": "Changed"} for id in ids),
        *(add(DOC, "0000", key=key) for key in ("Gate code", "Alarm")),
        add("workspace", "plumbing: [[Marlow]]", "Vendors"),
        add("workspace", "default: over $5", "Approvals"),
        *({"op": "create", "id": doc} for doc in ("owners/a", "owners/b")),
        *({"op": "set_field", "doc": doc, "field": "sensitivity", "value": "public"} for doc in docs),
        {"op": "set_field", "doc": "owners/b", "field": "ref", "value": "other"},
        {"op": "rename", "doc": "owners/b", "to": "owners/z"},
        *({"op": "merge", "doc": doc, "into": "workspace"} for doc in ("owners/a", "owners/b", "owners/z", DOC)),
    ]
    return {
        "digest": [{"json": {"query": query, "about": about}} for query in (QUERY, "") for about in ([], docs[:1])]
        + [{"json": {"about": [doc]}} for doc in docs],
        "search": [{"json": {"query": QUERY, "k": 100}}],
        "route": [{"json": lookup} for lookup in lookups],
        "approval": [{"json": {**lookup, "amount": 5}} for lookup in lookups],
        "mentions": [{"json": {"text": text}} for text in texts],
        "triage": [{"json": {"text": f"sink leaks at {text}", "amount": 5}} for text in texts]
        + [{"json": {"text": f"sink leaks; {QUERY}", "at": doc}} for doc in docs],
        "documents": [{}],
        "read": [{"value": doc} for doc in docs],
        "blame": [{"value": doc} for doc in docs],
        "why": [{"value": id} for id in ids],
        "log": [{}, *({"params": {"doc": doc}} for doc in docs)],
        "diff": [{}, {"params": {"since": commits[-1]}}, {"params": {"until": commits[-1]}}],
        "proposals": [{}],
        "inbox": [{}],
        "dismiss": [{"json": {"ids": [message.id]}} for message in ws.inbox()] or [{"json": {"ids": ["none"]}}],
        "approve": [{"value": id} for id in proposals],
        "reject": [{"value": id} for id in proposals],
        "undo": [{"json": {"commit": commit}} for commit in commits],
        "consolidate": [{}],
        "feedback": [{"json": {"receipt": ws.digest(QUERY, user="dana").receipt}}],
        "log_job": [{"json": {**lookup, "vendor": "Marlow"}} for lookup in lookups[:2]],
        "observe": [{"json": {"observations": [{"text": "Hello", "about": "owners/a"}]}}],
        "edit": [{"json": {"operations": [operation]}} for operation in operations],
        "health": [{}],
        "metrics": [{}],
    }


def answers(client, planned, names):
    paths = ok(client.get("/openapi.json"))["paths"]
    routes = {spec["operationId"]: (method, path) for path, specs in paths.items() for method, spec in specs.items()}
    assert routes.keys() == planned.keys(), "a new route needs its attempts"
    for name in names:
        method, path = routes[name]
        for attempt in planned[name]:
            url = path.format(doc=attempt.get("value"), id=attempt.get("value"))
            answer = client.request(method, url, params=attempt.get("params"), json=attempt.get("json"))
            assert answer.status_code < 500 and answer.status_code != 422, (name, attempt, answer.text)
            yield name, answer.text


def leaks(found, ws):
    return {(name, secret) for name, text in found for secret in (*SECRETS, str(ws.path)) if secret in text}


@pytest.mark.slow
@pytest.mark.parametrize(
    "grants", [{"source": "agent", "user": "theo"}, {"source": "human", "user": "theo"}], ids=["agent", "human"]
)
def test_no_route_shows_closed_text_before_or_after_the_tokens_own_writes(ws, clock, grants):
    planned = attempts(ws)
    with serving(ws.path, clock) as served:
        client = served.client(ws, **grants)
        afterwards = ["proposals", "search", "documents", "read", "log", "diff"]
        found = list(answers(client, planned, [*planned, *afterwards]))
    assert leaks(found, ws) == set()
    assert {name for name, text in found if "Dog in the yard" in text} >= {"digest", "read", "log", "why", "diff"}


@pytest.mark.slow
def test_the_same_requests_find_every_secret_for_an_owner(ws, clock):
    with serving(ws.path, clock) as served:
        found = answers(served.client(ws, owner=True), attempts(ws), ["read", "proposals"])
        assert {secret for _, secret in leaks(found, ws)} == set(SECRETS)


def test_a_hidden_document_is_mentioned_only_to_a_token_that_may_see_it(ws, clock):
    text = {"text": "Vault Holdings called about a leaking faucet at alder ct"}
    with serving(ws.path, clock) as served:
        agent, owner = served.client(ws), served.client(ws, owner=True)
        assert ok(agent.post("/v1/mentions", json=text)) == [{"text": "alder ct", "doc": DOC, "candidates": [DOC]}]
        assert [mention["doc"] for mention in ok(owner.post("/v1/mentions", json=text))] == ["owners/a", DOC]
        closed, whole = (ok(client.post("/v1/triage", json=text | {"amount": 5})) for client in (agent, owner))
    assert (closed["place"], closed["approval"]["answer"]) == (DOC, "unknown")
    assert (whole["route"]["choice"]["name"], whole["approval"]["answer"]) == ("Hushwell", "not_required")


@pytest.mark.slow
def test_a_commit_cannot_be_searched_for_by_its_hidden_reason(ws, clock):
    with serving(ws.path, clock) as served:
        client = served.client(ws)
        right, wrong = (client.get("/v1/diff", params={"since": f"HEAD^{{/alarm-{n}}}"}) for n in (5, 6))
        assert right.status_code == wrong.status_code == 404


@pytest.mark.slow
def test_a_public_token_cannot_open_a_private_document_by_its_one_public_line(workspace_with, clock):
    ajar = "---\nref: acct-6120\nparent: Nightjar\n---\n- Open on Mondays #public\n- In a lawsuit\n"
    ws = workspace_with({"a.md": ajar, "b.md": "---\nsensitivity: public\n---\n- Hello\n", "Nightjar.md": "- Hush\n"})
    with serving(ws.path, clock) as served:
        client = served.client(ws, source="human", sensitivities=["public"])
        edit(client, {"op": "merge", "doc": "a", "into": "b"})
        edit(client, {"op": "set_field", "doc": "a", "field": "sensitivity", "value": "public"})
        shown = client.post("/v1/search", json={"query": "mondays lawsuit"}).text
        found = list(answers(client, attempts(ws), ["documents", "read", "log", "blame", "diff"]))
    assert "Mondays" in shown and "lawsuit" not in shown
    assert leaks((pair for pair in found if "there is no document" not in pair[1]), ws) == set()
