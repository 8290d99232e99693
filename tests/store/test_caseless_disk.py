"""A disk that ignores case and Unicode form, emulated: by git's setting alone, and by a library that is preloaded."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import DOC, FILES, git, texts

from brain import Add, BrainError, Create

HERON = "# Heron\n\n## Notes\n- The lift is slow.\n"
on_a_caseless_disk = pytest.mark.skipif("CASELESS" not in os.environ, reason="another test runs this one")


def documents(ws):
    return [path for path in git(ws, "ls-tree", "-rz", "--name-only", "HEAD").split("\0") if "eron" in path]


def note(ws, doc, text="Bins go out on Monday"):
    return ws.edit([Add(doc, "Notes", text)], source="agent")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("cc"), reason="needs Linux and a C compiler")
def test_the_emulated_disk(tmp_path):
    library = tmp_path / "caseless.so"
    source = Path(__file__).parents[1] / "helpers/caseless.c"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source], check=True)
    command = [sys.executable, "-m", "pytest", "-q", "-n0", "--tb=short", f"{__file__}::TestCaseless", "-m", ""]
    env = os.environ | {"LD_PRELOAD": str(library), "CASELESS": "1"}
    run = subprocess.run([*command, f"--basetemp={tmp_path}/inner"], env=env, capture_output=True, text=True)
    assert run.returncode == 0 and "skipped" not in run.stdout, run.stdout + run.stderr


def test_a_rename_of_case_alone_is_committed_though_git_ignores_case(workspace_with):
    ws = workspace_with({"Heron.md": HERON, ".gitignore": "Private/\n"})
    git(ws, "config", "core.ignorecase", "true")
    (ws.path / "Heron.md").rename(ws.path / "heron.md")
    (ws.path / "private").mkdir(), (ws.path / "private/heron.md").write_text(HERON)
    note(ws, "heron")
    assert documents(ws) == ["heron.md"] and "Monday" in git(ws, "show", "HEAD:heron.md")
    assert git(ws, "status", "--porcelain") == ""


@on_a_caseless_disk
class TestCaseless:
    @pytest.fixture
    def remote_gets(self, clones_of):
        """Commit to the remote as a clone on Linux could: git's index takes any names."""

        def start(files):
            clones = clones_of(files, number=1)
            git(clones.remote.parent, "clone", "-q", clones.remote, "linux")
            return clones.all[0], clones.remote.parent / "linux"

        def change(linux, removed, added):
            git(linux, "config", "core.ignorecase", "false")
            (linux / "new").write_text(HERON + "- Changed.\n" * (not removed))
            blob = git(linux, "hash-object", "-w", "new")
            git(linux, "update-index", "--force-remove", *removed)
            git(linux, "update-index", "--add", "--cacheinfo", f"100644,{blob},{added}")
            git(linux, "commit", "-m", "Rename"), git(linux, "push", "-q")

        def run(old, new, is_renamed):
            ws, linux = start({old: HERON})
            change(linux, [old] * is_renamed, new)
            return ws

        return run

    @pytest.mark.parametrize(("old", "new"), [("Heron.md", "heron.md"), ("Sites", "sites")])
    def test_a_rename_by_hand(self, workspace_with, old, new):
        below = "" if old.endswith(".md") else "/heron.md"
        ws = workspace_with({old + below: HERON})
        assert git(ws, "config", "core.ignorecase") == "true"
        (ws.path / old).rename(ws.path / new)
        note(ws, (new + below)[:-3])
        assert documents(ws) == [new + below] and git(ws, "status", "--porcelain") == ""
        assert len(ws.search("lift")) == 1

    def test_a_decomposed_name_is_one_document(self, workspace_with):
        ws = workspace_with({"cafe\u0301-heron.md": HERON})
        note(ws, "caf\u00e9-heron"), note(ws, "caf\u00e9-heron", "The roof is new")
        assert documents(ws) == ["caf\u00e9-heron.md"] and len(texts(ws, "caf\u00e9-heron")) == 3
        assert len(ws.search("lift")) == 1

    def test_a_new_document_cannot_respell_a_folder(self, workspace_with):
        ws = workspace_with(FILES)
        with pytest.raises(BrainError, match="properties"):
            ws.edit([Create("Properties/heron")], source="human")
        assert documents(ws) == [] and ws.read(DOC)

    @pytest.mark.parametrize(("old", "new"), [("heron.md", "Heron.md"), ("Sites/heron.md", "sites/heron.md")])
    def test_a_rename_from_the_remote(self, remote_gets, old, new):
        ws = remote_gets(old, new, is_renamed=True)
        assert ws.sync().pulled == 1
        assert len(ws.search("lift")) == 1
        note(ws, new[:-3])
        assert documents(ws) == [new] and new.split("/")[0] in os.listdir(ws.path)

    def test_two_names_for_one_file_are_refused_and_neither_is_lost(self, remote_gets):
        ws = remote_gets("Heron.md", "heron.md", is_renamed=False)
        with pytest.raises(BrainError, match="cannot hold both"):
            ws.sync()
        assert documents(ws) == ["Heron.md"]
        git(ws, "reset", "-q", "--hard", "origin/main")
        with pytest.raises(BrainError, match="cannot hold both"):
            note(ws, "workspace")
        assert documents(ws) == ["Heron.md", "heron.md"]
