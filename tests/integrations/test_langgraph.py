import asyncio
from collections import UserDict
from types import MappingProxyType
from typing import TypedDict

import pytest
from support import hand_edit

pytest.importorskip("langgraph")

from langgraph.graph import START, StateGraph
from langgraph.store.base import BaseStore
from langgraph.store.memory import InMemoryStore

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


def test_filters_agree_with_langgraphs_own_store_and_take_paths(workspace_with):
    ours, theirs = BrainStore(workspace_with()), InMemoryStore()
    for store in (ours, theirs):
        store.put(("a",), "1", MappingProxyType({"at": {"city": "Faro", "n": "10"}, "tags": ["x"], "$kind": "k"}))
        store.put(("a",), "2", {"at": {"city": "Porto", "n": 9}, "tags": [{"k": 1, "v": 2}], "v1.0": True})

    def found(store, wanted):
        return [item.key for item in store.search(("a",), filter=wanted)]

    filters = [{"at": {"city": "Faro"}}, {"at": {"n": {"$gt": 9}}}, {"tags": ("x",)}, {"tags": [{"k": 1}]}]
    for wanted in (*filters, {"tags": {}}, {"$kind": "k"}, {"v1.0": True}, {"gone": {"$ne": 1}}, {"gone": {"a": None}}):
        assert found(ours, wanted) == found(theirs, wanted), wanted
    assert (found(ours, {"at.city": "Porto"}), found(ours, {"at.n": {"$gte": 10}})) == (["2"], ["1"])


def test_an_item_is_found_by_a_query_only_in_its_indexed_fields(workspace_with):
    store = BrainStore(workspace_with())
    value = {"title": "loom", "body": UserDict(text="kiln")}
    for key, index in (("a", False), ("b", ["title"]), ("c", ["body.text"])):
        store.put(("n",), key, value, index=index)
    assert [(item.key, bool(item.score)) for item in store.search(("n",), query="kiln")] == [
        ("c", True),
        ("a", False),
        ("b", False),
    ]
    store.put(("n",), "a", value)
    assert {item.key for item in store.search(("n",), query="loom") if item.score} == {"a", "b"}


@pytest.mark.parametrize("index", [None, ["said"]])
def test_a_query_finds_a_word_that_follows_an_escape(workspace_with, index):
    store = BrainStore(workspace_with())
    texts = {"zebra": "Likes:\nzebras", "kiwi": "a (kiwi)", "otter": "pet\totter", "heron": "“heron”", "हिंदी": "#हिंदी"}
    for number, text in enumerate(texts.values()):
        store.put(("n",), f"k{number}", {"said": [text]}, index=index)
    for word, text in texts.items():
        assert [item.value["said"] for item in store.search(("n",), query=word) if item.score] == [[text]]
