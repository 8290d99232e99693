"""What git, an editor's old buffer or a link would take away comes back, or is named."""

import pytest
from clones import places_holding
from support import ALDER, DOC, FILES, fact, file_of, git, hand_append, hand_edit, texts

from brain import Add, Workspace
from brain.fleet import streams


def found(ws, word):
    return [hit.text for hit in ws.search(word)]


@pytest.mark.parametrize(
    ("is_committed", "commands"),
    [
        (True, ["reset --hard HEAD~1"]),
        (True, ["switch -c trial HEAD~1"]),
        (True, ["rebase --onto HEAD~1 HEAD"]),
        (False, ["clean -fd"]),
        (False, ["clean -fdx"]),
        (False, ["stash -u"]),
        (False, ["add -A", "reset --hard"]),
    ],
)
def test_an_observation_that_git_drops_comes_back(workspace_with, is_committed, commands):
    ws = workspace_with(FILES)
    ws.observe("the kiln is hot", source="human")
    if is_committed:
        fact(ws, "Dog in the yard")
        ws.consolidate()
    for command in commands:
        git(ws, *command.split())
    assert found(ws, "kiln") == ["the kiln is hot"]
    assert "put back" in ws.edit([]).warnings[0]
    assert ws.edit([]).warnings == ()


def test_what_came_back_is_in_the_way_of_no_checkout_and_counts_once(workspace_with):
    ws = workspace_with(FILES)
    fact(ws, "Dog in the yard")
    ws.consolidate()
    git(ws, "switch", "-c", "trial", "HEAD~1")
    assert ws.stats().observations == 1
    git(ws, "switch", "main")
    assert (ws.stats().observations, ws.consolidate().applied) == (1, 0)


def test_lines_appended_after_a_git_add_survive_a_checkout(workspace_with):
    ws = workspace_with(FILES)
    ws.observe("the kiln is hot", source="human")
    git(ws, "add", "-A")
    ws.observe("the kiln is cooling", source="human")
    git(ws, "checkout", ".")
    ws.observe("the kiln is cold", source="human")
    assert len(found(ws, "kiln")) == 3


def test_a_line_that_a_person_takes_out_of_a_segment_stays_out(workspace_with):
    ws = workspace_with(FILES)
    ws.observe("the kiln is hot", source="human")
    ws.observe("the kiln is cooling", source="human")
    (segment,) = ws.path.glob("_journal/*/*")
    first = segment.read_text().splitlines(keepends=True)[0]
    segment.unlink(), segment.write_text(first)
    assert (ws.edit([]).warnings, found(ws, "kiln")) == ((), ["the kiln is hot"])


@pytest.mark.parametrize("steps_back", [0, 2])
def test_a_pruned_observation_stays_away(workspace_with, clock, steps_back):
    ws = workspace_with(FILES)
    ws.configure("memory.keep_messages_days", "1")
    ws.observe("the kiln is hot", source="human")
    fact(ws, "Dog in the yard")
    ws.consolidate()
    clock.advance(days=3)
    assert ws.prune().messages == 1
    git(ws, "reset", "--hard", f"HEAD~{steps_back}")
    ws.edit([])
    assert (found(ws, "kiln"), bool(found(ws, "dog"))) == ([], True)


@pytest.mark.slow
@pytest.mark.parametrize("is_dropped_first", [False, True])
def test_an_erasure_reaches_the_spares_and_keeps_the_others(workspace_with, is_dropped_first):
    ws = workspace_with(FILES)
    ws.observe("the word is quokkaberry", source="human", speaker="Ines")
    ws.observe("the kiln is hot", source="human")
    if is_dropped_first:
        git(ws, "clean", "-fd")
    assert ws.erase(speaker="Ines").status == "erased"
    git(ws, "clean", "-fdx")
    assert (found(ws, "kiln"), places_holding(ws, "quokkaberry")) == (["the kiln is hot"], [])


@pytest.mark.slow
def test_an_erasure_taken_by_plain_git_brings_nothing_back_and_says_so(clones_of):
    clones = clones_of()
    a, b = clones.all
    b.observe("the word is quokkaberry", source="human", speaker="Ines")
    b.sync(), a.sync()
    a.erase(speaker="Ines")
    a.sync()
    git(b, "fetch"), git(b, "reset", "--hard", "origin/main")
    assert found(b, "quokkaberry") == []
    assert "could not be put back" in b.doctor().problems[0]
    assert [file for file in b.path.glob(".git/lost-found/*/*") if b"quokka" in file.read_bytes()] == []


def test_a_workers_clone_keeps_no_spares(workspace_with):
    ws = workspace_with(FILES)
    (ws.path / streams.WORKED).touch()
    ws.observe("the kiln is hot", source="human")
    git(ws, "clean", "-fd")
    assert found(ws, "kiln") == []


@pytest.mark.slow
@pytest.mark.parametrize("way", ["sync", "merge", "pull", "unchanged"])
def test_a_buffer_saved_after_a_sync_names_the_lines_that_it_drops(clones_of, way):
    a, b = clones_of().all
    hand_append(a, "- Lift is slow\n- Safe: 9182 #sensitive\n")
    a.sync()
    if way == "merge":
        hand_edit(b, "dryer", "boiler")
    buffer = file_of(b).read_text() + ("" if way == "unchanged" else "- Gate sticks\n")
    git(b, "pull") if way == "pull" else b.sync()
    b.edit([Add(DOC, "Quirks", "Dog in the yard")])
    file_of(b).write_text(buffer)
    (warning,) = b.sync().warnings
    assert warning.endswith('"Lift is slow", "Dog in the yard", 1 other line')
    b.undo(warning.split("brain undo ")[1][:8])
    assert {"Lift is slow", "Dog in the yard"} <= set(texts(b))
    assert ("Gate sticks" in texts(b)) == (way != "unchanged")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new"),
    [("ref:", "sensitivity: sensitive\nref:"), ("ref:", "user: ann\nref:"), ("Quirks", "Quirks #sensitive")],
)
def test_a_buffer_that_drops_what_closed_its_text_says_so(clones_of, old, new):
    a, b = clones_of().all
    hand_edit(a, old, new)
    a.sync(), b.sync()
    file_of(b).write_text(ALDER + "- Gate sticks\n")
    (warning,) = b.sync().warnings
    assert warning.endswith("text that was closed is open") and b.lint()
    b.edit([Add(DOC, "Quirks", "Dog in the yard")])
    b.undo(warning.split("brain undo ")[1][:8])
    assert "Gate sticks" in b.read(DOC).text and "dryer" not in b.view().export()


@pytest.mark.slow
def test_a_new_value_for_a_field_that_came_draws_no_warning(clones_of):
    a, b = clones_of().all
    hand_edit(a, "ref:", "sensitivity: sensitive\nref:")
    a.sync(), b.sync()
    hand_edit(b, ": sensitive", ": private")
    assert b.edit([]).warnings == ()


@pytest.mark.slow
def test_a_save_that_has_seen_what_came_draws_no_warning(clones_of):
    a, b = clones_of().all
    hand_append(a, "- Lift is slow\n- Gate sticks\n")
    a.sync(), b.sync()
    file_of(b).write_text(ALDER + "- Gate sticks\n")
    assert b.edit([]).warnings == ()
    file_of(b).write_text(ALDER)
    assert b.edit([]).warnings == ()


def test_links_and_documents_hidden_by_this_clone_are_named(workspace_with, tmp_path):
    ws = workspace_with({**FILES, ".gitignore": "meant\n"})
    (tmp_path / "vault").mkdir(), (tmp_path / "vault/a.md").write_text("- Zebra\n")
    targets = {"note.md": "vault/a.md", "properties/shared": "vault", "gone.md": "nowhere", "meant": "vault"}
    for name, target in targets.items():
        (ws.path / name).symlink_to(tmp_path / target)
    (ws.path / ".git/info/exclude").write_text("diary.md\n")
    file_of(ws, "diary").write_text("- Mine\n")
    links = ["gone.md", "note.md", "properties/shared"]
    assert [problem.path for problem in ws.lint()] == ["diary.md", *links]
    assert ws.view().lint() == []
    git(tmp_path, "init", "-q", "--bare", "hub.git")
    assert [warning.partition(":")[0] for warning in ws.sync(str(tmp_path / "hub.git")).warnings] == links


def test_an_import_and_a_template_name_the_links_that_they_pass_over(workspace_with, tmp_path, caplog):
    ws, notes = workspace_with(template="general"), tmp_path / "notes"
    notes.mkdir(), (notes / "c.md").write_text("- Plain\n")
    (notes / "loop").symlink_to(notes), (notes / "same.md").symlink_to(notes / "c.md")
    assert [text.partition(";")[0] for text in ws.import_memory(notes).warnings] == [
        "loop was left out: it is a link",
        "same.md was left out: it is a link",
    ]
    (notes / "brain.toml").write_bytes((ws.path / "brain.toml").read_bytes())
    Workspace.create(tmp_path / "new", notes).close()
    assert "same.md was left out" in caplog.text
