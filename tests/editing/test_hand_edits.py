import os
import queue
import threading

import pytest
from support import ALDER, DOC, FILES, commits, entry, fact, file_of, git, hand_append, hand_edit, texts

from brain import Add, BrainError, Create, Problem, Revision, Workspace
from brain.index import index
from brain.maintenance import saves

MANY = {f"notes/{n}.md": f"- filler {n}\n" for n in range(120)}


def test_an_edit_shows_with_no_command_run(workspace_with, monkeypatch):
    monkeypatch.setattr(index, "SCAN_SECONDS", 3600)
    ws = workspace_with(FILES | MANY)
    ws.digest("warm")
    hand_edit(ws, "dryer", "oven.")
    assert "oven" in ws.digest(about="Alder").text
    hand_edit(ws, "oven.", "stove")
    assert "stove" in ws.digest("shutoff").text
    (ws.path / "new.md").write_text("---\nname: Brand New\n---\n- quokka\n")
    assert "quokka" in ws.digest(about="Brand New").text
    hand_append(ws, "- axolotl\n", "notes/7")
    with Workspace.open(ws.path) as fresh:
        assert "axolotl" in fresh.digest("axolotl").text
    hand_append(ws, "- narwhal\n", "notes/8")
    monkeypatch.setattr(index, "SCAN_SECONDS", 0.0)
    assert "narwhal" in ws.digest("narwhal").text


def test_a_persons_prose_is_never_touched_however_full_the_document(workspace_with):
    ws = workspace_with({"a.md": "My notes\n========\nHand  prose,\n  kept as typed.\n\n## Notes\n"})
    ws.edit([Add("a", "Notes", "Generated bullet")])
    hand_append(ws, "unheaded words after it\n", "a")
    before = file_of(ws, "a").read_bytes()
    ws.observe_many(
        {"text": f"Fact number {n} of many", "source": "agent", "kind": "fact", "about": "a"} for n in range(300)
    )
    assert ws.consolidate().applied == 300
    assert ws.digest(about="a", budget=100).omitted
    assert file_of(ws, "a").read_bytes().startswith(before)


def test_reordering_or_breaking_a_file_removes_nothing(workspace_with):
    ws = workspace_with({"a.md": "---\nname: A\n---\n## One\n- first\n\n## Facts\n"})
    ws.edit([Add("a", "Facts", "Boiler is old")])
    good = "---\nname: A\n---\n## Facts\n- Boiler is old\n\n## One\n- first\n"
    for broken in (
        good.replace("name: A", "name: a: b").encode(),
        b"\x81\xc3\xa9",
        good.replace("## F", "```\n## F").encode(),
    ):
        file_of(ws, "a").write_bytes(broken)
        ws.edit([])
        assert ws.lint()
        file_of(ws, "a").write_text(good)
        ws.edit([])
        assert [(e.text, e.origin) for e in ws.read("a").entries] == [("Boiler is old", "inferred"), ("first", "hand")]
    assert ws.edit([Add("a", "Facts", "The old boiler is in the cellar")]).status == "applied"


def test_an_origin_survives_a_rename_before_and_after_it_is_committed(workspace_with):
    ws = workspace_with(FILES)
    ws.edit([Add(DOC, "Quirks", "Dog in the yard")])
    (ws.path / "properties").rename(ws.path / "sites")
    for _ in range(2):
        assert [e.origin for e in ws.read("Alder").entries] == ["hand", "hand", "inferred"]
        ws.edit([])


@pytest.mark.parametrize("wording", ["Use Acme", "use ACME.", "Always call Acme for repairs", "Acme is who we use"])
def test_what_a_person_removed_stays_out(workspace_with, clock, wording):
    ws = workspace_with(FILES)
    first = fact(ws, "Use Acme")
    ws.consolidate()
    clock.advance(days=3)
    hand_edit(ws, "- Use Acme\n", "")
    fact(ws, wording, at=first.at)
    assert (ws.consolidate().dropped, ws.proposals(), ws.digest("Acme").items) == (1, [], ())
    assert ws.edit([Add(DOC, "Quirks", wording)], evidence=[first]).status == "unchanged"
    clock.advance(days=1)
    fact(ws, wording)
    fact(ws, "Bins go out on Monday")
    (proposal,) = ws.consolidate().proposals
    assert texts(ws)[2:] == ["Bins go out on Monday"]
    ws.approve(proposal)
    assert wording in texts(ws)


def test_a_deleted_document_is_not_brought_back(workspace_with):
    ws = workspace_with(FILES)
    file_of(ws).unlink()
    fact(ws, "Has a pool")
    assert (len(ws.consolidate().proposals), file_of(ws).exists()) == (1, False)


def test_a_save_from_a_stale_buffer_is_reported_and_one_step_to_undo(workspace_with):
    ws = workspace_with(FILES)
    for text in ("Dog in the yard", "Lift is slow"):
        ws.edit([Add(DOC, "Quirks", text)])
    file_of(ws).write_text(ALDER + "- Gate sticks\n")
    (warning,) = ws.edit([]).warnings
    commit = ws.log()[0].commit
    assert f"brain undo {commit[:8]}" in warning
    assert commit[:8] in ws.lint()[0].message
    ws.undo(commit)
    origins = {e.text: e.origin for e in ws.read(DOC).entries[2:]}
    assert (origins, ws.lint()) == (
        {"Gate sticks": "hand", "Dog in the yard": "inferred", "Lift is slow": "inferred"},
        [],
    )


def test_a_view_hears_of_a_stale_save_without_its_path(workspace_with):
    ws = workspace_with(FILES)
    for text in ("Dog in the yard", "Lift is slow"):
        ws.edit([Add(DOC, "Quirks", text)])
    file_of(ws).write_text(ALDER + "- Gate sticks\n")
    (warning,) = ws.view().edit([]).warnings
    assert DOC not in warning


def test_moving_the_newest_line_to_another_document_is_not_a_stale_save(workspace_with):
    ws = workspace_with(FILES | {"yard.md": "- Gravel\n"})
    ws.edit([Add(DOC, "Quirks", "Dog in the yard")])
    hand_edit(ws, "- Dog in the yard\n", "")
    hand_edit(ws, "4471", "5582")
    hand_append(ws, "- Dog in the yard\n", "yard")
    assert (ws.edit([]).warnings, entry(ws, "Dog", "yard").origin) == ((), "inferred")


def test_correcting_the_newest_line_is_not_a_stale_save(workspace_with):
    ws = workspace_with(FILES)
    ws.edit([Add(DOC, "Quirks", "Dog in the yard")])
    hand_edit(ws, "Dog in", "Two dogs in")
    assert ws.edit([]).warnings == ()


def test_a_persons_own_git_commands_just_work(workspace_with, tmp_path):
    ws = workspace_with(FILES)
    ws.observe("the kiln is hot", source="human")
    fact(ws, "Dog in the yard")
    consolidated = ws.consolidate().commit
    ws.observe("the kiln is cooling", source="human")
    git(ws, "checkout", "-q", "-b", "trial", "HEAD~1")
    assert len(texts(ws)) == 2
    git(ws, "checkout", "-q", "main")
    git(ws, "reset", "-q", "--hard")
    assert entry(ws, "Dog").origin == "stated"
    git(tmp_path, "clone", "-q", str(ws.path), "other")
    (tmp_path / "other/b.md").write_text("- pulled in\n")
    git(tmp_path / "other", "add", ".")
    git(tmp_path / "other", "commit", "-qm", "from elsewhere")
    git(ws, "revert", "--no-edit", consolidated)
    git(ws, "pull", "-q", "--no-rebase", "--no-edit", str(tmp_path / "other"), "main")
    assert ws.edit([Add(DOC, "Quirks", "Dog in the yard")]).status == "proposed"
    assert (texts(ws, "b"), len(ws.search("kiln")), ws.consolidate().applied) == (["pulled in"], 2, 0)


CLEAN = """---
name: Café
---
# Café

## Quirks
- Don't use the "side" door
  - ring first
- Ask [[Ray]] (until 2027-01-31) #pinned
"""
HABITS = {
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without a bom": CLEAN.encode("utf-16-be"),
    "windows-1252": CLEAN.replace("'", "’").encode("cp1252"),
    "curly quotes": CLEAN.replace("'", "’").replace('"side"', "“side”").encode(),
    "non-breaking spaces": CLEAN.replace(" ", "\xa0").encode(),
    "tabs": CLEAN.replace("  - ", "\t- ").replace("- ", "-\t").encode(),
    "word bullets": CLEAN.replace("\n- ", "\n•\t").replace("  - ", "\t◦ ").encode(),
    "stars": CLEAN.replace("- ", "* ").encode(),
    "no space after the dash": CLEAN.replace("\n- ", "\n-").encode(),
    "decomposed accents": CLEAN.replace("é", "e\u0301").encode(),
    "no final newline": CLEAN.rstrip().encode(),
}


@pytest.mark.parametrize("habit", HABITS)
def test_an_editors_habits_give_the_same_result_and_keep_their_form(workspace_with, habit):
    def seen(ws):
        return [(e.id, e.section, e.line, e.pinned, e.valid_until) for e in ws.read("cafe").entries], ws.search(
            "dont side door"
        )[0].id

    ws = workspace_with({"a.md": CLEAN, "ray.md": ""})
    expected = seen(ws)
    file_of(ws, "a").write_bytes(HABITS[habit])
    assert (seen(ws), ws.lint()) == (expected, [])
    ws.edit([Add("a", "Quirks", "Señor Díaz has a key")])
    assert file_of(ws, "a").read_bytes().startswith(HABITS[habit])
    assert texts(ws, "a")[2:] == ["Señor Díaz has a key"]


def test_text_that_a_files_encoding_lacks_is_refused_and_the_file_untouched(workspace_with):
    ws = workspace_with({"a.md": HABITS["windows-1252"]})
    with pytest.raises(BrainError, match=r"a\.md.*cp1252"):
        ws.edit([Add("a", "Quirks", "新")])
    assert file_of(ws, "a").read_bytes() == HABITS["windows-1252"]


def test_different_names_never_share_a_file(workspace_with):
    ws = workspace_with({"Oak.md": "", "Sites/x.md": ""})
    for about in ("新聞", "暫存", "a/b", "a-b", "C++", "C#"):
        fact(ws, f"about {about}", about=about)
    ws.consolidate()
    assert all(texts(ws, about) == [f"about {about}"] for about in ("新聞", "暫存", "a/b", "a-b", "C++", "C#"))
    for id in ("oak", "sites/y"):
        with pytest.raises(BrainError, match=r"taken|collide"):
            ws.edit([Create(id)])


@pytest.mark.parametrize(
    "id",
    ["../out", "/tmp/out", "a/../../out", "a\\b", "C:x", "con", "a./b", ".git/x", "_journal/x", "link/x", "x" * 300],
)
def test_no_id_leaves_the_workspace_or_breaks_on_another_system(workspace_with, tmp_path, id):
    ws = workspace_with()
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/secret.md").write_text("- quokka\n")
    (ws.path / "link").symlink_to(tmp_path / "outside")
    (ws.path / "alias.md").symlink_to(tmp_path / "outside/secret.md")
    for attempt in (lambda: ws.edit([Create(id)]), lambda: ws.read("link/secret"), lambda: ws.read("alias")):
        with pytest.raises(BrainError):
            attempt()
    assert (ws.search("quokka"), os.listdir(tmp_path / "outside"), commits(ws)) == ([], ["secret.md"], 1)


def test_a_windows_path_is_a_clear_error(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(BrainError, match="Windows path"):
        Workspace.create("C:\\Users\\Dr B\\m")
    assert os.listdir(tmp_path) == []


@pytest.fixture
def watched(workspace_with, monkeypatch):
    monkeypatch.setattr(saves, "QUIET_SECONDS", 0.3)
    monkeypatch.setattr(saves, "LOOK_SECONDS", 600)
    ws, news, stop = workspace_with(FILES), queue.Queue(), threading.Event()
    hand_append(ws, "- Before the watch\n")
    thread = threading.Thread(target=lambda: [news.put(item) for item in ws.watch(stop)])
    thread.start()
    assert news.get(timeout=30).changes[0].after == "Before the watch"
    yield ws, lambda: news.get(timeout=30)
    stop.set()
    thread.join()
    assert news.empty()


def test_the_watcher_commits_an_atomic_save_once_and_writes_nothing_back(watched):
    ws, next_news = watched
    before = commits(ws)
    (ws.path / "properties/.alder.tmp").write_text(file_of(ws).read_text() + "- Door code: 1234\n")
    (ws.path / "properties/.alder.tmp").replace(file_of(ws))
    saved = file_of(ws).stat()
    revision, problem = next_news(), next_news()
    assert (type(revision), revision.author, [c.after for c in revision.changes]) == (
        Revision,
        "noor",
        ["Door code: 1234"],
    )
    assert (type(problem), problem.line) == (Problem, 13)
    for _ in range(3):
        ws.consolidate()
    assert (commits(ws), file_of(ws).stat().st_ino, file_of(ws).stat().st_mtime_ns) == (
        before + 1,
        saved.st_ino,
        saved.st_mtime_ns,
    )


@pytest.mark.slow
def test_the_watcher_survives_bursts_moved_folders_and_lost_events(watched, monkeypatch, tmp_path):
    ws, next_news = watched
    (tmp_path / "burst").mkdir()
    for n in range(200):
        (tmp_path / f"burst/{n}.md").write_text(f"- line {n}\n")
    (tmp_path / "burst").rename(ws.path / "burst")
    assert len(next_news().changes) == 200
    (ws.path / "burst").rename(tmp_path / "gone")
    assert {change.action for change in next_news().changes} == {"remove"}
    monkeypatch.setattr(saves._Saves, "note", lambda *_: None)
    hand_append(ws, "- No event for this\n")
    monkeypatch.setattr(saves, "LOOK_SECONDS", 0.2)
    assert next_news().changes[0].after == "No event for this"
