"""Time brain against bare SQLite, git and file appends, by turns in one run, on invented workspaces."""

import argparse
import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from statistics import median

from speed_data import WORDS, Shape, build, document_id, git, sentence

from brain import Add, Workspace

ROWS = ("index", "cold", "digest", "idle", "edit", "observe")
# Ranks in the vocabulary, from which a query takes one word each.
QUERIES = {
    "rare words": [(1000, 20_000)] * 4,
    "mixed words": [(10, 100), (100, 1000), (100, 1000), (1000, 20_000)],
    "common words": [(0, 2), (2, 5), (5, 10), (10, 20)],
}
PAUSE_SECONDS = 1.1
_BARE_SECONDS = 3.0
# A child starts with its parent's peak memory, so a small process stands between.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


@dataclass
class Row:
    """Seconds for each call of brain, and for each of its baseline."""

    name: str
    ours: list[float] = field(default_factory=list)
    bare: list[float] = field(default_factory=list)
    mebibytes: float = 0

    def __str__(self) -> str:
        ratio = f"{median(self.ours) / median(self.bare):.2f}" if self.bare else ""
        peak = f"{self.mebibytes:.0f}" if self.mebibytes else ""
        cells = (self.name, len(self.ours), *_milliseconds(self.ours), *_milliseconds(self.bare), ratio, peak)
        return "| " + " | ".join(map(str, cells)) + " |"


def _milliseconds(times: list[float]) -> tuple[str, str]:
    if not times:
        return "", ""
    middle, high = 1000 * median(times), 1000 * sorted(times)[int(0.95 * len(times))]
    digits = 2 if middle < 10 else 1 if middle < 100 else 0
    return f"{middle:,.{digits}f}", f"{high:,.{digits}f}"


def timed(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


class Bench:
    """Each public method yields the rows of one name in `ROWS`."""

    def __init__(self, root: Path, shape: Shape, rounds: int) -> None:
        self._root, self._home = root, root.parent
        self._shape = shape
        self._rounds = rounds
        self._chance = random.Random(2)

    def index(self) -> Iterator[Row]:
        row = Row("index from nothing, whole process")
        self._launch(Row(""), "--help")
        for _ in range(3 if self._shape.documents + self._shape.observations / 15 <= 10_000 else 1):
            row.bare.append(self._load_bare())
            shutil.rmtree(self._root / ".brain" / "cache", ignore_errors=True)
            self._launch(row, "digest", self._query("mixed words"))
        yield row

    def cold(self) -> Iterator[Row]:
        self._launch(Row(""), "digest", self._query("mixed words"))
        for row, cached in ((Row("cold `brain digest`"), True), (Row("cold, brain's bytecode not cached"), False)):
            if not cached:
                package = Path(sys.modules["brain"].__path__[0])
                shutil.rmtree(self._home / "bytecode" / package.relative_to(package.anchor))
            for _ in range(max(self._rounds // 20, 3)):
                self._launch(row, "digest", self._query("mixed words"), keep_bytecode=cached)
            yield row

    def digest(self) -> Iterator[Row]:
        for kind in QUERIES:
            yield self._digests(Row(f"digest, {kind}"), kind)

    def idle(self) -> Iterator[Row]:
        """The baseline is the same digest, asked straight after another."""
        row = Row("digest after a pause, beside a warm one")
        with Workspace.open(self._root) as workspace:
            for _ in range(max(self._rounds // 8, 3) + 1):
                workspace.digest(query := self._query("mixed words"))
                row.bare.append(timed(workspace.digest, query))
                time.sleep(PAUSE_SECONDS)
                row.ours.append(timed(workspace.digest, query))
        yield Row(row.name, row.ours[1:], row.bare[1:])

    def edit(self) -> Iterator[Row]:
        row, plain = Row("durable edit"), self._home / "plain"
        if not plain.exists():
            git(self._home, "clone", "--quiet", self._root.name, plain.name)
            time.sleep(PAUSE_SECONDS)  # Git reads again every file that is as new as its index.
            git(plain, "status")

        def by_git(doc: str, text: str) -> None:
            with (plain / f"{doc}.md").open("a", encoding="utf-8") as stream:
                stream.write(f"- {text}\n")
            git(plain, "add", f"{doc}.md")
            git(plain, "commit", "--quiet", "--message=Add a line")

        def by_brain(doc: str, text: str) -> None:
            if (change := workspace.edit([Add(doc, "Notes", text)])).status != "applied":
                raise SystemExit(f"an edit was not applied: {change.reasons}")

        chance = random.Random()  # A reused workspace holds the lines of earlier runs.
        with Workspace.open(self._root) as workspace:
            for _ in range(max(self._rounds // 5, 3) + 1):
                line = document_id(chance.randrange(self._shape.documents)), sentence(chance)
                row.bare.append(timed(by_git, *line))
                row.ours.append(timed(by_brain, *line))
        yield Row(row.name, row.ours[1:], row.bare[1:])

    def observe(self) -> Iterator[Row]:
        def append(text: str) -> None:
            with (self._home / "bare.jsonl").open("ab", buffering=0) as stream:
                stream.write(json.dumps({"text": text}).encode() + b"\n")
                os.fsync(stream.fileno())

        def observe(text: str, named: bool) -> None:
            workspace.observe(text, "human", speaker="Ada", id=os.urandom(8).hex() if named else None)

        with Workspace.open(self._root) as workspace:
            for row, named in ((Row("observe"), False), (Row("observe with an id"), True)):
                observe(sentence(self._chance), named)
                for _ in range(self._rounds):
                    text = sentence(self._chance)
                    row.bare.append(timed(append, text))
                    row.ours.append(timed(observe, text, named))
                yield row

    def _query(self, kind: str) -> str:
        return " ".join(WORDS[self._chance.randrange(*ranks)] for ranks in QUERIES[kind])

    def _digests(self, row: Row, kind: str) -> Row:
        def top_100(query: str) -> None:
            sql = "SELECT rowid, text FROM lines WHERE lines MATCH ? ORDER BY rank LIMIT 100"
            bare.execute(sql, (" OR ".join(query.split()),)).fetchall()

        if not (self._home / "bare.db").exists():
            self._load_bare()
        with Workspace.open(self._root) as workspace, closing(sqlite3.connect(self._home / "bare.db")) as bare:
            workspace.digest(self._query(kind))
            for _ in range(self._rounds):
                query = self._query(kind)
                row.ours.append(timed(workspace.digest, query))
                if len(row.bare) < 5 or sum(row.bare) < _BARE_SECONDS:
                    row.bare.append(timed(top_100, query))
                    # A slow baseline is itself a pause, and the scan after a pause has a row of its own.
                    if row.bare[-1] > 0.1:
                        workspace.digest(self._query(kind))
        return row

    def _load_bare(self) -> float:
        """The seconds it takes to put the same lines, already in memory, into one FTS5 table on disk."""
        texts = (file.read_text(encoding="utf-8") for file in self._root.glob("[!._]*/**/*.md"))
        lines = [line[2:] for text in texts for line in text.splitlines() if line.startswith("- ")]
        for segment in self._root.glob("_journal/**/*.jsonl"):
            lines += [json.loads(line)["text"] for line in segment.read_bytes().splitlines()]
        (self._home / "bare.db").unlink(missing_ok=True)
        start = time.perf_counter()
        with closing(sqlite3.connect(self._home / "bare.db")) as bare, bare:
            bare.execute("CREATE VIRTUAL TABLE lines USING fts5 (text, tokenize='porter unicode61')")
            bare.executemany("INSERT INTO lines VALUES (?)", zip(lines))
        return time.perf_counter() - start

    def _launch(self, row: Row, *arguments: str, keep_bytecode: bool = True) -> None:
        """Run the command in a new process, with cached bytecode as an installed package has it."""
        bytecode = {
            "PYTHONPYCACHEPREFIX": str(self._home / "bytecode"),
            "PYTHONDONTWRITEBYTECODE": "" if keep_bytecode else "1",
        }
        command = [sys.executable, "-c", _LAUNCHER, sys.executable, "-m", "brain", "-w", str(self._root), *arguments]
        done = subprocess.run(command, env=os.environ | bytecode, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(done.stderr)
        seconds, peak = map(float, done.stdout.split())
        row.ours.append(seconds)
        row.mebibytes = max(row.mebibytes, peak / (2**20 if sys.platform == "darwin" else 2**10))


def measure(folder: Path, shape: Shape, names: list[str], rounds: int) -> dict[str, float]:
    """Print a table, and return each row's median."""
    bench = Bench(build(folder, shape), shape, rounds)
    print(f"\n### {shape}\n\n| | calls | median ms | p95 | bare median | bare p95 | ratio | peak MiB |")
    print("|---" * 8 + "|")
    medians = {}
    for row in (row for name in ROWS if name in names for row in getattr(bench, name)()):
        print(row, flush=True)
        medians[row.name] = median(row.ours)
    return medians


def show_growth(series: list[list[Shape]], medians: dict[Shape, dict[str, float]]) -> None:
    steps = [step for shapes in series for step in pairwise(shapes)]
    names = [name for name in next(iter(medians.values()), ()) if name.startswith("digest")]
    if steps and names:
        print(f"\n### Growth of the median\n\n| from | to | {' | '.join(names)} |\n{'|---' * (len(names) + 2)}|")
        for small, large in steps:
            factors = (f"{medians[large][name] / medians[small][name]:.2f}" for name in names)
            print(f"| {small} | {large} | {' | '.join(factors)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, nargs="*", default=[1000, 10_000, 100_000])
    parser.add_argument("--observations", type=int, nargs="*", default=[100_000, 1_000_000], help="at 1,000 documents")
    parser.add_argument("--commits", type=int, nargs="*", default=[1000, 10_000], help="at 1,000 documents")
    parser.add_argument("--rows", nargs="*", choices=ROWS, default=ROWS, help="give none to build the workspaces only")
    parser.add_argument("--rounds", type=int, default=100, help="calls for each quick row; slow rows get fewer")
    parser.add_argument("--folder", type=Path, help="keep the workspaces here, and reuse those that are there")
    options = parser.parse_args()
    series = [
        [Shape(number) for number in options.documents],
        [Shape(1000, observations=number) for number in options.observations],
        [Shape(1000, commits=number) for number in options.commits],
    ]
    with tempfile.TemporaryDirectory() as temporary:
        folder = (options.folder or Path(temporary)).resolve()
        medians = {shape: measure(folder, shape, options.rows, options.rounds) for each in series for shape in each}
    show_growth(series, medians)


if __name__ == "__main__":
    main()
