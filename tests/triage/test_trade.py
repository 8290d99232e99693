"""The trade of a work order, and whether it sounds urgent."""

import os
import sys
from pathlib import Path

import pytest

from brain.config import load_config
from brain.importers.jobs.trades import Trades
from brain.rules.topic_guesses import likely_topics
from brain.rules.trades import reader_of
from brain.text.topics import Topics
from brain.triage.trade import is_urgent

TOPICS = load_config((Path(__file__).parents[2] / "templates/property/brain.toml").read_bytes()).topics


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("dishwasher won't drain", "appliance"),
        ("leaking water heater", "water-heater"),
        ("ac dripping", "cooling"),
        ("toilet clogged", "drains"),
        ("no heat, radiators cold", "boiler"),
        ("dryer spins but no heat", "appliance"),
        ("light over the sink", "electrical"),
        ("hole in the wall behind the stove", "drywall"),
        ("mice under the dishwasher", "pest"),
        ("water coming through the ceiling", "plumbing"),
        ("ceiling drips when it rains", "roofing"),
        ("breaker trips when we run the dryer", "electrical"),
        ("oven light", "appliance"),
        ("la luz del horno no prende", "appliance"),
        ("the knob on the stove came off", "appliance"),
        ("garage door", "garage-door"),
        ("window lock", "locksmith"),
        ("la llave gotea", "plumbing"),
        ("not the dishwasher, the tub", "plumbing"),
        ("the sink is fine but the fridge leaks", "appliance"),
        ("toilet is not clogged, just running", "plumbing"),
        ("repaint the door", "painting"),
        ("clean the gutters", "gutters"),
        ("replace the stove", "appliance-replacement"),
        ("fridge died, needs a new one", "appliance-replacement"),
        ("replace stove burner", "appliance"),
        ("the new dishwasher leaks", "appliance"),
        ("don't replace the stove", "appliance"),
        ("toilet leaking, key is under the mat", "plumbing"),
        ("dishwaser is dead", "appliance"),
    ],
)
def test_a_sure_trade(text, topic):
    assert reader_of(TOPICS).trades(text) == [topic]


@pytest.mark.parametrize(
    ("text", "topics"),
    [
        ("no heat and the toilet leaks", ["heating", "plumbing"]),
        ("water under the dishwasher", ["plumbing", "appliance"]),
        ("water stain on the ceiling", ["plumbing", "roofing"]),
        ("a tree fell on the roof", ["landscaping", "roofing"]),
        ("repair or replace the fridge", ["appliance", "appliance-replacement"]),
        ("the doorknob made a hole in the wall", ["doors", "drywall"]),
        ("boiler locked out", ["boiler", "lockout"]),
        ("the ceiling is wet", ["plumbing", "roofing"]),
        ("something lives in the dryer vent", []),
        ("a smell near the elevator", []),
        ("the second floor smells", []),
        ("I never got a single call from the store", []),
        ("", []),
    ],
)
def test_an_unsure_trade(text, topics):
    assert reader_of(TOPICS).trades(text) == topics


def test_the_topics_of_another_business():
    topics = Topics(
        {"engine": None, "brakes": None, "abs": "brakes", "tyres": None},
        keywords={"engine": ("radiator", "leak"), "brakes": ("caliper", "leak"), "tyres": ("wheel", "puncture")},
    )
    trades = reader_of(topics).trades
    assert trades("caliper leaking behind the wheel") == ["brakes"]
    assert trades("abs caliper stuck") == ["abs"]
    assert trades("a leak") == ["engine", "brakes"]


def test_an_import_takes_the_likeliest_of_an_unsure_trade():
    assert Trades(TOPICS).topic("", ["the outlet is dead and the toilet leaks"]) == "electrical"


def test_a_guess_for_an_approval_keeps_the_trade_of_a_place():
    assert likely_topics(TOPICS, "wasps-under-the-roof") == ["pest", "roofing"]


@pytest.mark.parametrize(
    "text",
    ["basement is flooding", "I smell gas", "no heat", "no hay luz", "locked myself out", "no smoke, but sparks"],
)
def test_urgent(text):
    assert is_urgent(text)


@pytest.mark.parametrize(
    "text",
    ["not urgent", "no gas smell", "I don't smell gas", "no smoke or sparks", "gas stove knob", "smoke alarm chirps"],
)
def test_not_urgent(text):
    assert not is_urgent(text)


def test_without_the_embedding_libraries_the_trade_is_asked_for(workspace_with, monkeypatch):
    ws = workspace_with()
    ws.configure("digest.embeddings", "all-MiniLM-L6-v2")
    monkeypatch.setitem(sys.modules, "brain.index.vectors", None)
    assert "Which trade does this need?" in ws.triage("centipedes everywhere").questions


@pytest.mark.skipif(not os.environ.get("TEST_EMBEDDINGS"), reason="it downloads a model; set TEST_EMBEDDINGS=1")
def test_embeddings_speak_where_no_keyword_does(workspace_with):
    ws = workspace_with()
    assert ws.triage("mosquitoes everywhere").topic is None
    ws.configure("digest.embeddings", "all-MiniLM-L6-v2")
    assert [ws.triage(text).topic for text in ("mosquitoes everywhere", "please call me back")] == ["pest", None]
