"""The preview, the counts behind `health`, and repositories and disks that differ from the usual."""

import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
from erase_support import SECRET, assert_gone, everything
from support import DOC, FILES, fact, file_of, git, hand_append, hand_edit, texts

from brain import Add, BrainError, Conflict, Create, NotFound, Workspace
from brain.cli import erase as command
from brain.erase import survey
from brain.store import erasure, files
from brain.store.git import Git

pytestmark = pytest.mark.slow


@pytest.fixture
def ws(workspace_with):
    ws = workspace_with(FILES, "general")
    ws.edit([Add(DOC, "Quirks", f"Safe: {SECRET}")])
    return ws


def test_the_preview_shows_observations_names_and_all_else_that_changes(ws, brain_cli):
    ws.edit([Create("people/jo-quokka", "Jo Quokka"), Add("people/jo-quokka", "Quokka's habits", "Likes tea")])
    ws.edit([Add(DOC, "Quirks", "Lift is slow")], author="Jo Quokka", reason="as Quokka said")
    ws.observe_many({"text": f"Parcel {n} for Quokka", "source": "human", "speaker": "Omar"} for n in range(25))
    git(ws, "tag", "-a", "quokka-in", "-m", "Quokka moved in")
    (ws.path / "_jobs").mkdir()
    (ws.path / "_jobs/a.csv").write_text("at,note\nworkspace,Quokka's tap\n")
    expected = [f"observation by Omar: Parcel {n} for Quokka" for n in range(25)] + [
        "in people/jo-quokka.md: ## Quokka's habits",
        "file name: people/jo-quokka.md becomes people/jo-erased.md",
        "job: workspace,Quokka's tap",
        "author: Jo Quokka",
        "as Quokka said",
        "name of a branch or tag: quokka-in",
        "message of the tag quokka-in: Quokka moved in",
    ]

    preview = ws.erase(text="Quokka", dry_run=True)

    for shown in (
        "\n".join(preview.changes),
        brain_cli("-w", ws.path, "erase", "--text", "Quokka", "--dry-run").stdout,
    ):
        assert [line for line in expected if line not in shown] == []
    assert "people/jo-quokka.md" in preview.files
    assert "quokka" not in repr(ws.erase(text="Quokka", confirmed=preview)).lower()


def test_an_erasure_stops_if_more_has_appeared_since_its_preview(ws):
    ws.observe(SECRET, "human")
    for more in (
        lambda: ws.observe(SECRET, "human"),
        lambda: hand_append(ws, f"- Also {SECRET}\n"),
        lambda: hand_append(ws, f"\n## {SECRET}\n"),
        lambda: git(ws, "branch", "zebra-quokka-7731"),
    ):
        preview = ws.erase(text=SECRET, dry_run=True)
        more()
        head, text = git(ws, "rev-parse", "HEAD"), file_of(ws).read_bytes()
        with pytest.raises(Conflict, match="more to erase"):
            ws.erase(text=SECRET, confirmed=preview)
        assert (git(ws, "rev-parse", "HEAD"), file_of(ws).read_bytes()) == (head, text)
    with pytest.raises(BrainError, match="dry run"):
        ws.erase(text=SECRET, confirmed=True)

    preview = ws.erase(text=SECRET, dry_run=True)
    fact(ws, "Lift is slow", about="workspace"), ws.consolidate()
    ws.erase(text=SECRET, confirmed=preview)
    assert_gone(ws, "quokka")


def test_the_command_stops_if_more_appears_while_it_asks(ws, brain_cli, monkeypatch):
    monkeypatch.setattr(command, "read_yes", lambda: ws.observe(f"Still {SECRET}", "human"))
    run = brain_cli("-w", ws.path, "erase", "--text", SECRET)
    assert run.exit_code == 1 and "more to erase" in run.stderr and SECRET in file_of(ws).read_text()


def test_the_counts_behind_health_stay_and_name_nobody(ws, monkeypatch):
    fact(ws, "Likes tea", user="anouk"), ws.consolidate()
    for number in range(6):
        digest = ws.digest("safe at Alder", user="anouk", turn=f"ilse-call/{number // 2}")
        ws.feedback(digest.receipt, used=number < 4)
    before = ws.health().weeks
    assert (before[-1].answers, before[-1].recalls, before[-1].memories_per_user) == (3, 2, 1)

    ws.erase(text=SECRET), ws.erase(user="anouk")

    assert ws.health().weeks == before
    assert_gone(ws, "quokka", "anouk", "ilse-call", digest.receipt, *(i.id for i in digest.items if SECRET in i.text))
    with pytest.raises(NotFound):
        ws.receipt(digest.receipt)


def test_a_split_index_loses_the_name_and_keeps_what_was_staged(ws):
    git(ws, "config", "core.splitIndex", "true"), git(ws, "config", "core.untrackedCache", "true")
    ws.edit([Create("zebra-quokka-7731/notes", "Notes")])
    hand_append(ws, "- Staged\n"), git(ws, "add", "."), git(ws, "status")
    assert list(ws.path.glob(".git/sharedindex.*"))

    ws.erase(text=SECRET)

    assert_gone(ws, "quokka")
    assert git(ws, "diff", "--cached", "--name-only") == f"{DOC}.md"
    ws.edit([Add(DOC, "Quirks", "Dog in the yard")])
    erasure.drop_old_objects(Git(ws.path))  # As a sync does.
    assert git(ws, "status", "--porcelain") == ""


@pytest.mark.parametrize("new", ["properties/Alder.md", "Properties/alder.md"])
def test_a_rename_of_case_alone_hides_nothing(ws, new):
    """The disk that ignores case is emulated with `core.ignorecase`, under which git misses the rename."""
    git(ws, "config", "core.ignorecase", "true")
    os.renames(file_of(ws), ws.path / new)
    assert new not in git(ws, "status", "--porcelain", "-uall")
    ws.erase(text=SECRET)
    assert_gone(ws, "quokka")
    assert "dryer" in (ws.path / new).read_text()


def test_verification_finds_a_file_that_the_plan_missed(ws, monkeypatch):
    (ws.path / "missed.md").write_text(f"- {SECRET}\n")
    listed = survey.working_files
    monkeypatch.setattr(survey, "working_files", lambda *given: set(listed(*given)) - {"missed.md"})
    with pytest.raises(BrainError, match=r"still in missed\.md"):
        ws.erase(text=SECRET)


@pytest.mark.parametrize(
    ("option", "named"), [("--object-format=sha256", "SHA-256"), ("--ref-format=reftable", "reftable")]
)
def test_a_format_that_cannot_be_rewritten_is_refused_before_any_change(ws, option, named):
    ws.close()
    shutil.rmtree(ws.path / ".git"), shutil.rmtree(ws.path / ".brain")
    if subprocess.run(["git", "init", "-q", option], cwd=ws.path, capture_output=True).returncode:
        pytest.skip(f"this git does not know {option}")
    git(ws, "add", "."), git(ws, "commit", "-m", "Start")
    with Workspace.open(ws.path) as opened:
        before = everything(ws)
        for dry_run in (True, False):
            with pytest.raises(BrainError, match=f"cannot erase in a .*{named}"):
                opened.erase(text=SECRET, dry_run=dry_run)
        assert everything(ws) == before


@pytest.fixture
def like_windows(monkeypatch):
    """Emulate Windows, where a file that is open cannot be deleted."""
    if not Path("/proc/self/fd").is_dir():
        pytest.skip("needs /proc to see which files are open")
    unlink = os.unlink

    def refusing(path, *, dir_fd=None):
        for descriptor in Path("/proc/self/fd").iterdir():
            with suppress(FileNotFoundError):
                if os.path.samestat(descriptor.stat(), os.lstat(path, dir_fd=dir_fd)):
                    raise PermissionError(13, "The file is being used by another process", path)
        unlink(path, dir_fd=dir_fd)

    monkeypatch.setattr(os, "unlink", refusing)


def test_every_index_is_closed_before_it_is_deleted(ws, like_windows):
    with Workspace.open(ws.path) as other:
        past = ws.as_of("HEAD")
        assert ws.search("quokka") and other.search("quokka") and past.search("quokka")
        ws.erase(text=SECRET)
        assert_gone(ws, "quokka")
        assert other.search("quokka") == []


def test_the_read_that_finishes_an_erasure_closes_its_index_too(ws, like_windows):
    assert ws.search("quokka")
    (index,) = (ws.path / files.LOCAL).glob("cache/index-*.db")
    with index.open("rb"), pytest.raises(BrainError, match="cut short"):
        ws.erase(text=SECRET)
    assert SECRET not in str(texts(ws)) and not erasure.is_interrupted(Git(ws.path))
    assert_gone(ws, "quokka")


@pytest.mark.slow
def test_an_erasure_keeps_what_only_the_reflog_knew_unless_that_is_what_it_erases(workspace_with):
    ws = workspace_with(FILES)
    ws.edit([Add(DOC, "Quirks", "Park in lot C")])
    lines = ("Smokes a pipe", "Has the zebra virus")
    ws.edit([Add(DOC, "Quirks", line) for line in (*lines, "The lift is slow")])
    for line in lines:
        hand_edit(ws, f"- {line}\n", "")
    git(ws, "commit", "-qam", "No")
    git(ws, "reset", "--soft", "HEAD~2")
    git(ws, "commit", "-qm", "Tidy")
    ws.erase(text="the zebra virus")
    assert [ws.edit([Add(DOC, "Quirks", line)]).status for line in lines] == ["proposed", "applied"]
