import json

import pytest
from support import FILES, commits, texts

from brain import BrainError
from brain.recall.tokens import estimate_tokens


def write(folder, files):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def test_a_folder_of_notes_is_taken_as_it_is_and_what_is_left_out_is_named(workspace_with, tmp_path):
    ws = workspace_with({"taken.md": "- mine\n"})
    notes = {
        "a/one.md": "# One\r\n* kiln\r\n",
        "two.TXT": "café".encode("cp1252"),
        "taken.md": "- theirs\n",
        "x.png": b"\0",
        ".hidden/h.md": "x",
        "bad.md": "```\nopen",
    }
    folder = write(tmp_path / "notes", notes)
    assert (ws.import_memory(folder, dry_run=True).created, commits(ws)) == (("two", "a/one"), 1)
    result = ws.import_memory(folder)
    assert (result.imported, result.skipped, len(result.warnings), commits(ws)) == (2, 3, 3, 2)
    assert ((ws.path / "a/one.md").read_bytes(), texts(ws, "two"), texts(ws, "taken")) == (
        b"# One\r\n* kiln\r\n",
        ["café"],
        ["mine"],
    )
    assert (ws.read("One").entries[0].origin, ws.import_memory(folder).commit) == ("hand", None)


def test_a_memory_tools_folder_is_a_models_word(workspace_with, tmp_path):
    ws = workspace_with()
    ws.import_memory(
        write(tmp_path / "base", {"memories/likes.md": "- tea\n", "memories/state.xml": "<step>kiln</step>"})
    )
    assert [(hit.doc, hit.origin) for word in ("tea", "kiln") for hit in ws.search(word)] == [
        ("likes", "inferred"),
        ("state.xml", "inferred"),
    ]


def test_an_instructions_file_joins_the_workspaces_document(workspace_with, tmp_path, brain_cli):
    ws = workspace_with(template="general")
    file = (
        write(tmp_path, {"CLAUDE.md": "# Guide\nBe brief.\n\n## Commands\n```sh\nmake test\n```\n- Use tabs\n"})
        / "CLAUDE.md"
    )
    assert [brain_cli("-w", ws.path, "import", file).stdout[:16] for _ in range(2)] == [
        "Imported 3 lines",
        "Imported 0 lines",
    ]
    assert [(e.section, e.text) for e in ws.read("workspace").entries] == [
        ("Notes", "Be brief."),
        ("Commands", "```sh\nmake test\n```"),
        ("Commands", "Use tabs"),
    ]


TURNS = [
    {"role": "system", "content": "kiln prompt"},
    {"role": "user", "content": "kiln one"},
    {"role": "assistant", "content": [{"type": "text", "text": "kiln two"}]},
]
CODE = [
    {"type": "summary", "leafUuid": "0"},
    *({"sessionId": "s", "uuid": str(n), "timestamp": 1767225600000, "message": t} for n, t in enumerate(TURNS)),
]
CODE.append(
    {"sessionId": "s", "message": {"role": "user", "content": [{"type": "tool_result", "content": "kiln output"}]}}
)


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(map(json.dumps, TURNS)) + "\n{oops",
        json.dumps({"messages": TURNS}),
        json.dumps(TURNS, indent=2),
        "\r\n".join(map(json.dumps, CODE)),
    ],
)
def test_a_transcript_becomes_messages_once(workspace_with, tmp_path, brain_cli, text):
    ws, file = workspace_with(), write(tmp_path, {"chat.jsonl": text}) / "chat.jsonl"
    assert [json.loads(brain_cli("-w", ws.path, "import", file, "--json").stdout)["imported"] for _ in range(2)] == [
        2,
        0,
    ]
    assert sorted((hit.text, hit.origin) for hit in ws.search("kiln")) == [
        ("kiln one", "stated"),
        ("kiln two", "inferred"),
    ]
    other = workspace_with()
    other.import_memory(file, source="untrusted")
    assert {hit.origin for hit in other.search("kiln")} == {"untrusted"}


def test_a_mem0_export_becomes_each_users_facts(workspace_with, tmp_path, brain_cli):
    ws = workspace_with()
    memories = [
        {
            "id": "1",
            "memory": "Likes tea",
            "user_id": "dana",
            "created_at": "2025-01-01T10:00:00.5-08:00",
            "updated_at": None,
        }
    ]
    file = write(tmp_path, {"m.json": json.dumps({"results": memories}, indent=1), "none.jsonl": "{}"}) / "m.json"
    assert brain_cli("-w", ws.path, "import", file).exit_code == 0
    ws.consolidate()
    assert (texts(ws, "users/dana"), ws.search("tea")) == (["Likes tea"], [])
    with pytest.raises(BrainError, match="no turn"):
        ws.import_memory(tmp_path / "none.jsonl")


def test_export_keeps_secrets_and_its_budget(workspace_with, brain_cli):
    ws = workspace_with({**FILES, "big.md": "".join(f"- Filler {n}\n" for n in range(99)) + "- Wear gloves #pinned\n"})
    ws.observe("hello", source="human")
    records = [json.loads(line) for line in brain_cli("-w", ws.path, "export").stdout.splitlines()]
    assert ({record["record"] for record in records}, "4471" in str(records)) == (
        {"document", "entry", "observation"},
        False,
    )
    assert "4471" in brain_cli("-w", ws.path, "export", "--sensitive").stdout
    text = ws.export("agents", budget=120)
    assert (estimate_tokens(text) <= 120, "- Wear gloves\n" in text, " hand]" in text, "hello" in text) == (
        True,
        True,
        False,
        False,
    )
