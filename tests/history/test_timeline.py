"""The timeline's events and their headlines. Every name is invented."""

import subprocess

import pytest

from brain import Add, Create, Rename, Replace
from brain.history.timeline import Query, timeline
from brain.server.web.headlines import card
from brain.workspace import read_view

DOC = "properties/alder"


@pytest.fixture
def ws(workspace_with):
    return workspace_with(
        {f"{DOC}.md": "# Alder Court\n\n## Quirks\n- Side door: 4411\n", "vendors/r.md": "# Rooter\n"}
    )


def events(ws, skip=0, limit=25, **query):
    return read_view(ws, timeline, Query(**query), skip, limit, False)


def git(ws, *arguments):
    subprocess.run(["git", "-c", "user.name=Gil", "-c", "user.email=g@x.invalid", *arguments], cwd=ws.path, check=True)


def test_a_subject_is_a_persons_own_words_and_a_revert_marks_its_commit(ws):
    (ws.path / "vendors/r.md").unlink()
    git(ws, "commit", "-qam", "Erase the old vendor")
    (deleted, _), _ = events(ws)
    assert (card(deleted).words, card(deleted).reason) == ("Deleted", "Erase the old vendor")
    assert (deleted.can_undo, deleted.names) == (True, {"vendors/r": "Rooter"})
    git(ws, "revert", "--no-edit", "HEAD")
    (revert, deleted, _), _ = events(ws)
    assert (revert.action, deleted.undone[0], deleted.can_undo) == ("undo", "Gil", False)


def test_a_rejection_follows_its_renamed_document_and_is_masked_with_its_line(ws):
    ws.reject(ws.edit([Replace(ws.read(DOC).entries[0].id, "Side door: 5522")]).proposal, reason="It is not 5522")
    ws.edit([Rename(DOC, "properties/aspen")], "human")
    rejection = events(ws, doc="properties/aspen")[0][1]
    assert (card(rejection).docs, rejection.asked[0].is_masked) == (["properties/aspen"], False)
    ws.edit([Replace(ws.read("properties/aspen").entries[0].id, "Side door: 4411 #sensitive")], "human")
    rejection = events(ws)[0][2]
    assert (rejection.action, rejection.asked[0].is_masked, card(rejection).reason) == ("reject", True, "")


@pytest.mark.slow
def test_older_pages_go_on_where_the_last_ended_and_a_large_commit_is_counted(ws):
    ws.edit([Create(f"vendors/v{number}", f"Vendor {number}") for number in range(130)], "human", author="Omar")
    for number in range(8):
        ws.edit([Add(DOC, "Quirks", f"Key {number} is spare")], "human", author="Dana")
    pages = [events(ws, limit=3)]
    while skip := pages[-1][1]:
        pages.append(events(ws, skip, 3))
    assert [event.commit.id for found, _ in pages for event in found] == [revision.commit for revision in ws.log()]
    assert [card(event).words for event in events(ws, limit=1, author="omar")[0]] == ["Created 130 documents"]
