"""A large commit's changes come in pages. Every name is invented."""

import json

import pytest

from brain import Add, BrainError, Create, NotFound, Rename
from brain.history import log
from brain.store import outlines

DOCS = [f"notes/n{number}" for number in range(7)]


@pytest.fixture
def ws(workspace_with, monkeypatch):
    monkeypatch.setattr(log, "PAGE", 3)
    return workspace_with({f"{doc}.md": f"# Note {doc[-1]}\n\n## Notes\n- Old line {doc[-1]}\n" for doc in DOCS})


def add_everywhere(ws, source="human", closed=()):
    lines = [Add(doc, "Notes", f"Bins go to bay {doc[-1]}" + " #sensitive" * (doc in closed)) for doc in DOCS]
    return ws.edit(lines, source, reason="From the round").commit


def every_page(ws):
    pages = ws.log(limit=1)
    while pages[-1].next_start:
        pages += ws.log(commit=pages[0].commit, start=pages[-1].next_start)
    return pages


def test_the_pages_hold_every_change_once_with_its_origin(ws, monkeypatch):
    monkeypatch.setattr(outlines, "_SHORT", 0)
    commit = add_everywhere(ws, "agent")
    pages = every_page(ws)
    assert [(page.commit, page.next_start) for page in pages] == [(commit, 3), (commit, 6), (commit, None)]
    assert [(c.doc, c.origin) for page in pages for c in page.changes] == [(doc, "inferred") for doc in DOCS]
    assert [(r.next_start, r.changes[0].doc) for r in ws.log(DOCS[6], limit=1)] == [(None, DOCS[6])]


def test_a_view_is_led_past_pages_that_are_closed_and_is_given_no_reason(ws):
    add_everywhere(ws, closed=DOCS[:4])
    pages = every_page(ws.view())
    assert [change.doc for page in pages for change in page.changes] == DOCS[4:]
    assert {page.reason for page in pages} == {""}


def test_a_renamed_document_reads_as_moved_however_the_commit_is_cut(ws):
    ws.edit([Rename(DOCS[0], "zones/last"), *(Create(f"other/o{n}", f"Other {n}") for n in range(4))], "human")
    assert [c.action for page in every_page(ws) for c in page.changes if "Old line" in (c.after or c.before)] == [
        "move"
    ]


def test_a_start_needs_a_commit_of_this_history(ws):
    with pytest.raises(BrainError, match="one commit"):
        ws.log(start=3)
    with pytest.raises(BrainError, match="0 or more"):
        ws.log(commit="HEAD", start=-1)
    with pytest.raises(NotFound):
        ws.log(commit="--all")


def test_the_command_line_says_how_to_get_the_rest(ws, brain_cli):
    commit = add_everywhere(ws)[:8]
    assert f"brain log --commit {commit}`" in brain_cli("-w", ws.path, "log").stdout
    second = brain_cli("-w", ws.path, "log", "--commit", commit, "--start", "3").stdout
    assert ("bay 3" in second, "bay 2" in second, f"--commit {commit} --start 6" in second) == (True, False, True)
    assert json.loads(brain_cli("-w", ws.path, "log", "--json").stdout)[0]["next_start"] == 3
