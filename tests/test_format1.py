"""A workspace stored in format 1 opens whole.

The files in `format1/` are never made again: `history.txt` is its repository as `git fast-export` gives it,
`untracked.json` its other files, and `expected.json` what it held. The names in it are invented.
"""

import json
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import pytest
from support import git

from brain import Add, Workspace
from brain.server import tokens

STORED = Path(__file__).with_name("format1")
THEN = datetime(2026, 3, 9, 9, tzinfo=UTC)


def picked(results, *fields):
    return [[str(getattr(result, field)) for field in fields] for result in results]


def held_by(ws):
    """Only what was stored: ranking and wording are free to improve."""
    owner_sees = {"user": "dana", "sensitivities": ("public", "private", "sensitive")}
    documents = [ws.read(listing.id) for listing in ws.documents()]
    entries = [entry for document in documents for entry in document.entries]
    exported = [json.loads(line) for line in ws.export(**owner_sees).splitlines()]
    stats = ws.stats()
    return {
        "documents": picked(documents, "id", "name", "type", "aliases", "parent", "ref", "user", "sensitivity"),
        "entries": picked(entries, "id", "section", "text", "origin", "sensitivity", "pinned", "valid_until"),
        "why": [[w.author, w.commit, [o.id for o in w.evidence]] for w in (ws.why(entry.id) for entry in entries)],
        "observations": sorted([row["id"], row["text"], row["source"]] for row in exported if "source" in row),
        "counts": [stats.observations, stats.pending],
        "log": picked(ws.log(), "commit", "author", "source", "subject", "reason"),
        "proposals": picked(ws.proposals(), "id", "question", "origin", "stale", "evidence"),
        "routes": [[r.choice.id, r.basis] for r in (ws.route(topic, at="2B") for topic in ("plumbing", "roofing"))],
        "checks": picked(ws.check(), "name", "passed"),
        "past": [entry.text for entry in ws.as_of("2026-03-02").read("Heron Flats").entries],
    }


@pytest.fixture
def expected():
    return json.loads((STORED / "expected.json").read_text("utf-8"))


@pytest.fixture
def ws(tmp_path):
    root = tmp_path / "tamarind"
    git(tmp_path, "init", "-q", "-b", "main", root)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=root, input=(STORED / "history.txt").read_bytes(), check=True)
    git(root, "reset", "-q", "--hard")
    for path, text in json.loads((STORED / "untracked.json").read_text("utf-8")).items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(text.encode())
    with Workspace.open(root, lambda: THEN) as workspace:
        yield workspace


def test_it_holds_all_that_it_held(ws, expected):
    assert held_by(ws) == expected["held"]
    assert (ws.doctor().problems, ws.lint()) == ((), [])


def test_its_receipts_tokens_and_trips_are_still_good(ws, expected):
    receipt = ws.receipt(expected["receipt"])
    assert (receipt.helpful, "Parking: Lot D" in [line.text for line in receipt.lines]) == (True, True)
    assert tokens.find(ws.path, expected["token"]).name == "dispatch"
    assert ws.digest("parking").degraded
    ws.lift("cross-user")
    assert "Lot D" in ws.digest("parking at Heron Flats").text


def test_work_goes_on_where_it_stopped(ws):
    assert [ws.approve(proposal.id).status for proposal in ws.proposals()] == ["applied"] * 2
    assert ws.consolidate().applied == 1
    assert "Bins go out on Monday" in ws.read("Heron Flats").text
    for kept_out in ("The lift is out of order", "Skip the fire drill"):
        assert ws.edit([Add("Heron Flats", "Quirks", kept_out)]).status == "proposed"
    ws.undo(next(revision.commit for revision in ws.log() if revision.reason == "Seen on a visit"))
    assert "Dog in the yard" not in ws.read("Heron Flats").text
