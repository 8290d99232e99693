"""Each shortcut taken for speed gives what the long way gives."""

import base64
import hashlib
import os
import subprocess
import sys
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import brain
from brain import Busy, Workspace
from brain.index import index
from brain.markdown import blocks
from brain.store import git_locks
from brain.store.git import Git
from brain.store.locks import locked
from brain.text.normalize import short_hash

PIECES = st.sampled_from([*"ab é1#|-*_`~<>[]:.)=\\\t\xa0", "**", "[[", "```", "<!--", "---", " #", "12"])
LINES = st.builds(
    lambda *parts: "".join(parts),
    st.sampled_from(["- ", "- ", "- ", "# ", "## ", "###### "]),
    st.sampled_from(["a", "É", "[[", "**b", "12", "½"]),
    st.lists(PIECES, max_size=4).map("".join),
    st.sampled_from(["\n", "\r\n", " \n"]),
)


@pytest.mark.slow
@settings(max_examples=500, deadline=None)
@given(st.lists(LINES | st.sampled_from(["\n", "  \n"]), max_size=5))
def test_simple_bodies_read_as_the_markdown_parser_reads_them(lines):
    assert list(blocks.read_blocks(lines)) == list(blocks._parsed_blocks(lines, 0))


@pytest.mark.slow
@given(st.text())
def test_an_id_is_the_start_of_its_hash_in_base_32(text):
    raw = hashlib.blake2b(text.encode("utf-8", "replace"), digest_size=10).digest()
    assert short_hash(text) == base64.b32encode(raw)[:10].decode().lower()


def test_a_scan_sees_every_change_to_folders_that_it_has_listed(workspace_with, monkeypatch):
    monkeypatch.setattr(index, "SCAN_SECONDS", 0.0)
    ws = workspace_with({"a/b/one.md": "- quokka\n", "a/two.md": "- quokka\n"})

    def found():
        time.sleep(0.03)  # A listing is kept only once its folder has been still for a tick.
        return sorted(hit.doc for hit in ws.search("quokka"))

    assert found() == found() == ["a/b/one", "a/two"]
    before = (ws.path / "a/b").stat()
    (ws.path / "a/b/new.md").write_text("- quokka\n")
    os.utime(ws.path / "a/b", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert found() == found() == ["a/b/new", "a/b/one", "a/two"]
    (ws.path / "a/b/.gitignore").write_text("new.md\n")
    assert found() == found() == ["a/b/one", "a/two"]
    (ws.path / "a/b").rename(ws.path / "a/c")
    assert found() == found() == ["a/c/one", "a/two"]
    (ws.path / "a/two.md").unlink()
    assert found() == found() == ["a/c/one"]
    (ws.path / "a/c/.git").mkdir()
    assert found() == []


def test_an_id_counts_once_whoever_appended_it_and_whether_or_not_it_is_indexed(workspace_with):
    ws = workspace_with({})

    def added(workspace, id):
        return workspace.observe_many([{"text": "Hello", "source": "human", "id": id}]).added

    with Workspace.open(ws.path) as other:
        assert [added(ws, "a"), added(ws, "a"), added(ws, "b"), added(other, "b")] == [1, 0, 1, 0]
        assert [added(other, "c"), added(ws, "c"), added(ws, "a")] == [1, 0, 0]
    assert added(ws, ws.observe("Hello", "human").id) == 0


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_neither_keeps_nor_frees_its_parents_lock(tmp_path):
    (started, tell), (ended, end) = os.pipe(), os.pipe()
    with locked(tmp_path / "lock"):
        if not (child := os.fork()):
            os.write(tell, b".")
            os.read(ended, 1)
            os._exit(0)
        os.read(started, 1)
        with pytest.raises(Busy), locked(tmp_path / "lock", wait=False):
            pass
    try:
        with locked(tmp_path / "lock", wait=False):
            pass
    finally:
        os.write(end, b".")
        os.waitpid(child, 0)


def test_every_public_name_can_be_imported():
    assert all(getattr(brain, name).__name__ == name for name in brain.__all__)


@pytest.mark.slow
def test_the_digest_command_loads_no_layer_that_it_does_not_need(workspace_with):
    ws = workspace_with({"a.md": "- quokka\n"})
    ws.digest("quokka")
    program = "import atexit, sys, brain.cli; atexit.register(lambda: print(*sys.modules)); brain.cli.main()"
    command = [sys.executable, "-c", program, "-w", ws.path, "digest", "quokka"]
    loaded = set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())
    heavy = {
        "brain.agent",
        "brain.history",
        "brain.consolidation",
        "brain.editing.edit",
        "brain.importers",
        "anthropic",
    }
    assert "quokka" in loaded
    assert not loaded & heavy


def test_tidying_gits_index_keeps_what_is_staged_and_hides_no_edit(workspace_with):
    ws = workspace_with({"a.md": "- one\n", "b.md": "- two\n", "c.md": "- three\n", "d.md": "- four\n"})
    git = Git(ws.path)
    (ws.path / "staged.txt").write_text("mine")
    git.run("add", "staged.txt")
    (ws.path / "a.md").write_text("- One\n")
    (ws.path / "b.md").unlink()
    os.utime(ws.path / "c.md", (1, 1))
    before = git.text("status", "--porcelain")
    git_locks.update_index(git, ["d.md"], tidy=True)
    assert git.text("status", "--porcelain") == before
    assert git.paths("diff-files", "--name-only", "-z") == ["a.md", "b.md"]
