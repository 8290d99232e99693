import json
import shutil
import threading
from pathlib import Path

import pytest
from erase_support import SECRET, assert_gone, everything
from support import ALDER, DOC, FILES, commits, entry, fact, file_of, git, hand_append, hand_edit, texts

from brain import Add, BrainError, Create, NotFound, Remove, Rename, Replace, SetField, Workspace
from brain.store import erasure
from brain.text.normalize import text_print


def origins(ws, doc=DOC):
    return {entry.text: entry.origin for entry in ws.read(doc).entries}


def all_bytes(ws):
    paths = (path for path in ws.path.rglob("*") if path.is_file() and ".brain" not in path.parts)
    return {path: path.read_bytes() for path in paths}


@pytest.fixture
def ws(workspace_with):
    return workspace_with(FILES, "general")


@pytest.mark.slow
def test_a_text_that_was_written_and_edited_is_gone_from_every_object_and_file(ws):
    fact(ws, f"Safe: {SECRET}")
    fact(ws, "Bins go out on Monday")
    ws.consolidate()
    first = entry(ws, "Safe")
    ws.edit([Replace(first.id, f"The safe opens with {SECRET.upper()}")], "human", reason=f"was {SECRET}")
    second = entry(ws, "safe opens")
    ws.edit([Remove(entry(ws, "shutoff").id), Add(DOC, "Quirks", f"Ask for {SECRET}")])
    ws.observe(f"it is {SECRET}, I think", "untrusted")
    (ws.path / ".brain/receipts").mkdir()
    (ws.path / ".brain/receipts/1").write_text(SECRET)
    (ws.path / ".git/fast_import_crash_1").write_text(SECRET)
    git(ws, "remote", "add", "origin", "https://pat:token@example.invalid/memory.git")
    other = Workspace.open(ws.path)
    assert other.search("quokka") and other.as_of("HEAD~1").search("quokka")

    done = ws.erase(text=SECRET)

    assert_gone(ws, "quokka", first.id, second.id, text_print(first.text))
    assert (done.status, done.entries, done.earlier_entries, done.observations, done.proposals) == (
        "erased",
        1,
        1,
        2,
        1,
    )
    assert "origin (https://example.invalid/memory.git)" in done.unreached[0] and git(ws, "remote") == "origin"
    assert git(ws, "log", "-1", "--format=%H %s") == f"{done.commit} Erase by text"
    assert origins(ws)["Bins go out on Monday"] == "stated"
    assert other.search("quokka") == [] and ws.proposals() == [] and ws.consolidate().consumed == 0
    assert git(ws, "status", "--porcelain") == ""
    assert ws.erase(text=SECRET).status == "nothing"
    other.close()


def test_erasing_one_user_takes_all_of_theirs_and_nothing_of_another(ws):
    for user, number in (("anouk", 148), ("anouk2", 5)):
        said = {"source": "human", "kind": "fact", "user": user}
        ws.observe_many(
            {"text": f"Parcel {n} for {user} is in", "about": DOC if n % 2 else None, **said} for n in range(number)
        )
    ws.consolidate()

    done = ws.erase(user="anouk")

    # Before the next read, whose index has "anouk" as a part of the other user's name.
    assert b"anouk" not in everything(ws).replace(b"anouk2", b"")
    assert (done.entries, done.observations) == (148, 148)
    archived = ("archive/users/anouk/2026", f"archive/users/anouk/{DOC}/2026")  # The lines past the cap.
    assert done.documents == (*archived, "users/anouk", f"users/anouk/{DOC}")
    assert ws.search("parcel", k=500, user="anouk") == []
    assert [e.origin for doc in ("users/anouk2", f"users/anouk2/{DOC}") for e in ws.read(doc).entries] == ["stated"] * 5
    assert ws.consolidate().consumed == 0


def test_a_speakers_entries_go_unless_another_said_the_same(ws):
    mine = fact(ws, "Hides a key under the gnome", speaker="Ilse")
    fact(ws, "Sings at night", about="Ilse's flat", speaker="ilse")
    both = [fact(ws, "Lift is slow", speaker=speaker) for speaker in ("Ilse", "Omar")]
    ws.edit([Add(DOC, "Quirks", "Lift is slow")], evidence=both, author="Ilse")
    ws.consolidate()

    done = ws.erase(speaker="Ilse")

    assert (done.entries, done.observations, len(done.documents)) == (2, 3, 1)
    assert_gone(ws, "gnome", "sings at", "ilse", mine.id, both[0].id)
    assert origins(ws)["Lift is slow"] == "stated"


@pytest.mark.slow
def test_an_entry_goes_with_its_earlier_values_through_rewordings_and_renames(ws, clock):
    ws.edit([Add(DOC, "Quirks", "Note: bins on Monday")])
    for value in ("aardvark", "bobolink", "capybara"):
        clock.advance(days=1)
        fact(ws, f"Alarm word: {value}", key="Alarm word", section="Quirks")
        if value != "bobolink":
            ws.consolidate()
    hand_edit(ws, "Alarm word: capybara", "Alarm word is now: dormouse")
    git(ws, "commit", "-am", "Now it is dormouse")
    ws.edit([Rename(DOC, "properties/birch")], "human")
    ws.edit([Replace(entry(ws, "dormouse", "properties/birch").id, "Say echidna")], "human", reason="echidna, he says")

    done = ws.erase(entry=entry(ws, "echidna", "properties/birch").id)

    assert_gone(ws, "aardvark", "bobolink", "capybara", "dormouse", "echidna")
    assert (done.entries, done.earlier_entries, done.observations) == (1, 3, 3)
    assert origins(ws, "properties/birch")["Note: bins on Monday"] == "inferred"


def test_an_entry_takes_its_twin_but_not_another_with_its_label(workspace_with):
    ws = workspace_with({"a.md": "## A\n- Note: old\n- Note: plum\n- Note: plum\n\n## B\n- Note: plum\n"}, "general")
    hand_edit(ws, "- Note: old\n", "", "a")
    done = ws.erase(entry=ws.read("a").entries[0].id)
    assert [(e.section, e.text) for e in ws.read("a").entries] == [("B", "Note: plum")]
    assert "Note: old" in git(ws, "show", "HEAD:a.md")
    assert done.entries == 2 and done.unreached[0].startswith("a.md, where the same words stand")


@pytest.mark.slow
def test_a_document_goes_under_all_its_names_and_what_left_it_keeps_its_origin(ws):
    ws.edit(
        [Create("people/vesna", "Vesna"), Add("Vesna", "Notes", "Owes rent"), Add("Vesna", "Notes", "Lift is slow")]
    )
    hand_edit(ws, "- Lift is slow\n", "", "people/vesna")
    hand_append(ws, "- Lift is slow\n")
    fact(ws, "Keeps ferrets", about="Vesna", user="omar")
    ws.consolidate()
    ws.edit([Rename("Vesna", "people/kovac")], "human")
    ws.observe("Moving to Porto", "human", about="Vesna")
    (ws.path / "_jobs").mkdir()
    (ws.path / "_jobs/a.csv").write_text('at,note\npeople/kovac,"two\nlines"\nworkspace,tap\n')

    done = ws.erase(doc="people/kovac")

    assert_gone(ws, "kovac", "owes rent", "porto", "vesna", "ferrets")
    assert (ws.path / "_jobs/a.csv").read_text() == "at,note\nworkspace,tap\n" and done.jobs == 1
    assert origins(ws)["Lift is slow"] == "inferred"


def test_a_new_document_that_took_an_old_id_is_not_erased_with_the_old_one(workspace_with):
    ws = workspace_with({"a.md": "- plum jam\n"}, "general")
    git(ws, "mv", "a.md", "b.md")
    ws.edit([])
    file_of(ws, "a").write_text("- pear tart\n")
    ws.erase(doc="b")
    assert_gone(ws, "plum jam")
    assert texts(ws, "a") == ["pear tart"]


VARIED = {
    "wrapped": "- keep\n- ask ZOË\n  O'Neill first\n".encode(),
    "curly": "- keep\r\n- zoe\xa0o’neill\r\n".encode(),
    "utf16": "- keep\r\n- Zoë O'Neill\r\n".encode("utf-16"),
    "cp1252": "- keep\n- Zoë O’Neill\n".encode("cp1252"),
    "escaped": b'---\nowner: "Zo\\u00eb O\\u2019Neill"\n---\n- keep\n',
    "comment": "<!-- Zoë\nO'Neill -->\n\n- keep\n".encode(),
    "broken": "- keep\n\n```\nZoë O'Neill\n".encode(),
    "table": "- keep\n\n| who | n |\n|---|---|\n| Zoë O'Neill | 1 |\n".encode(),
}


def test_a_text_is_found_however_it_was_typed_and_saved(workspace_with):
    ws = workspace_with({f"{name}.md": data for name, data in VARIED.items()}, "general")
    (ws.path / "_journal").mkdir()
    line = {"id": "1", "text": "call Zoë\nO’Neill", "source": "human", "at": "2026-01-01"}
    (ws.path / "_journal/a.jsonl").write_text(json.dumps(line) + "\n" + json.dumps(line)[:50])

    assert len(ws.erase(text="Zoë O'Neill").files) == len(VARIED) + 1

    assert_gone(ws, "neill")
    assert [texts(ws, name) for name in VARIED] == [["keep"]] * len(VARIED)
    assert file_of(ws, "utf16").read_bytes() == "- keep\r\n".encode("utf-16")


def test_a_short_text_is_matched_as_a_whole_word_and_a_near_miss_is_named(ws):
    hand_append(ws, "- Invoice 44712\n")
    done = ws.erase(text="4471")
    assert texts(ws) == ["The water shutoff is behind the dryer.", "Invoice 44712"]
    assert done.unreached[0] == f"{DOC}.md, where the text is part of a longer word or number"


def test_entries_keep_their_origins_when_a_heading_and_a_file_name_lose_the_text(ws):
    doc = "people/jo-quokka"
    ws.edit([Create(doc, "Jo Quokka"), Add(doc, "About Jo Quokka", "Likes tea"), SetField(DOC, "contact", doc)])
    fact(ws, "Pays early", about=doc)
    ws.consolidate()
    hand_append(ws, "- By hand\n", doc)
    old = entry(ws, "tea", doc).id

    ws.erase(text="Jo Quokka")

    assert_gone(ws, "quokka", old)
    assert origins(ws, "people/erased") == {"Likes tea": "inferred", "Pays early": "stated", "By hand": "hand"}
    assert entry(ws, "tea", "people/erased").section == "About erased"


@pytest.mark.slow
def test_branches_tags_notes_stashes_and_authors_are_rewritten_and_kept(ws):
    first = git(ws, "rev-parse", "HEAD")
    git(ws, "switch", "-c", "side")
    hand_append(ws, f"- {SECRET}\n- On the side\n")
    git(ws, "commit", "-am", f"Add {SECRET}", "--author", f"{SECRET} <z@example.com>")
    git(ws, "tag", "-a", "zebra-quokka-7731", "-m", f"with {SECRET}")
    git(ws, "notes", "add", "-m", f"checked {SECRET}")
    git(ws, "switch", "main")
    ws.edit([Create("b", "B")])
    git(ws, "merge", "side", "-m", "Merge")
    for name in ("one", "two"):
        hand_append(ws, f"- Stashed {name}\n- Also {SECRET}\n")
        git(ws, "stash", "push", "-m", f"{name} {SECRET}")
    git(ws, "gc")

    ws.erase(text=SECRET)

    assert_gone(ws, "quokka")
    assert git(ws, "rev-list", "--max-parents=0", "HEAD") == first
    assert git(ws, "log", "-1", "--format=%an: %s: %N", "side") == "erased: Add erased: checked erased"
    assert git(ws, "rev-parse", "erased^{commit}") == git(ws, "rev-parse", "side") == git(ws, "rev-parse", "HEAD~1^2")
    assert git(ws, "stash", "list", "--format=%gs").splitlines() == ["On main: two erased", "On main: one erased"]
    git(ws, "stash", "pop", "stash@{1}")
    assert texts(ws)[-2:] == ["On the side", "Stashed one"]


def test_a_text_that_only_a_reflog_keeps_is_erased_too(ws):
    hand_append(ws, f"- {SECRET}\n")
    git(ws, "commit", "-am", "Oops")
    git(ws, "reset", "--hard", "HEAD~1")
    assert ws.erase(text=SECRET).status == "erased"
    assert_gone(ws, "quokka")


@pytest.mark.slow
def test_an_undo_still_points_at_its_commit_and_an_emptied_commit_stays(ws):
    ws.edit([Add(DOC, "Quirks", SECRET)])
    ws.undo(ws.edit([Add(DOC, "Quirks", "Dog in the yard")]).commit, reason=f"not {SECRET}")
    before = commits(ws)
    ws.erase(text=SECRET)
    assert commits(ws) == before + 1
    assert f"Brain-Target: {git(ws, 'rev-parse', 'HEAD~2')}" in git(ws, "log", "-1", "HEAD~1")


def test_uncommitted_staged_and_stray_work_stays_as_it_was(ws):
    hand_append(ws, f"- Staged\n- {SECRET}\n")
    git(ws, "add", ".")
    hand_append(ws, "- Not staged\n")
    (ws.path / "tmp.py").write_text(f"# {SECRET}\n")

    done = ws.erase(text=SECRET)

    assert git(ws, "show", f":{DOC}.md") == ALDER + "- Staged"
    assert file_of(ws).read_text() == ALDER + "- Staged\n- Not staged\n"
    assert git(ws, "status", "--porcelain").splitlines() == [f"MM {DOC}.md", "?? tmp.py"]
    assert done.unreached[0].startswith("tmp.py, which holds it")
    (ws.path / "tmp.py").unlink()
    assert_gone(ws, "quokka")


def meanwhile(monkeypatch, act):
    """Act after the plan is made and before anything is switched."""
    intend = erasure.intend
    monkeypatch.setattr(erasure, "intend", lambda *arguments: (act(), intend(*arguments)))


@pytest.mark.slow
def test_a_save_and_an_observation_made_during_the_erasure_are_kept(ws, monkeypatch):
    ws.edit([Add(DOC, "Quirks", SECRET)])
    ws.observe(SECRET, "human")
    observer = threading.Thread(target=ws.observe, args=("Roof is new", "human"))
    meanwhile(monkeypatch, lambda: (observer.start(), hand_append(ws, "- Gate sticks\n")))
    ws.erase(text=SECRET)
    observer.join()
    assert_gone(ws, "quokka")
    assert texts(ws)[-1] == "Gate sticks" and ws.search("roof")[0].text == "Roof is new"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda ws: hand_append(ws, f"- Again {SECRET}\n"), f"still in {DOC}.md"),
        (lambda ws: git(ws, "branch", "backup"), "still in git's"),
        (lambda ws: git(ws, "commit", "--allow-empty", "-m", "Mine"), "nothing was erased"),
    ],
)
def test_a_copy_made_during_the_erasure_is_an_error_and_the_next_one_takes_it(ws, monkeypatch, act, message):
    ws.edit([Add(DOC, "Quirks", SECRET)])
    with monkeypatch.context() as patch, pytest.raises(BrainError, match=message):
        meanwhile(patch, lambda: act(ws))
        ws.erase(text=SECRET)
    ws.erase(text=SECRET)
    assert_gone(ws, "quokka")


@pytest.mark.slow
def test_a_dry_run_changes_nothing_and_gives_the_same_counts(ws):
    fact(ws, SECRET)
    ws.consolidate()
    hand_append(ws, f"- Also {SECRET}\n")
    before = all_bytes(ws)
    preview = ws.erase(text=SECRET, dry_run=True)
    assert all_bytes(ws) == before
    assert preview.lines == (f"{DOC}: {SECRET}", f"{DOC}: Also {SECRET}")
    done = ws.erase(text=SECRET)
    assert vars(preview) | {"status": "erased", "lines": (), "changes": (), "commit": done.commit} == vars(done)


@pytest.mark.slow
def test_what_is_unsafe_or_unclear_is_refused_and_nothing_changes(ws):
    ws.edit([Add(DOC, "Quirks", "Dog in the yard")])
    before = all_bytes(ws)
    refused = [{}, {"text": " "}, {"text": "a b"}, {"text": "!!!!!"}, {"text": 4471}, {"user": ""}]
    refused += [{"text": "water", "doc": DOC}, {"text": "sensitive"}, {"text": "inferred"}, {"text": "2026-03"}]
    for given in refused:
        with pytest.raises(BrainError):
            ws.erase(**given)
    for given in ({"entry": "nosuchid"}, {"doc": "Alde"}):
        with pytest.raises(NotFound):
            ws.erase(**given)
    for limited in (ws.view(), ws.as_of("HEAD")):
        with pytest.raises(BrainError, match=r"view|read-only"):
            limited.erase(text="water")
    assert ws.erase(user="nobody").status == ws.erase(text="never written").status == "nothing"
    assert all_bytes(ws) == before


@pytest.mark.slow
def test_a_text_that_would_take_a_documents_protection_along_is_refused(workspace_with):
    ws = workspace_with({"a.md": "---\nuser: anouk\n---\n- Plum\n", "b.md": "## Codes #sensitive\n- 4471\n"}, "general")
    for text in ("user: anouk", "Codes #sensitive"):
        with pytest.raises(BrainError, match="more readers"):
            ws.erase(text=text)
    ws.erase(text="anouk")
    assert ws.search("plum") == []


@pytest.mark.slow
def test_erasing_needs_no_script_on_the_path(ws, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(shutil.which("git")).parent))
    assert ws.erase(text="water shutoff").entries == 1


@pytest.mark.slow
def test_the_command_previews_and_asks(ws, brain_cli):
    erase = ("-w", ws.path, "erase", "--text", "water shutoff")
    for answer in ("", "n\n"):
        refused = brain_cli(*erase, input=answer)
        assert refused.exit_code == 1 and "behind the dryer" in refused.stdout
    assert json.loads(brain_cli(*erase, "--dry-run", "--json").stdout)["status"] == "planned"
    assert json.loads(brain_cli(*erase, "--json", input="y\n").stdout)["entries"] == 1
    assert "Erased and verified: 1 entry" in brain_cli("-w", ws.path, "erase", "--doc", "Alder", "--yes").stdout
    assert brain_cli("-w", ws.path, "erase").exit_code == 2
