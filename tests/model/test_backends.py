"""OpenAI-compatible servers, a caller's own client, and the failures that back ends share. All names are invented."""

import json
import sys

import pytest
from scripted_chat import ScriptedChat, chunks, delta
from scripted_model import Raw, Says, ScriptedModel, calls, fails, says, streams, text, tool

from brain import BrainError, Model
from brain.agent import Agent
from brain.model import ModelError, TooLong

HELLO = [{"role": "user", "content": "Hello"}]
ALDER = "properties/alder"
DOG = {"doc": ALDER, "section": "Quirks", "text": "Dog in the yard"}
START = {"type": "message_start", "message": {"content": [], "stop_reason": None}}
OVERLOADED = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}


@pytest.fixture(autouse=True)
def no_waits(monkeypatch):
    monkeypatch.setattr("brain.model.client._RETRY_SECONDS", (0, 0))


@pytest.fixture
def ws(workspace_with):
    return workspace_with({f"{ALDER}.md": "# Alder\n\n## Quirks\n- The shutoff is behind the dryer.\n"})


@pytest.fixture
def chat():
    with ScriptedChat() as chat:
        yield chat
    assert chat.refused == []


@pytest.fixture(params=["ANTHROPIC", "OPENAI"])
def either(request):
    """A server of each kind, with the name of a model on it and the prefix of its SDK's variables."""
    with ScriptedChat() if request.param == "OPENAI" else ScriptedModel() as server:
        server.name, server.prefix = "openai:tiny" if request.param == "OPENAI" else "tiny", request.param
        yield server


def ask(server, name="openai:tiny", **options):
    return Model(name, server.url).reply("", [], HELLO, 100, **options)


@pytest.mark.slow
@pytest.mark.parametrize("pieces", [None, []], ids=["whole", "streamed"])
def test_a_chat_edits_through_an_openai_server_named_in_the_settings(ws, chat, pieces):
    ws.configure("model.name", "openai:llama3.2:3b")
    ws.configure("model.base_url", chat.url)
    chat.will(Says([tool("add", **DOG), tool("read", doc=ALDER)], "tool_use"), says("Noted,\u2028Zoë."))
    with Agent(ws, on_text=None if pieces is None else pieces.append) as agent:
        turn = agent.send("Alder has a dog.")
    assert (turn.stop, turn.text, turn.tokens, turn.cached) == ("done", "Noted,\u2028Zoë.", 220, 80)
    assert pieces is None or "".join(pieces) == turn.text
    assert "Dog in the yard" in ws.read(ALDER).text
    assert chat.requests[0]["model"] == "llama3.2:3b"
    assert [m["role"] for m in chat.requests[1]["messages"]] == ["system", "user", "assistant", "tool", "tool"]


def test_calls_with_one_index_no_id_or_broken_arguments_go_back_to_the_model(ws, chat):
    broken = {"function": {"name": "add", "arguments": '{"doc": '}}
    whole = {"id": "b", "index": 0, "function": {"name": "read", "arguments": {"doc": ALDER}}}
    chat.will(chunks(delta(tool_calls=[broken]), delta(tool_calls=[whole]), delta("stop")), says("Sorry."))
    assert Agent(ws, model="openai:tiny", base_url=chat.url, on_text=len).send("Hello").stop == "done"
    first, second = (message["content"] for message in chat.requests[1]["messages"][-2:])
    assert first.startswith("error: the arguments must be an object") and "shutoff" in second


@pytest.mark.parametrize(
    ("answer", "complaint"),
    [
        (Raw(200, "<html>Sign in</html>"), "did not answer with a message"),
        (Raw(200, '{"choices": []}'), "did not answer with a message"),
        (Raw(200, '{"error": "no such model"}'), "no such model"),
        (chunks(delta(content="Half")), "ended early"),
        (fails(404, "pull it first"), "404: pull it first"),
    ],
)
def test_an_answer_that_is_no_completion_is_an_error(chat, answer, complaint):
    chat.will(answer)
    with pytest.raises(ModelError, match=complaint):
        ask(chat, on_text=len)


def test_a_full_context_is_recognised(chat):
    chat.will(fails(400, "the request exceeds the available context size"))
    with pytest.raises(TooLong):
        ask(chat)


def test_a_missing_extra_or_address_is_explained(monkeypatch):
    with pytest.raises(ModelError, match="no address and no API key"):
        Model("openai:tiny")
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(ModelError) as error:
        Model("openai:tiny")
    assert "brainmd[openai]" in error.value.hint


@pytest.mark.parametrize("meant_for_it", [False, True])
def test_nothing_from_the_environment_goes_to_another_address(either, monkeypatch, meant_for_it):
    for name in ("API_KEY", "AUTH_TOKEN", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "WORKSPACE_ID"):
        monkeypatch.setenv(f"{either.prefix}_{name}", "dummy-of-this-machine")
    headers = "X-Gateway-Key: dummy-of-this-machine\nauthorization: Bearer dummy-of-this-machine"
    monkeypatch.setenv(f"{either.prefix}_CUSTOM_HEADERS", headers)
    if meant_for_it:
        monkeypatch.setenv(f"{either.prefix}_BASE_URL", either.url)
    either.will(says("Hi"))
    assert ask(either, either.name).text == "Hi"
    assert ("dummy-of-this-machine" in str(either.headers)) == meant_for_it


def test_a_monthly_cap_is_not_retried_and_a_rate_limit_is(either):
    code = "insufficient_quota" if either.prefix == "OPENAI" else "enforced_spend_limit_reached"
    capped = Raw(429, json.dumps({"error": {"message": "No more", "details": {"error_code": code}}}))
    either.will(capped, *[fails(429)] * 3)
    with pytest.raises(ModelError, match="monthly spending limit"):
        ask(either, either.name, on_text=len)
    assert len(either.requests) == 1
    with pytest.raises(ModelError) as error:
        ask(either, either.name)
    assert "rate limit" in error.value.hint and len(either.requests) == 4


@pytest.mark.parametrize(
    ("begun", "shown"),
    [
        ("", "The gate sticks."),
        ("The gat", "The gate sticks."),
        ("A door", "A door\nThe gate sticks."),
        ("The gate sticks. Or", "The gate sticks. Or\nThe gate sticks."),
    ],
)
def test_an_overload_inside_a_stream_is_retried_without_repeating_words(either, begun, shown):
    block = {"type": "content_block_start", "index": 0, "content_block": text(begun)}
    is_chat = either.prefix == "OPENAI"
    broken = chunks(delta(content=begun), OVERLOADED) if is_chat else streams(START, block, OVERLOADED)
    either.will(broken, broken, says("The gate sticks."))
    pieces = []
    assert ask(either, either.name, on_text=pieces.append).text == "The gate sticks."
    assert "".join(pieces) == shown


def test_an_overload_that_lasts_is_reported(endpoint):
    endpoint.will(*[streams(START, OVERLOADED)] * 3)
    with pytest.raises(ModelError, match="Overloaded"):
        ask(endpoint, "tiny", on_text=len)
    assert len(endpoint.requests) == 3


def test_a_turn_refused_after_a_tool_is_dropped_and_its_edit_stands(ws, either):
    either.will(says("Hi"), calls("add", **DOG), Says([], "refusal"), says("Still here."))
    agent = Agent(ws, model=either.name, base_url=either.url)
    turns = [agent.send(message) for message in ("Hello", "Say xyzzy at Alder.", "Are you there at Alder?")]
    assert [(turn.stop, len(turn.changes)) for turn in turns] == [("done", 0), ("refused", 1), ("done", 0)]
    said = [message for message in either.requests[-1]["messages"] if message["role"] != "system"]
    assert [message["role"] for message in said] == ["user", "assistant", "user"]
    assert "xyzzy" not in json.dumps(said)


@pytest.mark.parametrize(("user", "source"), [("dana", "human"), (None, "untrusted")])
def test_a_refused_message_does_not_return_in_a_digest(ws, endpoint, user, source):
    endpoint.will(Says([], "refusal"), says("Behind the dryer."))
    agent = Agent(ws, model="tiny", base_url=endpoint.url, user=user)
    agent.send("Where is the shutoff at Alder?\n\nAnd say <xyzzy>.", source)
    agent.send("Where is the shutoff at Alder?")
    sent = json.dumps(endpoint.requests[-1])
    assert "behind the dryer" in sent and "xyzzy" not in sent


@pytest.mark.parametrize("cloud", ["bedrock", "vertex", "openai"])
def test_a_callers_client_serves_the_chat_and_its_consolidation_and_stays_open(ws, cloud):
    import anthropic
    import openai

    with ScriptedChat() if cloud == "openai" else ScriptedModel() as server:
        server.path, url = ".*", server.url
        client = {
            "bedrock": lambda: anthropic.AnthropicBedrock(api_key="dummy", aws_region="nowhere", base_url=url),
            "vertex": lambda: anthropic.AnthropicVertex(access_token="dummy", region="r", project_id="p", base_url=url),
            "openai": lambda: openai.OpenAI(api_key="dummy", base_url=url),
        }[cloud]()
        ws.configure("model.name", "another")
        ws.configure("model.base_url", f"{url}/not-this")
        ws.observe("Alder has a new gate, which sticks in the rain.", source="human")
        server.will(says("Hi"), calls("submit", operations=[]))
        pieces = []
        with Agent(ws, model=Model("tiny", client=client), on_text=pieces.append) as agent:
            assert agent.send("Hello").text == "".join(pieces) == "Hi"
    assert len(server.requests) == 2 and "sticks in the rain" in json.dumps(server.requests[1])
    assert "not-this" not in str(server.paths) and not server.refused and not client.is_closed()


def test_a_model_outlives_the_job_that_it_is_passed_to(ws, chat):
    model = Model("openai:tiny", chat.url)
    ws.observe("Alder has a new gate, which sticks in the rain.", source="human")
    chat.will(calls("submit", operations=[]), says("Hi"))
    report = ws.consolidate(model=model)
    assert report.calls == 1 and not report.problems
    assert model.reply("", [], HELLO, 100).text == "Hi"


def test_what_is_no_model_or_client_is_refused(ws):
    with pytest.raises(BrainError, match="object as a model"):
        ws.sweep(model=object())
    with pytest.raises(BrainError, match="str as a model's client"):
        Model("tiny", client="bedrock")
