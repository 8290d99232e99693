"""What differs on macOS, on Windows and on a newer Python. The two systems are emulated."""

import errno
import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from clones import places_holding
from support import ALDER, DOC, FILES, fact

from brain import Add
from brain.cli import main
from brain.store import files
from brain.store.git import Git
from brain.text import stemmer

ROOT = Path(__file__).parent.parent
NAMES = "Łucja, 李明 and Zoë 🔑"


@pytest.fixture
def like_macos(monkeypatch):
    """Record the files that get `F_FULLFSYNC`, and those that get only `fsync`."""
    disk = SimpleNamespace(full=[], plain=[], error=None)

    def fcntl(descriptor, request):
        if disk.error:
            raise OSError(disk.error, os.strerror(disk.error))
        disk.full.append(os.fstat(descriptor).st_ino)

    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr("fcntl.F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr("fcntl.fcntl", fcntl)
    monkeypatch.setattr(os, "fsync", disk.plain.append)
    yield disk
    files._atomic_exchange.cache_clear()


def test_on_macos_a_write_is_synced_past_the_drives_cache(workspace_with, like_macos):
    ws = workspace_with(FILES)
    ws.edit([Add(DOC, "Quirks", "Bins go out on Monday")], source="human")
    fact(ws, "The lift is slow")
    written = [ws.path / f"{DOC}.md", ws.path / "properties", *ws.path.glob("_journal/**/*.jsonl")]
    assert len(written) == 3 and {file.stat().st_ino for file in written} <= set(like_macos.full)
    assert like_macos.plain == []
    assert Git(ws.path).setting("core.fsyncMethod") == "fsync"


def test_on_macos_only_a_disk_that_lacks_the_full_sync_gets_a_plain_one(like_macos, tmp_path):
    like_macos.error = errno.ENOTSUP
    files.write_synced(tmp_path / "on-a-share", b"kept")
    assert len(like_macos.plain) == 1
    like_macos.error = errno.EIO
    with pytest.raises(OSError, match="Input/output"):
        files.write_synced(tmp_path / "on-a-failing-disk", b"lost")


@pytest.mark.parametrize("code_page", ["cp1252", "cp437", "ascii"])
def test_a_pipe_with_a_legacy_code_page_loses_no_letter(workspace_with, monkeypatch, code_page):
    ws = workspace_with({f"{DOC}.md": f"{ALDER}- Ask {NAMES}\n"})

    def piped(stream, *arguments):
        monkeypatch.setattr(sys, stream, io.TextIOWrapper(pipe := io.BytesIO(), code_page, write_through=True))
        with pytest.raises(SystemExit):
            main(["-w", str(ws.path), *arguments])
        return pipe.getvalue()

    assert NAMES in piped("stdout", "show", DOC).decode()
    assert NAMES in json.loads(piped("stdout", "digest", "whom to ask at Alder", "--json").decode("ascii"))["text"]
    assert "李明" in piped("stderr", "show", "李明").decode()


def on_windows(*arguments, input=b""):
    env = os.environ | {"PYTHONPATH": str(ROOT / "tests/helpers/like_windows"), "PYTHONIOENCODING": "cp1252"}
    run = subprocess.run([sys.executable, *arguments], input=input, env=env, capture_output=True)
    assert run.returncode == 0, run.stderr.decode()
    return run.stdout.decode()


@pytest.mark.slow
def test_on_windows_every_module_that_needs_no_extra_can_be_imported():
    script = """
import importlib, pkgutil, brain
for module in pkgutil.walk_packages(brain.__path__, "brain."):
    if not any(part in module.name for part in ("__main__", "langgraph", "openai", "encoder", "vectors")):
        try:
            importlib.import_module(module.name)
        except ModuleNotFoundError as error:
            assert error.name == "redis", error
print(brain.store.locks.sys.platform)
"""
    assert on_windows("-c", script).strip() == "win32"


@pytest.mark.slow
def test_on_windows_a_hook_answers_and_an_erasure_reaches_every_clone(clones_of):
    secret = "the spare key is under the heron"
    clones = clones_of({f"{DOC}.md": f"{ALDER}- Ask {NAMES}\n- {secret}\n"})
    first, second = clones.all
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "one", "prompt": "Whom do I ask at Alder Court?"}
    script = """
import sys, brain
with brain.Workspace.open(sys.argv[1]) as first, brain.Workspace.open(sys.argv[2]) as second:
    second.edit([brain.Add("workspace", "Notes", "Bins go out on Monday")], source="human")
    second.sync()
    first.erase(text=sys.argv[3])
    assert [ws.sync().status for ws in (first, second)] == ["synced"] * 2
"""
    on_windows("-c", script, first.path, second.path, secret)
    assert [places_holding(where, secret) for where in (first, second, clones.remote)] == [[], [], []]
    assert not (first.path / ".brain/sync").exists()
    assert NAMES in on_windows("-m", "brain", "-w", first.path, "digest", "whom to ask at Alder")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BRAIN_HOOK_SECONDS", "60")
        answer = on_windows("-m", "brain.integrations.claude_code", first.path, input=json.dumps(event).encode())
    assert NAMES in json.loads(answer)["hookSpecificOutput"]["additionalContext"]


@pytest.mark.slow
def test_the_stemmer_in_plain_python_gives_the_same_stems():
    pytest.importorskip("Stemmer")
    text = (ROOT / "README.md").read_text("utf-8") + " tuberías goteando Heizungen kaputten canalisations протекают"
    words = sorted(set(re.findall(r"\w+", text.lower())))
    languages = ("english", "spanish", "german", "french", "russian")
    script = """
import json, sys
sys.modules["Stemmer"] = None
from brain.text.stemmer import LANGUAGES, STEMMER_VERSION, stem
words, languages = json.load(sys.stdin)
print(json.dumps([sorted(LANGUAGES), STEMMER_VERSION, [stem(w, name) for name in languages for w in words]]))
"""
    run = subprocess.run(
        [sys.executable, "-c", script], input=json.dumps([words, languages]), text=True, stdout=subprocess.PIPE
    )
    known, version, stems = json.loads(run.stdout)
    assert stems == [stemmer.stem(word, language) for language in languages for word in words]
    assert known == sorted(stemmer.LANGUAGES) and re.search(r"Snowball \d", version)
