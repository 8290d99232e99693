"""The client, and the scripted endpoint that the other tests rely on."""

import os
import subprocess
import sys

import pytest
from scripted_model import Raw, Says, ScriptedModel, calls, fails, says, streams, text

from brain.model import Model, ModelError

HELLO = {"role": "user", "content": "Hello"}
AGAIN = {"role": "user", "content": "And again"}
SEARCH = {"name": "search", "input_schema": {"type": "object"}}


@pytest.fixture
def endpoint():
    with ScriptedModel() as endpoint:
        yield endpoint


@pytest.fixture
def model(endpoint):
    model = Model("scripted", endpoint.url, "dummy")
    yield model
    model.close()


def answer(model):
    return {"role": "assistant", "content": list(model.reply("Be brief.", [SEARCH], [HELLO], 100).blocks)}


def test_the_endpoint_takes_a_conversation_that_grew_at_its_end(endpoint, model):
    endpoint.will(says("Hi"), says("Hi again"))
    assert model.reply("Be brief.", [SEARCH], [HELLO, answer(model), AGAIN], 100).text == "Hi again"


@pytest.mark.parametrize(
    ("system", "tools", "first"),
    [
        ("Be brief. The gate sticks.", [SEARCH], HELLO),
        ("Be brief.", [{**SEARCH, "description": "3 files"}], HELLO),
        ("Be brief.", [SEARCH], {"role": "user", "content": "Hello!"}),
    ],
    ids=["system", "tools", "message"],
)
def test_the_endpoint_refuses_a_changed_prefix(endpoint, model, system, tools, first):
    endpoint.will(says("Hi"), says("Hi again"))
    with pytest.raises(ModelError, match=r"400.*prefix"):
        model.reply(system, tools, [first, answer(model), AGAIN], 100)


def test_the_endpoint_refuses_a_call_without_its_result(endpoint, model):
    endpoint.will(calls("search", query="gate"), says("Hi"))
    with pytest.raises(ModelError, match=r"400.*tool results"):
        model.reply("Be brief.", [SEARCH], [HELLO, answer(model), AGAIN], 100)


def test_cached_input_counts_as_tokens(endpoint, model):
    usage = {
        "input_tokens": 1,
        "cache_creation_input_tokens": 20,
        "cache_read_input_tokens": 300,
        "output_tokens": 4000,
    }
    endpoint.will(Says([text("Hi")], "end_turn", {"usage": usage}))
    assert model.reply("", [], [HELLO], 100).tokens == 4321


def test_a_passing_overload_is_retried(endpoint, model):
    endpoint.will(fails(529), fails(500), says("Hi"))
    assert model.reply("", [], [HELLO], 100).text == "Hi"


def test_a_long_retry_after_is_reported_instead_of_slept_through(endpoint, model):
    endpoint.will(fails(429, "quota used up", {"retry-after": "61"}), says("Hi"))
    with pytest.raises(ModelError, match="quota used up"):
        model.reply("", [], [HELLO], 100)


@pytest.mark.parametrize(
    "body",
    [
        "<html>Sign in</html>",
        "[]",
        '{"choices": []}',
        '{"content": "Hi", "stop_reason": "end_turn"}',
        '{"content": [{"type": "tool_use"}], "stop_reason": "tool_use"}',
        '{"content": [{"type": "text", "text": "\\ud83d"}], "stop_reason": "end_turn"}',
    ],
)
def test_an_answer_that_is_no_message_is_an_error(endpoint, model, body):
    endpoint.will(Raw(200, body))
    with pytest.raises(ModelError, match="did not answer with a message"):
        model.reply("", [], [HELLO], 100)


@pytest.mark.slow
def test_a_server_that_is_down_is_named():
    with ScriptedModel() as endpoint:
        model = Model("scripted", endpoint.url, "dummy")
    with pytest.raises(ModelError, match=f"can't reach {endpoint.url}"):
        model.reply("", [], [HELLO], 100)


@pytest.mark.parametrize("address", ["127.0.0.1:8080", "http://127.0.0.1:port"])
def test_a_malformed_address_is_explained(address):
    with pytest.raises(ModelError, match="address"):
        Model("scripted", address, "dummy")


@pytest.mark.parametrize("meant_for_it", [False, True])
def test_the_environments_key_goes_only_to_the_environments_endpoint(endpoint, monkeypatch, meant_for_it):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy-of-this-machine")
    if meant_for_it:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", endpoint.url + "/")
    endpoint.will(says("Hi"))
    Model("scripted", endpoint.url).reply("", [], [HELLO], 100)
    assert ("dummy-of-this-machine" in str(endpoint.headers)) == meant_for_it


def test_a_missing_key_is_reported_before_any_call(endpoint, monkeypatch, tmp_path):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", endpoint.url)
    monkeypatch.setenv("ANTHROPIC_CONFIG_DIR", os.fspath(tmp_path))
    with pytest.raises(ModelError) as error:
        Model("scripted")
    assert "ANTHROPIC_API_KEY" in error.value.hint
    assert endpoint.requests == []


def test_the_sdk_is_not_imported_until_a_model_is_used():
    code = "import sys, brain.agent, brain.cli.chat; print('anthropic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"


START = {"type": "message_start", "message": {"content": [], "stop_reason": None}}
HALF_A_CALL = [
    {
        "type": "content_block_start",
        "index": 0,
        "content_block": {"type": "tool_use", "id": "t", "name": "add", "input": {}},
    },
    {"type": "content_block_delta", "index": 0, "delta": {"type": "input_json_delta", "partial_json": '{"text": "Do'}},
]


def ending(stop_reason):
    return [{"type": "message_delta", "delta": {"stop_reason": stop_reason}}, {"type": "message_stop"}]


def test_a_streamed_reply_equals_the_whole_one(endpoint, model):
    step = Says([text("Zoë's gate 门"), *calls("search", query="gate").blocks], "tool_use")
    endpoint.will(step, step)
    assert model.reply("", [], [HELLO], 100, on_text=lambda piece: None) == model.reply("", [], [HELLO], 100)
    assert [request.get("stream") for request in endpoint.requests] == [True, None]


@pytest.mark.parametrize(
    ("answer", "complaint"),
    [
        (streams(START, {"type": "error", "error": {"message": "Overloaded"}}), "broke off.*Overloaded"),
        (streams(START, *HALF_A_CALL), "ended early"),
        (Raw(200, "event: ping", {"content-type": "text/event-stream", "content-length": 99}), "broke off"),
        (streams(START, *HALF_A_CALL, *ending("tool_use")), "did not answer with a message"),
        (streams(START, HALF_A_CALL[1], *ending("tool_use")), "did not answer with a message"),
        (Raw(200, "<html>Sign in</html>"), "did not answer with a message"),
    ],
)
def test_a_broken_stream_is_an_error(endpoint, model, answer, complaint):
    endpoint.will(answer)
    with pytest.raises(ModelError, match=complaint):
        model.reply("", [], [HELLO], 100, on_text=lambda piece: None)


def test_a_stream_that_is_cut_off_in_a_call_keeps_its_stop_reason(endpoint, model):
    endpoint.will(streams(START, *HALF_A_CALL, *ending("max_tokens")))
    assert model.reply("", [], [HELLO], 100, on_text=lambda piece: None).stop_reason == "max_tokens"


def test_a_server_that_cannot_stream_gives_its_words_in_one_piece(endpoint, model):
    pieces = []
    endpoint.will(Raw(200, '{"content": [{"type": "text", "text": "Hi there"}], "stop_reason": "end_turn"}'))
    model.reply("", [], [HELLO], 100, on_text=pieces.append)
    assert pieces == ["Hi there"]


def test_a_fault_in_the_callers_callback_is_not_blamed_on_the_server(endpoint, model):
    endpoint.will(says("Hi"))
    with pytest.raises(ValueError, match="Hi"):
        model.reply("", [], [HELLO], 100, on_text=int)
