"""A host's turn goes on, whatever the state of its memory."""

import asyncio
import json
import subprocess
import sys
import threading

import pytest

from brain import Workspace
from brain.agent import Session

ALDER = "properties/alder"
PATIENT = 60


@pytest.fixture
def ws(workspace_with):
    return workspace_with({f"{ALDER}.md": "# Alder\n\n- The shutoff is behind the dryer.\n- Code: 4471 #sensitive\n"})


@pytest.fixture(params=["sync", "async"])
def load(request):
    if request.param == "sync":
        return Session.digest
    return lambda session, /, *given, **options: asyncio.run(session.adigest(*given, **options))


@pytest.fixture
def stall(monkeypatch):
    """Make a method of `Workspace` hang. Gives the events for "it was entered" and "let it go on"."""
    entered, release = threading.Event(), threading.Event()

    def stall(name):
        real = getattr(Workspace, name)

        def stalled(*given, **options):
            entered.set()
            release.wait(PATIENT)
            return real(*given, **options)

        monkeypatch.setattr(Workspace, name, stalled)
        return entered, release

    yield stall
    release.set()


def journal(ws):
    lines = (line for file in sorted(ws.path.glob("_journal/**/*.jsonl")) for line in file.read_text().splitlines())
    return [json.loads(line) for line in lines if line]


def test_a_load_is_a_digest_with_its_options(ws, load):
    with Session(ws.path, timeout=PATIENT) as session:
        digest = load(session, "shutoff", about=ALDER)
        assert not digest.degraded and "behind the dryer" in digest.text and "4471" not in digest.text
        assert "4471" in load(session, about=ALDER, sensitivities=["sensitive"]).text


def test_a_session_sees_no_more_than_its_view_and_its_user(ws, load):
    ws.observe("Eli keeps a zebra", source="human", user="eli")
    with Session(ws.view(), timeout=PATIENT) as narrow, Session(ws, user="dana", timeout=PATIENT) as danas:
        assert "4471" not in load(narrow, about=ALDER, sensitivities=["sensitive"]).text
        assert "zebra" not in load(danas, "zebra").text + load(danas, "zebra", user="eli").text


def test_a_slow_load_is_degraded(ws, load, stall):
    _, release = stall("digest")
    with Session(ws) as session:
        digest = load(session, "shutoff")
        release.set()
    assert (digest.text, digest.degraded, digest.warnings) == ("", True, ("memory did not answer within 500 ms",))


@pytest.mark.parametrize(
    ("state", "why"), [("off", "switched off"), ("missing", "not a workspace"), ("broken", "brain.toml")]
)
def test_memory_that_is_not_there_never_raises(ws, tmp_path, load, state, why):
    (ws.path / "brain.toml").write_text("format = [")
    with Session({"off": None, "missing": tmp_path / "nowhere", "broken": ws.path}[state], timeout=PATIENT) as session:
        digest = load(session, "shutoff")
        session.observe("Hello", "human")
        session.tool_called("ledger")
        session.opened(ALDER)
        session.asked_about("plumber")
    assert digest.degraded and why in digest.warnings[0]
    assert session.dropped == 4 and why in session.problem


def test_the_switches_degrade_a_load_and_drop_an_observation(ws, load):
    ws.configure("memory.ingest", "false")
    ws.configure("memory.inject", "false")
    with Session(ws, timeout=PATIENT) as session:
        session.observe("Hello", "human")
        assert load(session, "shutoff").degraded
    assert (session.dropped, journal(ws)) == (1, [])


def test_a_workspace_that_appears_later_is_used(tmp_path, load):
    with Session(tmp_path / "late", timeout=PATIENT) as session:
        assert load(session).degraded
        Workspace.create(tmp_path / "late").close()
        assert not load(session).degraded


def test_a_full_queue_drops_and_counts_and_the_rest_drains_on_close(ws, stall):
    entered, release = stall("observe_many")
    with Session(ws, user="dana", id="s1", capacity=3, timeout=PATIENT) as session:
        session.observe("Line 0", "human")
        entered.wait(PATIENT)
        for number in range(1, 6):
            session.observe(f"Line {number}", "human")
        assert (session.dropped, session.problem, journal(ws)) == (2, "the queue is full", [])
        assert not session.digest("shutoff").degraded
        release.set()
    assert [(o["text"], o["user"], o["session"]) for o in journal(ws)] == [
        (f"Line {n}", "dana", "s1") for n in range(4)
    ]


def test_closing_gives_up_on_a_stuck_disk_and_counts_what_is_left(ws, stall):
    entered, _ = stall("observe_many")
    session = Session(ws)
    for text in ("One", "Two", "Three"):
        session.observe(text, "human")
    entered.wait(PATIENT)
    session.close(timeout=0)
    assert session.dropped == 2


def test_a_bad_observation_costs_only_itself(ws):
    with Session(ws) as session:
        session.observe("One", "human", sensitivty="sensitive")
        session.observe("Two", "human")
    assert [o["text"] for o in journal(ws)] == ["Two"]
    assert session.dropped == 1 and "sensitivty" in session.problem


def test_a_closed_session_degrades_and_drops(ws, load):
    session = Session(ws)
    session.close()
    session.close()
    session.observe("Hello", "human")
    assert (load(session).warnings, session.dropped) == (("the session is closed",), 1)


def test_the_emitters_leave_out_housekeeping_and_the_query(ws):
    async def turn():
        async with Session(ws, user="dana", housekeeping=["todo"]) as session:
            session.tool_called("ledger", seconds=0.25)
            session.tool_called("ledger", ok=False)
            session.tool_called("todo")
            session.opened(ALDER)
            session.asked_about("Send a plumber and an electrician")
            session.asked_about("Good morning")
        return session.dropped

    assert asyncio.run(turn()) == 0
    assert [(o["key"], o["text"], o.get("tags")) for o in journal(ws)] == [
        ("tool used", "ledger", ["250ms"]),
        ("tool failed", "ledger", None),
        ("opened", ALDER, None),
        ("asked about", "plumbing", None),
        ("asked about", "electrical", None),
    ]


def test_an_unclosed_session_imports_no_sdk_and_lets_the_process_end(ws):
    code = (
        "import sys; from brain.agent import Session; Session(sys.argv[1]).digest(); print('anthropic' in sys.modules)"
    )
    run = subprocess.run([sys.executable, "-c", code, ws.path], capture_output=True, text=True, timeout=120)
    assert (run.returncode, run.stdout) == (0, "False\n")


def test_a_load_that_came_too_late_does_not_count_as_given(ws, load, stall):
    entered, release = stall("digest")
    with Session(ws, timeout=0.2) as session:
        assert load(session, "shutoff", session="one").degraded and entered.wait(PATIENT)
        release.set()
    with Session(ws, timeout=PATIENT) as session:
        assert ["dryer" in load(session, "shutoff", session="one").text for _ in range(2)] == [True, False]
