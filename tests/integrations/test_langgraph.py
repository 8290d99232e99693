import asyncio
from typing import TypedDict

import pytest
from support import hand_edit

pytest.importorskip("langgraph")

from langgraph.graph import START, StateGraph
from langgraph.store.base import BaseStore

from brain.integrations.langgraph import BrainStore


class State(TypedDict):
    said: str
    recalled: list


def test_a_real_graph_remembers_and_a_person_has_the_last_word(workspace_with):
    def remember(state: State, store: BaseStore):
        recalled = [item.value["city"] for item in store.search(("people",), query="city")]
        store.put(("people", "ines"), "profile", {"city": state["said"]})
        return {"recalled": recalled}

    ws, changes = workspace_with(), []
    graph = (
        StateGraph(State).add_node(remember).add_edge(START, "remember").compile(store=BrainStore(ws, changes.append))
    )
    assert [graph.invoke({"said": city})["recalled"] for city in ("Porto", "Faro")] == [[], ["Porto"]]
    hand_edit(ws, "Faro", "Lisbon", "store/people/ines/profile")
    assert [asyncio.run(graph.ainvoke({"said": "Braga"}))["recalled"] for _ in range(2)] == [["Lisbon"]] * 2
    assert ([change.status for change in changes], len(ws.proposals())) == (
        ["applied", "applied", "proposed", "proposed"],
        1,
    )


def test_any_json_value_and_any_name_come_back_exactly(workspace_with):
    store = BrainStore(workspace_with())
    values = [
        {},
        {"a": 1, "b": "1", "c": None, "d": [1.5, {"e": True}], "f": "", "odd: key": "x", "": "y"},
        {
            "text": "two  spaces\n## Heading #sensitive (until 2020-01-01) `tick` “é” 新 😀 \u00a0",
            "rest": "rest unchanged",
        },
    ]
    for namespace, key in ((("a/b", "Oak"), "../K"), (("a/b", "oak"), "con")):
        for value in values:
            store.put(namespace, key, value)
            item = store.get(namespace, key)
            assert (item.namespace, item.key, item.value) == (namespace, key, value)
    store.delete(("a/b", "oak"), "con")
    assert (store.get(("a/b", "oak"), "con"), store.list_namespaces()) == (None, [("a/b", "Oak")])


def test_search_filters_pages_and_namespaces(workspace_with):
    store = BrainStore(workspace_with())
    for n, word in enumerate(["kiln", "loom", "lathe"]):
        store.put(("shop", f"s{n}", "tools"), "k", {"tool": word, "n": n})
    store.put(("shopping",), "k", {"tool": "kiln", "n": 9})

    def found(**options):
        return [item.value["n"] for item in store.search(("shop",), **options)]

    assert (
        found(query="lathe")[0],
        found(filter={"n": {"$gte": 1}}),
        found(filter={"tool": "kiln"}),
        found(limit=1, offset=1),
    ) == (2, [1, 2], [0], [1])
    assert store.list_namespaces(prefix=("shop", "*"), suffix=("tools",), max_depth=2, limit=2) == [
        ("shop", "s0"),
        ("shop", "s1"),
    ]
