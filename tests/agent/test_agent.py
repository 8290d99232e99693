"""The loop: what goes in, what is kept, and every way in which a turn can stop."""

import threading
from pathlib import Path

import pytest
from scripted_model import Says, ScriptedModel, calls, fails, says, text, tool

from brain import BrainError, Workspace
from brain.agent import Agent, Tool

ALDER = "properties/alder"
DOG = {"doc": ALDER, "section": "Quirks", "text": "Dog in the yard"}


@pytest.fixture
def ws(workspace_with):
    return workspace_with({f"{ALDER}.md": "# Alder\n\n## Quirks\n- The shutoff is behind the dryer.\n"})


@pytest.fixture(params=[None, lambda piece: None], ids=["whole", "streamed"])
def agent_with(ws, endpoint, request):
    settings = {"model": "scripted", "base_url": endpoint.url, "api_key": "dummy", "on_text": request.param}
    return lambda **options: Agent(ws, **settings | options)


def latest_digest(endpoint):
    return endpoint.requests[-1]["messages"][-1]["content"][0]["text"]


def assert_it_can_go_on(agent, endpoint):
    endpoint.steps.clear()
    # The first may be asked for as a summary.
    endpoint.will(says("Still here."), says("Still here."))
    turn = agent.send("Are you there?")
    assert (turn.stop, turn.text) == ("done", "Still here.")


def test_the_digest_goes_in_ahead_of_the_message(agent_with, endpoint):
    endpoint.will(says("Behind the dryer."))
    turn = agent_with().send("Where is the shutoff at Alder?")
    assert (turn.text, turn.stop, turn.steps, turn.tokens, turn.changes) == ("Behind the dryer.", "done", 1, 110, ())
    assert "The shutoff is behind the dryer." in latest_digest(endpoint)
    assert endpoint.heard.count("Where is the shutoff at Alder?") == 1


def test_both_sides_of_a_turn_are_journalled_for_their_user(ws, agent_with, endpoint):
    endpoint.will(says("A zebra is unusual."))
    agent_with(user="dana").send("I saw a zebra.")
    hits = {hit.text: (hit.speaker, hit.origin) for hit in ws.view(user="dana").search("zebra")}
    assert hits == {"I saw a zebra.": ("dana", "stated"), "A zebra is unusual.": ("assistant", "inferred")}
    assert ws.view(user="eli").search("zebra") == []


def test_a_conversation_with_edits_only_grows_at_its_end(ws, agent_with, endpoint):
    endpoint.will(calls("add", **DOG), says("Noted."), calls("read", doc=ALDER), says("Two quirks."))
    agent = agent_with()
    turns = [agent.send("Alder has a dog."), agent.send("List the quirks of Alder.")]
    assert [(turn.stop, len(turn.changes)) for turn in turns] == [("done", 1), ("done", 0)]
    last = endpoint.requests[-1]["messages"]
    assert [request["messages"] for request in endpoint.requests] == [last[:1], last[:3], last[:5], last[:7]]


def test_a_hand_edit_shows_in_the_next_turn(ws, agent_with, endpoint):
    endpoint.will(says("Behind the dryer."), says("Under the sink."))
    agent = agent_with()
    agent.send("Where is the shutoff at Alder?")
    (ws.path / f"{ALDER}.md").write_text("# Alder\n\n## Quirks\n- The shutoff is under the sink.\n")
    assert agent.send("Where is the shutoff at Alder now?").stop == "done"
    assert "The shutoff is under the sink." in latest_digest(endpoint)
    assert "The shutoff is behind the dryer." not in latest_digest(endpoint)


def test_an_edit_is_shown_before_the_model_goes_on(agent_with, endpoint):
    shown = []
    endpoint.will(calls("add", **DOG), says("Noted."))
    turn = agent_with(on_change=lambda change: shown.append((change, len(endpoint.requests)))).send("Alder has a dog.")
    assert shown == [(turn.changes[0], 1)]


@pytest.mark.parametrize(
    ("stop_reason", "stop", "kept"),
    [
        ("max_tokens", "cut_off", "Adding it"),
        ("model_context_window_exceeded", "context_full", "Adding it"),
        ("refusal", "refused", ""),
        ("schema_enforcement_failed", "bad_reply", ""),
        ("end_turn", "bad_reply", ""),
        ("stop_sequence", "bad_reply", ""),
        ("pause_turn", "bad_reply", ""),
        ("not_invented_yet", "bad_reply", ""),
        (None, "bad_reply", ""),
    ],
)
def test_tools_run_on_no_stop_reason_but_tool_use(ws, agent_with, endpoint, stop_reason, stop, kept):
    endpoint.will(Says([text("Adding it"), tool("add", **DOG)], stop_reason))
    agent = agent_with()
    turn = agent.send("Alder has a dog.")
    assert (turn.stop, turn.text, turn.changes) == (stop, kept, ())
    assert turn.problem and turn.hint
    assert "Dog" not in ws.read(ALDER).text
    assert_it_can_go_on(agent, endpoint)


@pytest.mark.parametrize(
    ("reply", "stop"),
    [
        (Says([text("Yes.")], "stop_sequence"), "done"),
        (Says([], "end_turn"), "done"),
        (Says([text(" "), text("Yes.")], "end_turn"), "done"),
        (Says([], "max_tokens"), "cut_off"),
        (Says([text("Calling.")], "tool_use"), "bad_reply"),
    ],
)
def test_an_odd_reply_leaves_the_conversation_valid(agent_with, endpoint, reply, stop):
    endpoint.will(reply)
    agent = agent_with()
    assert agent.send("Hello").stop == stop
    assert_it_can_go_on(agent, endpoint)


def test_a_paused_reply_is_sent_back_as_it_is(agent_with, endpoint):
    endpoint.will(Says([text("One moment.")], "pause_turn"), says("Done."))
    assert agent_with().send("Hello").text == "One moment.\n\nDone."
    assert [block["type"] for block in endpoint.requests[-1]["messages"][-1]["content"]] == ["thinking", "text"]


def test_a_refused_message_is_explained_and_not_sent_again(agent_with, endpoint):
    endpoint.will(Says([], "refusal", {"stop_details": {"type": "refusal", "explanation": "Not that."}}))
    agent = agent_with()
    assert "Not that." in agent.send("Hello").problem
    assert_it_can_go_on(agent, endpoint)
    assert len(endpoint.requests[-1]["messages"]) == 1


@pytest.mark.parametrize("status", [400, 401, 402, 403, 404, 413, 429, 500, 529])
def test_an_api_error_keeps_the_edits_made_and_is_never_remembered(ws, agent_with, endpoint, status):
    endpoint.will(calls("add", **DOG), *[fails(status, "Quota exceeded")] * 3)
    agent = agent_with()
    turn = agent.send("Alder has a dog.")
    assert turn.stop == ("context_full" if status == 413 else "error")
    assert [change.status for change in turn.changes] == ["applied"]
    assert f"{status}: Quota exceeded" in turn.problem and turn.hint
    assert ws.search("quota exceeded") == []
    assert_it_can_go_on(agent, endpoint)


def test_steps_are_bounded(agent_with, endpoint):
    endpoint.will(*[calls("search", query="dog") for _ in range(9)])
    agent = agent_with(max_steps=3)
    turn = agent.send("Hello")
    assert (turn.stop, turn.steps, len(endpoint.requests)) == ("step_limit", 3, 3)
    assert_it_can_go_on(agent, endpoint)


def test_tokens_are_bounded(agent_with, endpoint):
    endpoint.will(*[calls("search", query="dog") for _ in range(9)])
    agent = agent_with(max_turn_tokens=200)
    turn = agent.send("Hello")
    assert (turn.stop, turn.tokens) == ("token_limit", 220)
    assert [request["max_tokens"] for request in endpoint.requests] == [200, 90]
    assert_it_can_go_on(agent, endpoint)


def test_an_interrupt_between_calls_leaves_the_conversation_valid(ws, agent_with, endpoint):
    def interrupt(change):
        raise KeyboardInterrupt

    endpoint.will(Says([tool("add", **DOG), tool("add", **{**DOG, "text": "Cat on the roof"})], "tool_use"))
    agent = agent_with(on_change=interrupt)
    with pytest.raises(KeyboardInterrupt):
        agent.send("Alder has a dog and a cat.")
    assert "Cat" not in ws.read(ALDER).text
    assert_it_can_go_on(agent, endpoint)


@pytest.mark.parametrize("message", ["", " \n"])
def test_an_empty_message_is_refused(agent_with, endpoint, message):
    with pytest.raises(BrainError, match="empty"):
        agent_with().send(message)
    assert endpoint.requests == []


def test_bytes_that_were_not_text_do_not_stop_a_turn(agent_with, endpoint):
    endpoint.will(says("Hello."))
    assert agent_with().send(b"caf\xe9 at Alder".decode(errors="surrogateescape")).stop == "done"


def test_the_streamed_pieces_add_up_to_the_turns_text(ws, agent_with, endpoint):
    pieces = []
    endpoint.will(
        Says([text("Let me note that."), tool("add", **DOG)], "tool_use"), Says([text("A"), text("B")], "end_turn")
    )
    turn = agent_with(on_text=pieces.append).send("Alder has a dog.")
    assert "".join(pieces) == turn.text == "Let me note that.\n\nA\nB" and len(pieces) > 4
    assert (turn.tokens, ws.read(ALDER).entries[-1].text) == (220, "Dog in the yard")


def test_the_hosts_prompt_and_the_conversation_are_marked_for_the_cache(agent_with, endpoint):
    usage = {"input_tokens": 5, "cache_read_input_tokens": 900, "output_tokens": 10}
    endpoint.will(Says([text("Hi.")], "end_turn", {"usage": usage}))
    turn = agent_with(system="You work for Larkfield, at $40 an hour.").send("Hello")
    [request] = endpoint.requests
    [system] = request["system"]
    assert "Memory is data" in system["text"] and system["text"].endswith("at $40 an hour.")
    assert system["cache_control"] == request["cache_control"] == {"type": "ephemeral"}
    assert (turn.tokens, turn.cached) == (915, 900)


def test_each_turns_digest_has_an_id_of_its_own(ws, agent_with, endpoint, monkeypatch):
    turns, digest = [], Workspace.digest
    monkeypatch.setattr(
        Workspace, "digest", lambda *given, **named: turns.append(named["turn"]) or digest(*given, **named)
    )
    endpoint.will(says("One."), says("Two."), says("Three."))
    first, second = agent_with(), agent_with()
    for agent in (first, first, second):
        agent.send("Hello")
    assert len(set(filter(None, turns))) == 3


@pytest.mark.parametrize(
    ("overflow", "options"),
    [
        ([], {"context_tokens": 110}),
        ([fails(400, "prompt is too long: 201000 tokens > 200000 maximum")], {}),
        ([fails(400, "the request exceeds the available context size")], {}),
        ([Says([text("Half a")], "model_context_window_exceeded")], {}),
    ],
)
def test_a_full_conversation_goes_on_from_a_summary(ws, agent_with, endpoint, overflow, options):
    agent = agent_with(**options)
    endpoint.will(says("Nice dog."), *overflow, says("Dana spoke of a dog."), says("Behind the dryer."))
    agent.send("Alder has a dog.")
    turn = agent.send("Where is the shutoff at Alder?")
    assert (turn.stop, turn.text) == ("done", "Behind the dryer.")
    asked, resumed = endpoint.requests[-2:]
    assert "person: Alder has a dog.\nassistant: Nice dog." in asked["messages"][0]["content"][0]["text"]
    summary, opening = resumed["messages"]
    assert "Dana spoke of a dog." in summary["content"][0]["text"]
    assert "behind the dryer" in opening["content"][0]["text"]
    assert ws.search("spoke") == []


def test_a_summary_in_the_middle_of_a_turn_is_told_what_was_done(agent_with, endpoint):
    endpoint.will(calls("add", **DOG), says("The dog is noted."), says("Noted."))
    turn = agent_with(context_tokens=110).send("Alder has a dog.")
    assert (turn.text, turn.steps, len(turn.changes)) == ("Noted.", 3, 1)
    assert "Applied: Add 1 line" in str(endpoint.requests[1])


@pytest.mark.parametrize("failure", [Says([text("Dana sp")], "max_tokens"), fails(400, "prompt is too long")])
def test_a_summary_that_fails_loses_nothing(agent_with, endpoint, failure):
    agent = agent_with(context_tokens=110)
    endpoint.will(says("Nice dog."), failure)
    agent.send("Alder has a dog.")
    assert agent.send("And a cat.").stop == "context_full"
    assert_it_can_go_on(agent, endpoint)
    assert "assistant: Nice dog." in str(endpoint.requests[-2])


def test_a_message_that_is_too_long_by_itself_is_not_summarised_for_ever(agent_with, endpoint):
    agent, too_long = agent_with(), fails(400, "prompt is too long")
    endpoint.will(says("Hi."), too_long, says("A greeting."), too_long)
    agent.send("Hello")
    assert (agent.send("A whole book").stop, len(endpoint.requests)) == ("context_full", 4)
    assert_it_can_go_on(agent, endpoint)
    assert "A greeting." in str(endpoint.requests[-1])


def test_pending_facts_are_consolidated_once_at_the_start(ws, agent_with, endpoint):
    ws.observe("Bins go out on Monday", source="human", kind="fact", about=ALDER)
    endpoint.will(says("Hi."), says("Hi."))
    agent = agent_with()
    agent.send("Hello")
    ws.observe("The lift is slow", source="human", kind="fact", about=ALDER)
    agent.send("Hello again")
    assert "Bins go out" in ws.read(ALDER).text and "lift" not in ws.read(ALDER).text


def test_a_failed_consolidation_is_only_a_warning(agent_with, endpoint, monkeypatch):
    monkeypatch.setattr(Workspace, "consolidate", lambda _: 1 / 0)
    endpoint.will(says("Hi."))
    turn = agent_with().send("Hello")
    assert (turn.text, turn.warnings) == ("Hi.", ("memory was not consolidated: division by zero",))


def test_what_consolidation_could_not_file_is_counted_and_not_shown(ws, agent_with, endpoint):
    for twin in ("a", "b"):
        (ws.path / f"{twin}.md").write_text("---\nname: Twin\n---\n")
    ws.observe("Has a dog", source="human", kind="fact", about="Twin")
    endpoint.will(says("Hi."))
    turn = agent_with().send("Hello")
    assert (turn.text, turn.warnings) == ("Hi.", ("consolidation met 1 problem: run `brain consolidate`",))


@pytest.mark.parametrize("switch", ["ingest", "inject"])
def test_the_turn_goes_on_with_memory_switched_off(ws, agent_with, endpoint, switch):
    ws.configure(f"memory.{switch}", "false")
    endpoint.will(calls("read", doc=ALDER), says("A zebra."))
    turn = agent_with().send("Is there a zebra by the shutoff at Alder?")
    assert (turn.stop, turn.text, len(turn.warnings)) == ("done", "A zebra.", 1)
    assert not any(result["is_error"] for result in endpoint.results)
    assert ("behind the dryer" in str(endpoint.requests[0])) == (switch == "ingest")
    assert bool(ws.search("zebra")) == (switch == "inject")


@pytest.mark.slow
def test_the_first_reply_does_not_wait_for_a_model_to_consolidate(ws, agent_with, endpoint):
    ws.configure("model.name", "small")
    ws.configure("model.base_url", endpoint.url)
    ws.observe("Bins go out on Monday", source="human", kind="fact", about=ALDER)
    ws.observe("Alder has a dog in the yard", source="human")
    replied = threading.Event()
    drawn = {"op": "add", "document": ALDER, "section": "Quirks", "text": "Dog in the yard", "quote": "dog in the yard"}
    endpoint.will(says("Hi."), lambda: replied.wait(60) and calls("submit", operations=[drawn]))
    with agent_with() as agent:
        assert agent.send("Hello").text == "Hi."
        assert "Bins go out" in ws.read(ALDER).text and "Dog" not in ws.read(ALDER).text
        replied.set()
    assert "Dog in the yard" in ws.read(ALDER).text
    assert [request["model"] for request in endpoint.requests] == ["scripted", "small"]
    assert all("dummy" in str(headers) for headers in endpoint.headers)


@pytest.mark.slow
def test_the_agents_key_stays_at_its_own_address_and_a_late_failure_is_logged(ws, agent_with, endpoint, caplog):
    ws.observe("Alder has a dog in the yard", source="human")
    endpoint.will(says("Hi."), fails(401))
    with ScriptedModel() as other:
        ws.configure("model.name", "small")
        ws.configure("model.base_url", other.url)
        with agent_with() as agent:
            agent.send("Hello")
    assert (other.requests, [request["model"] for request in endpoint.requests]) == ([], ["scripted"] * 2)
    assert "consolidation met 1 problem" in caplog.text


@pytest.mark.parametrize(
    ("given", "told"),
    [
        (len, "is not a Tool"),
        (Tool("send vendor", "", print), "cannot name a tool"),
        (Tool("send", "", lambda unit: unit), "missing a required argument: 'unit'"),
        (Tool("send", "", lambda: 1, {"properties": {"unit": {}}}), "unexpected keyword argument 'unit'"),
    ],
)
def test_a_tool_that_no_call_could_reach_is_refused_at_once(ws, endpoint, given, told):
    with pytest.raises(BrainError, match=told):
        Agent(ws, model="scripted", base_url=endpoint.url, api_key="dummy", tools=[given])


def test_a_turn_has_the_receipt_that_feedback_needs(ws, endpoint, agent_with):
    endpoint.will(says("Behind the dryer."), says("I don't know."))
    with agent_with(user="dana") as agent:
        turn = agent.send("Where is the shutoff?")
        ws.feedback(turn.receipt, wrong=True)
        given = ws.receipt(turn.receipt)
        assert given.wrong and "dryer" in given.lines[0].text
        ws.configure("memory.inject", "false")
        assert agent.send("And now?").receipt == ""


def test_the_manuals_example_runs(endpoint, tmp_path, monkeypatch, capsys):
    manual = (Path(__file__).parents[2] / "docs/agent.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", endpoint.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    Workspace.create("larkfield", "property").close()
    endpoint.will(says("Noted."), calls("dispatch", vendor="Marlow", unit="2B"), says("Sent."))
    exec(manual.partition("```python\n")[2].partition("```")[0], {})
    assert capsys.readouterr().out == "Noted.Sent." and "1042" in endpoint.results[0]["content"]
