"""File events spare the scan and `git status`, and a lost event never costs a person a line."""

import errno
import os
import shutil
import sys

import pytest
from steps import before_steps
from support import git

from brain import Add, Create, Workspace
from brain.index import index
from brain.index.documents import DocumentIndexer
from brain.store import watch

if sys.platform != "linux":
    pytest.skip("only Linux has these events", allow_module_level=True)

from brain.store import inotify

FILES = {"a.md": "## Notes\n- quokka\n", "deep/er/b.md": "## Notes\n- quokka\n", "deep/c.md": "- filler\n"}


@pytest.fixture
def scans(monkeypatch):
    """Treat every workspace as large, switch the timed scan off, and list the scans that are made."""
    made, scan = [], DocumentIndexer.scan
    monkeypatch.setattr(watch, "_NOT_BEFORE", 0)
    monkeypatch.setattr(index, "_ALWAYS_SCAN_FILES", 0)
    monkeypatch.setattr(index, "SCAN_SECONDS", 3600)
    monkeypatch.setattr(DocumentIndexer, "scan", lambda self: made.append(self) or scan(self))
    return made


@pytest.fixture
def ws(workspace_with, scans, tmp_path):
    if not inotify.is_local(tmp_path):
        pytest.skip("the tests' folder is not on a local disk")
    return warmed(workspace_with(FILES), scans)


def warmed(ws, scans):
    for word in ("one", "two"):
        ws.edit([Add("deep/c", "Notes", f"Warming {word}")])
        found(ws)
    scans.clear()
    return ws


def found(ws, word="wombat"):
    return sorted(hit.doc for hit in ws.search(word) if hit.doc)


def save(ws, path, text="## Notes\n- wombat\n"):
    (ws.path / path).parent.mkdir(parents=True, exist_ok=True)
    (ws.path / path).write_text(text)


def write(ws, text="Numbats dig here"):
    """Make an edit, and list the git commands that it ran."""
    with before_steps(lambda *_: None) as taken:
        assert ws.edit([Add("deep/c", "Notes", text)]).status == "applied"
    return [name for name in taken if "-" in name or name in ("status", "log", "config") if name != "write-tree"]


def drop_events():
    with inotify.QUEUE.lock:
        inotify.QUEUE._inotify.read(timeout=0)


def test_a_save_of_any_style_shows_at_once_without_a_scan(ws, scans, tmp_path):
    save(ws, "a.md")
    assert found(ws) == ["a"]
    (tmp_path / "outside").write_text("- wombat\n")
    os.replace(tmp_path / "outside", ws.path / "deep/er/b.md")
    assert found(ws) == ["a", "deep/er/b"]
    (ws.path / "a.md").rename(ws.path / "a.md~")
    save(ws, "a.md", "- numbat\n")
    assert found(ws, "numbat") == ["a"]
    with (ws.path / "a.md").open("a") as still_open:
        print("- bilby", file=still_open, flush=True)
        assert found(ws, "bilby") == ["a"]
    (ws.path / "deep/er/b.md").unlink()
    assert [listing.id for listing in ws.documents() if listing.id.startswith("deep")] == ["deep/c"]
    assert scans == []


def test_folders_and_ignore_rules_are_followed(ws):
    save(ws, "new/er/d.md")
    assert found(ws) == ["new/er/d"]
    (ws.path / "new").rename(ws.path / "old")
    assert found(ws) == ["old/er/d"]
    save(ws, "old/er/d.md", "- numbat\n")
    assert found(ws, "numbat") == ["old/er/d"]
    for rules in ("old/.gitignore", ".git/info/exclude"):
        save(ws, rules, "er/\n")
        assert ws.documents() and found(ws, "numbat") == found(ws, "numbat") == []
        save(ws, rules, "")
        assert found(ws, "numbat") == ["old/er/d"]
    save(ws, "old/er/e.md")
    assert found(ws) == ["old/er/e"]
    (ws.path / "old/.git").mkdir()
    assert found(ws) == []


def test_an_ignored_folder_is_not_watched(ws):
    save(ws, ".gitignore", "node_modules/\n")
    save(ws, "node_modules/x/readme.md")
    assert found(ws) == found(ws) == []
    write(ws)
    watched = {folder for listener in inotify.QUEUE._listeners for folder in listener.folders.values()}
    assert "deep/er/" in watched and not any("node_modules" in folder for folder in watched)


def test_a_replaced_root_is_watched_anew(ws, tmp_path):
    ws.path.rename(tmp_path / "aside")
    shutil.copytree(tmp_path / "aside", ws.path)
    assert found(ws) == []
    save(ws, "a.md")
    assert found(ws) == ["a"]


def test_an_overflow_ends_in_a_scan(ws):
    with open("/proc/sys/fs/inotify/max_queued_events") as limit:
        if (room := int(limit.read())) > 100_000:
            pytest.skip("the queue is too long to fill")
    for number in range(room):
        os.utime(ws.path / ("brain.toml", "deep/c.md")[number % 2])
    save(ws, "a.md")
    assert found(ws) == ["a"]


@pytest.mark.parametrize("obstacle", ["no watches", "network"])
def test_without_events_files_are_scanned_and_git_is_asked(workspace_with, scans, monkeypatch, tmp_path, obstacle):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "no watches left")

    if obstacle == "network":
        (tmp_path / "mounts").write_text(f"/dev/a / ext4 rw 0 0\nhost:/share {tmp_path} nfs4 rw 0 0\n")
        monkeypatch.setattr(inotify, "_MOUNTS", tmp_path / "mounts")
    else:
        monkeypatch.setattr(inotify.INotify, "add_watch", refuse)
    ws = warmed(workspace_with(FILES), scans)
    assert found(ws) == scans == []
    save(ws, "a.md")
    monkeypatch.setattr(index, "SCAN_SECONDS", 0.0)
    assert found(ws) == ["a"]
    write(ws)
    assert "status" in write(ws, "Bilbies too")


def test_workspaces_share_a_queue_and_give_their_watches_back(ws, scans):
    before = set(inotify.QUEUE._numbers)
    with Workspace.open(ws.path) as other:
        found(other)
        assert other._handle.index._watch.folders == {}
        found(other)
        save(ws, "a.md")
        assert found(other) == found(ws) == ["a"]
    save(ws, "deep/er/b.md")
    assert found(ws) == ["a", "deep/er/b"]
    ws.close()
    assert len(before - inotify.QUEUE._numbers) >= 3


def test_a_forked_child_takes_no_event_from_its_parent(ws):
    save(ws, "deep/c.md", "- filler\n")
    if not (child := os.fork()):
        try:
            found(ws)
            save(ws, "a.md")
            os._exit(found(ws) != ["a"])
        finally:
            os._exit(2)
    assert os.waitpid(child, 0)[1] == 0
    assert "a.md" in ws._handle.index._watch.take()


def test_an_older_reading_that_another_process_stores_late_is_mended(ws, monkeypatch):
    monkeypatch.setattr(index, "_SECOND_LOOK_SECONDS", 0)
    save(ws, "a.md")
    assert found(ws) == ["a"]
    with Workspace.open(ws.path) as other:
        late = other._handle.index
        late.use(lambda: late._documents.lay_over({"a": None}))
    assert found(ws) == ["a"]


def test_an_edit_starts_two_git_processes(ws):
    assert write(ws) == ["update-ref", "update-index"]
    said = ws.observe("Bilbies dig too", "human")
    ws.edit([Create("deep/new", "New")])
    assert write(ws, "Emus visit") == ["update-ref", "update-index"]
    ws.edit([Add("a", "Notes", "Bilbies dig too")], evidence=[said.id])
    assert git(ws, "status", "--porcelain") == ""


@pytest.mark.parametrize("change", ["save", "new", "delete", "soft reset", "forced add"])
def test_a_hand_edit_elsewhere_is_committed_by_the_next_write(ws, change):
    if change == "soft reset":
        git(ws, "reset", "--soft", "HEAD~")
        ws.edit([Add("a", "Notes", "Emus visit")])
    elif change == "forced add":
        save(ws, ".git/info/exclude", "kept.md\n")
        save(ws, "kept.md")
        write(ws, "Emus visit")
        assert git(ws, "ls-files", "kept.md") == ""
        git(ws, "add", "--force", "kept.md")
    elif change == "delete":
        (ws.path / "a.md").unlink()
    else:
        save(ws, "a.md" if change == "save" else "deep/new.md")
    write(ws)
    assert git(ws, "status", "--porcelain") == ""


@pytest.mark.parametrize("text", ["## Notes\n- quokka\n- wombat\n", "## Notes\n- wombat\n"])
def test_a_write_credits_no_line_to_a_machine_when_the_event_is_lost(ws, text):
    save(ws, "a.md", text)
    drop_events()
    ws.edit([Add("a", "Notes", "Numbats dig here")])
    assert {entry.text: entry.origin for entry in ws.read("a").entries}["wombat"] == "hand"
    assert "wombat" not in git(ws, "show", "--unified=0", "--format=").replace("@@ - wombat", "")
    assert git(ws, "status", "--porcelain") == ""


def test_a_line_that_a_person_removed_stays_out_when_the_event_is_lost(ws):
    before = (ws.path / "a.md").read_text()
    ws.edit([Add("a", "Notes", "Numbats dig here")])
    save(ws, "a.md", before)
    drop_events()
    assert ws.edit([Add("a", "Notes", "Numbats dig here")]).status != "applied"
    assert (ws.path / "a.md").read_text() == before


def test_a_lost_event_is_made_up_for(ws, monkeypatch):
    save(ws, "a.md")
    drop_events()
    assert found(ws) == []
    assert "wombat" in ws.digest(about="a").text
    monkeypatch.setattr(watch, "TRUST_SECONDS", 0)
    save(ws, ".gitignore", "")
    found(ws)
    save(ws, "deep/er/b.md")
    drop_events()
    assert found(ws) == ["a", "deep/er/b"]


def test_a_folder_that_held_only_ignored_files_hides_no_later_document(ws, scans):
    save(ws, "leases/.DS_Store", "x")
    save(ws, "other.md", "- filler\n")
    warmed(ws, scans)
    save(ws, "leases/oak.md")
    assert found(ws) == ["leases/oak"]
    write(ws)
    assert "leases/oak.md" in git(ws, "ls-files")


def test_a_file_that_was_added_by_force_is_followed_from_then_on(ws, scans):
    save(ws, ".gitignore", "drafts/\n")
    save(ws, "drafts/a.md", "- filler\n")
    warmed(ws, scans)
    git(ws, "add", "-f", "drafts/a.md")
    git(ws, "commit", "-qm", "Keep a draft")
    write(ws, "One more")
    found(ws)
    save(ws, "drafts/a.md")
    assert found(ws) == ["drafts/a"]
    write(ws)
    assert not git(ws, "status", "--porcelain", "drafts").strip()
