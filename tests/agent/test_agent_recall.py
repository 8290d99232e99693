"""The loop gives each line once for as long as the model can see it."""

import pytest
from scripted_model import Says, fails, says, text

from brain.agent import Agent

QUESTION = "Where is the shutoff at Alder?"


@pytest.fixture
def agent_with(workspace_with, endpoint):
    ws = workspace_with({"properties/alder.md": "# Alder\n\n## Quirks\n- The shutoff is behind the dryer.\n"})
    return lambda **options: Agent(ws, model="scripted", base_url=endpoint.url, api_key="dummy", **options)


def times_given(endpoint):
    return str(endpoint.requests[-1]["messages"]).count("behind the dryer")


@pytest.mark.parametrize("first", [says("Downstairs."), Says([text("No.")], "refusal"), fails(400, "bad request")])
def test_a_line_is_in_the_conversation_once_whatever_became_of_the_first_turn(agent_with, endpoint, first):
    endpoint.will(first, says("Downstairs."))
    agent = agent_with()
    agent.send("Tell me about Alder.")
    agent.send(QUESTION)
    assert times_given(endpoint) == 1


def test_a_summary_is_followed_by_the_lines_that_it_took_away(agent_with, endpoint):
    endpoint.will(says("Downstairs."), says("They spoke of a house."), says("Downstairs."))
    agent = agent_with(context_tokens=110)
    agent.send("Tell me about Alder.")
    agent.send(QUESTION)
    assert times_given(endpoint) == 1 and str(endpoint.requests[-1]["messages"]).count(QUESTION) == 1
