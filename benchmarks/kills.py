"""Kill a busy writer at random moments, and count what is lost. See docs/durability.md."""

import argparse
import importlib
import itertools
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path
from typing import NoReturn

from brain import Add, Create, Workspace

DOCUMENTS = ("north", "south")
FAULTS = (
    "edits lost",
    "observations lost",
    "edits half applied",
    "lines doubled",
    "lines credited to a person",
    "writers that stopped by themselves",
    "git locks left",
    "git fsck errors",
)


def write_until_killed(root: Path, run: int, pipe: int) -> NoReturn:
    """Name each write on the pipe once its call has returned."""
    try:
        os.setsid()
        workspace = Workspace.open(root)
        for number in itertools.count():
            text = f"e{run}x{number}"
            if workspace.edit([Add(doc, "Notes", text) for doc in DOCUMENTS]).status == "applied":
                os.write(pipe, f"{text}\n".encode())
            text = f"o{run}x{number}"
            workspace.observe(text, source="human", kind="fact", about="facts")
            os.write(pipe, f"{text}\n".encode())
            if number % 2:
                workspace.consolidate()
    except BaseException:
        traceback.print_exc()
    os._exit(1)


def kill_one(root: Path, run: int, delay: float, with_git: bool) -> tuple[list[str], bool]:
    """What the writer acknowledged, and whether it was still at work when the signal came."""
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        write_until_killed(root, run, writing)
    os.close(writing)
    time.sleep(delay)
    if with_git and os.getpgid(child) == child:
        os.killpg(child, signal.SIGKILL)
    else:
        os.kill(child, signal.SIGKILL)
    status = os.waitpid(child, 0)[1]
    with os.fdopen(reading) as stream:
        return stream.read().split(), os.WIFSIGNALED(status)


def audit(root: Path, acknowledged: list[str]) -> dict[str, set[str]]:
    """Write once more, then compare the documents with what was acknowledged."""
    with Workspace.open(root) as workspace:
        workspace.consolidate()
        entries = [entry for doc in (*DOCUMENTS, "facts") for entry in workspace.read(doc).entries]
    places = Counter((entry.doc, entry.text) for entry in entries)
    north, south, facts = ({text for at, text in places if at == doc} for doc in (*DOCUMENTS, "facts"))
    locks = (lock.name for lock in (root / ".git").rglob("*.lock"))
    return {
        "edits lost": {text for text in acknowledged if text[0] == "e"} - (north & south),
        "observations lost": {text for text in acknowledged if text[0] == "o"} - facts,
        "edits half applied": north ^ south,
        "lines doubled": {text for (_, text), times in places.items() if times > 1},
        "lines credited to a person": {entry.text for entry in entries if entry.origin == "hand"},
        "git locks left": {name for name in locks if not name.startswith("brain-")},
    }


def measure(root: Path, kills: int, longest: float, chance: random.Random) -> tuple[dict[str, int], dict[str, int]]:
    with Workspace.create(root) as workspace:
        workspace.edit([Create(doc) for doc in (*DOCUMENTS, "facts")])
    acknowledged: list[str] = []
    faults: dict[str, set[str]] = {name: set() for name in FAULTS}
    interrupted = 0
    for run in range(kills):
        texts, killed = kill_one(root, run, chance.uniform(0, longest), with_git=run % 2 == 0)
        acknowledged += texts
        interrupted += (root / ".brain/write").exists()
        if not killed:
            faults["writers that stopped by themselves"].add(str(run))
        # Mostly the next writer is left to recover, so that recoveries are killed too.
        if run % 10 == 9 or run == kills - 1:
            for name, found in audit(root, acknowledged).items():
                faults[name] |= found
    fsck = subprocess.run(["git", "fsck", "--strict", "--no-dangling"], cwd=root, capture_output=True, text=True)
    if fsck.returncode:
        faults["git fsck errors"] = set((fsck.stdout + fsck.stderr).splitlines()) or {"failed"}
    counts = {
        "kills": kills,
        "kills that left a commit unfinished": interrupted,
        "edits acknowledged": sum(text[0] == "e" for text in acknowledged),
        "observations acknowledged": sum(text[0] == "o" for text in acknowledged),
    }
    return counts, {name: len(found) for name, found in faults.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--longest", type=float, default=0.4, help="the most seconds that a writer lives")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    # Loaded before the fork, so that kills land in writes and not in imports.
    importlib.import_module("markdown_it")
    with tempfile.TemporaryDirectory() as folder:
        counts, faults = measure(Path(folder) / "memory", options.kills, options.longest, random.Random(options.seed))
    for name, number in (counts | faults).items():
        print(f"{name:<38}{number:>6}")
    sys.exit(any(faults.values()))


if __name__ == "__main__":
    main()
