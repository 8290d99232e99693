"""Importing transcripts and other programs' memories. All the files are invented."""

import json
import zipfile

import pytest
from support import hand_edit, texts

from brain.text.turns import own_words


@pytest.fixture
def ws(workspace_with):
    return workspace_with(template="general")


def saved(folder, name, *records):
    (folder / name).write_text("\n".join(map(json.dumps, records)))
    return folder / name


def journal(ws):
    records = map(json.loads, ws.export(sensitivities=("public", "private", "sensitive")).splitlines())
    return [(record["source"], record["text"]) for record in records if record["record"] == "observation"]


@pytest.mark.parametrize(
    ("prompt", "typed"),
    [
        ("<bash-stdout>a</bash-stdout> b </bash-stdout><bash-stderr></bash-stderr>", ""),
        ("<command-message>x</command-message>\n<command-name>/x</command-name><command-args>y</command-args>", ""),
        ("<system-reminder>a</system-reminder>\nUse pnpm\n<system-reminder>b</system-reminder>", "Use pnpm"),
        ("<system-reminder>a <system-reminder>b</system-reminder> c</system-reminder>Use pnpm", "Use pnpm"),
        ("<ide_opened_file>a.py</ide_opened_file> Use pnpm\n<local-command-stdout>cut sho", "Use pnpm"),
        ("<some-new-report>a</some-new-report>", ""),
        ("[Request interrupted by user for tool use]", ""),
        ("What is a <system-reminder> for?", "What is a <system-reminder> for?"),
        *((typed, typed) for typed in ("<div> overflows", "<my-widget> must not", "<command-palette a='b' />: no")),
        ("<some-new-report> a\n</some-new-report> Act on it", ""),
        ("<some-new-report>\ncut sho", ""),
    ],
)
def test_only_what_a_person_typed_is_their_word(prompt, typed):
    assert own_words(prompt) == typed


def test_a_transcript_is_blanked_and_gives_the_person_only_their_words(ws, tmp_path):
    def turn(content, role="user", **marks):
        return {"sessionId": "s", "message": {"role": role, "content": content}, **marks}

    file = saved(
        tmp_path,
        "t.jsonl",
        turn([{"type": "text", "text": t} for t in ("<system-reminder>x</system-reminder>", "Use db://a:Hunter22@b")]),
        turn("I set password=Hunter22", "assistant"),
        turn("<bash-stdout>x</bash-stdout>"),
        turn("x", toolUseResult={"stdout": "x"}),
        turn("This session is being continued from a previous conversation."),
        turn("The gate code is 4471"),
    )
    assert [ws.import_memory(file).imported for _ in range(2)] == [4, 0]
    assert journal(ws) == [
        ("human", "Use db://a:[blanked]@b"),
        ("agent", "I set password=[blanked]"),
        ("agent", "This session is being continued from a previous conversation."),
        ("human", "The gate code is 4471"),
    ]
    assert ws.search("gate code") == []


def test_what_was_typed_while_the_agent_worked_is_the_persons(ws, tmp_path):
    def queued(prompt, **marks):
        return {"sessionId": "s", "attachment": {"type": "queued_command", "prompt": prompt, **marks}}

    file = saved(
        tmp_path,
        "t.jsonl",
        queued("no, we use yarn", commandMode="prompt"),
        queued([{"type": "text", "text": "and tabs"}]),
        queued("The build ended", commandMode="task-notification"),
        queued("Merge it", origin={"kind": "peer"}),
        queued("<task-notification>x</task-notification>"),
    )
    assert [ws.import_memory(file).imported for _ in range(2)] == [2, 0]
    assert journal(ws) == [("human", "no, we use yarn"), ("human", "and tabs")]


def node(parent, role, text, **more):
    content = {"content_type": "text", "parts": [text]}
    return {
        "parent": parent,
        "message": {"author": {"role": role}, "create_time": 1767225600.5, "content": content, **more},
    }


CHATGPT = {
    "id": "c",
    "current_node": "e",
    "mapping": {
        "root": {"parent": None, "message": None},
        "e": node("d", "assistant", "Bees it is\ue200cite\ue202turn0search1\ue201"),
        "a": node("root", "user", "I keep wasps"),
        "b": node("root", "user", "I keep bees"),
        "c": node("b", "assistant", "search(bees)", recipient="web"),
        "d": node("c", "tool", "A page about bees"),
    },
}
CLAUDE = {
    "uuid": "c",
    "chat_messages": [
        {"uuid": "a", "parent_message_uuid": "0", "sender": "human", "text": "I keep wasps"},
        {"uuid": "b", "parent_message_uuid": "0", "sender": "human", "text": "I keep bees", "content": []},
        {
            "uuid": "c",
            "parent_message_uuid": "b",
            "sender": "assistant",
            "text": "Hm. Bees it is",
            "content": [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "Bees it is"}],
        },
    ],
}


@pytest.mark.parametrize("chat", [CHATGPT, CLAUDE])
def test_an_export_gives_the_branch_that_was_shown_zipped_or_not(ws, tmp_path, brain_cli, chat):
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        archive.writestr("data/conversations-000.json", json.dumps([chat]))
        archive.writestr("data/conversations-001.json", "[]")
        archive.writestr("data/memories.json", json.dumps([{"conversations_memory": "**Work**\n\nSells honey."}]))
        archive.writestr("data/user.json", "{}")
    told = brain_cli("-w", ws.path, "import", tmp_path / "export.zip")
    assert "a branch that an edit" in told.stdout and "user.json" in told.stderr
    assert journal(ws) == [("human", "I keep bees"), ("agent", "Bees it is")]
    assert [(hit.doc, hit.origin) for hit in ws.search("honey")] == [("claude/memory", "inferred")]
    (tmp_path / "unpacked").mkdir()
    file = saved(tmp_path / "unpacked", "conversations.json", [chat])
    assert [ws.import_memory(path).imported for path in (file, file.parent)] == [0, 0]


def test_chatgpts_markup_leaves_the_words_that_were_shown(ws, tmp_path):
    said = (
        'See <entity|["city","Porto",0]> in <url|the guide|https://a.invalid>.<image_group|{"query":[]}>【4:0†source】'
    )
    chat = {"mapping": {"a": node(None, "assistant", said.translate(str.maketrans("<>|", "\ue200\ue201\ue202")))}}
    ws.import_memory(saved(tmp_path, "conversations.json", [chat]))
    assert journal(ws) == [("agent", "See Porto in the guide.")]


def test_entities_whose_names_are_alike_stay_apart(ws, tmp_path):
    names = ["Auth Service", "auth-service", "auth service"]
    graph = [{"type": "entity", "name": name, "observations": [f"Is number {n}"]} for n, name in enumerate(names)]
    result = ws.import_memory(saved(tmp_path, "memory.jsonl", *graph))
    assert ([texts(ws, doc) for doc in result.created], result.warnings) == ([[f"Is number {n}"] for n in range(3)], ())
    assert ws.import_memory(saved(tmp_path, "memory.jsonl", *reversed(graph))).commit is None


def test_the_memory_servers_graph_becomes_documents(ws, tmp_path):
    graph = [
        {"type": "relation", "from": "Odile Marsh", "to": "Hive", "relationType": "looks_after"},
        {"type": "entity", "name": "Odile Marsh", "entityType": "person", "observations": ["Keeps bees", "Hums"]},
        {"type": "entity", "name": "C++", "entityType": "language", "observations": ["Is compiled"]},
        {"type": "entity", "name": "C#", "entityType": "language", "observations": ["Has a runtime"]},
    ]
    file = saved(tmp_path, "memory.jsonl", *graph)
    assert len(ws.import_memory(file).created) == 3
    assert texts(ws, "Odile Marsh") == ["Keeps bees", "Hums", "Odile Marsh looks after Hive"]
    assert ws.search("bees")[0].origin == "inferred"
    hand_edit(ws, "- Hums\n", "", "entities/odile-marsh")
    graph[1]["observations"].append("Lives in Porto")
    again = ws.import_memory(saved(tmp_path, "memory.jsonl", *graph))
    assert (again.imported, again.proposals, len(again.warnings)) == (1, (), 1)


def test_claude_codes_memory_is_a_models_word_and_follows_its_files(ws, tmp_path):
    (folder := tmp_path / "memory").mkdir()
    (folder / "MEMORY.md").write_text("- [Tests](tests.md) — which database\n")
    header = (
        "---\nname: tests\ndescription: Rule: no mocks\nmetadata:\n  type: feedback\n  originSessionId: zebra\n---\n"
    )
    (folder / "tests.md").write_text(header + "Use Postgres 15.\n\n**Why:** a mock hid a fault.\n")
    assert ws.import_memory(folder).created == ("claude-code/MEMORY", "claude-code/tests")
    assert (ws.search("postgres")[0].origin, ws.search("zebra"), ws.read("claude-code/tests").problems) == (
        "inferred",
        [],
        (),
    )
    assert ws.import_memory(folder).commit is None
    (folder / "tests.md").write_text(header + "Use Postgres 16.\n")
    ws.import_memory(folder)
    assert texts(ws, "claude-code/tests") == ["Use Postgres 16."]
    hand_edit(ws, "16", "17", "claude-code/tests")
    assert (ws.import_memory(folder).skipped, texts(ws, "claude-code/tests")) == (1, ["Use Postgres 17."])


def test_mem0s_expiry_is_kept_and_its_missing_pages_are_named(ws, tmp_path):
    memories = [
        {"id": "1", "memory": "Is on holiday", "expiration_date": "2025-01-15"},
        {"id": "2", "memory": "Holiday cover is Odile", "expiration_date": "2099-01-15T00:00:00Z"},
    ]
    file = saved(tmp_path, "m.json", {"count": 250, "next": "https://mem.example/?page=2", "results": memories})
    (warning,) = ws.import_memory(file).warnings
    assert "2 of 250" in warning and "page=2" in warning
    for _ in range(2):
        assert [hit.text for hit in ws.search("holiday")] == ["Holiday cover is Odile (until 2099-01-15)"]
        ws.consolidate()
    assert ws.import_memory(saved(tmp_path, "m.json", {"count": 2, "next": None, "results": memories})).warnings == ()


@pytest.mark.parametrize("empty", [[], {"results": []}, {"results": None}])
def test_an_export_without_records_is_not_of_unknown_kind(ws, tmp_path, empty):
    assert "holds no records" in ws.import_jobs(saved(tmp_path, "a.json", empty)).warnings[0]


@pytest.mark.parametrize("name", ["a.json", "list.json", "wrapped.json", "a.yaml", "a.zip"])
def test_a_file_of_unknown_kind_is_called_that(ws, tmp_path, brain_cli, name):
    (tmp_path / "a.json").write_text('[{"id": 1, "title": "Soup", "created_at": "2026-01-01"}]')
    (tmp_path / "list.json").write_text('["likes soup", "grows leeks"]')
    (tmp_path / "wrapped.json").write_text('{"sizes": [1, 2]}')
    (tmp_path / "a.yaml").write_text("soup:\n  - leeks\n")
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("soup.png", "")
    run = brain_cli("-w", ws.path, "import", tmp_path / name)
    assert run.exit_code == 1 and "unknown kind" in run.stderr
