"""Measure the rate of digests through `brain serve`, and its memory, by turns with another checkout. Linux only."""

import argparse
import http.client
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from speed import QUERIES
from speed_data import WORDS, Shape, build

READERS = (1, 8)


class Served:
    """A running server, and what it has answered to each number of readers."""

    def __init__(self, pid: int, address: str, secret: str) -> None:
        self._pid, self._address = pid, address
        self._headers = {"Authorization": f"Bearer {secret}", "Content-Type": "application/json"}
        self._chance = random.Random(2)
        self.totals: defaultdict[tuple[int, str], float] = defaultdict(float)

    def load(self, readers: int, seconds: float) -> None:
        started, cpu = time.monotonic(), self._cpu_seconds()
        with ThreadPoolExecutor(readers) as pool:
            self.totals[readers, "answers"] += sum(pool.map(self._read, [started + seconds] * readers))
        self.totals[readers, "seconds"] += time.monotonic() - started
        self.totals[readers, "cpu"] += self._cpu_seconds() - cpu
        self.totals[readers, "memory"] = max(self.totals[readers, "memory"], self.mebibytes())
        self.totals[readers, "processes"] = len(self._processes())

    def _read(self, deadline: float) -> int:
        answers = 0
        with closing(http.client.HTTPConnection(self._address, timeout=300)) as connection:
            while not answers or time.monotonic() < deadline:
                query = " ".join(WORDS[self._chance.randrange(*ranks)] for ranks in QUERIES["mixed words"])
                connection.request("POST", "/v1/digest", json.dumps({"query": query}).encode(), self._headers)
                if not (answer := json.load(connection.getresponse())).get("items"):
                    raise SystemExit(f"a digest failed: {answer}")
                answers += 1
        return answers

    def _processes(self) -> list[int]:
        found = [self._pid]
        for pid in found:
            found += [int(n) for file in Path(f"/proc/{pid}/task").glob("*/children") for n in file.read_text().split()]
        return found

    def _cpu_seconds(self) -> float:
        stats = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in self._processes())
        return sum(int(ticks) for stat in stats for ticks in stat[11:15]) / os.sysconf("SC_CLK_TCK")

    def mebibytes(self) -> float:
        """Add up the proportional set sizes, in which a shared page is divided among the processes that have it."""
        lines = (line for n in self._processes() for line in Path(f"/proc/{n}/smaps_rollup").read_text().splitlines())
        return sum(int(line.split()[1]) for line in lines if line.startswith("Pss:")) / 1024


@contextmanager
def serving(checkout: Path, root: Path) -> Iterator[Served]:
    """Index in a process of its own, and then start a server."""
    bytecode = {"PYTHONPYCACHEPREFIX": str(root.parent / "bytecode"), "PYTHONDONTWRITEBYTECODE": ""}
    environment = os.environ | bytecode | {"PYTHONPATH": str(checkout)}
    brain = [sys.executable, "-P", "-m", "brain", "-w", str(root)]
    subprocess.run([*brain, "search", WORDS[0]], env=environment, check=True, capture_output=True)
    made = subprocess.run([*brain, "token", "create"], env=environment, check=True, capture_output=True, text=True)
    command = [*brain, "serve", "--port", "0", "--rate", "1000000"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            yield Served(process.pid, process.stdout.readline().split("http://")[1].strip(), made.stdout.strip())
        finally:
            process.terminate()


def report(servers: dict[str, Served]) -> None:
    print(f"| server | readers | digests a second | ratio | CPU ms a digest | processes | MiB (PSS) |\n{'|---' * 7}|")
    for readers in READERS:
        rates = {name: s.totals[readers, "answers"] / s.totals[readers, "seconds"] for name, s in servers.items()}
        for name, served in servers.items():
            answers, cpu, count, memory = (served.totals[readers, n] for n in ("answers", "cpu", "processes", "memory"))
            ratio = f"{rates[name] / rates['other']:.2f}" if "other" in rates else ""
            cells = name, readers, f"{rates[name]:.0f}", ratio, f"{1000 * cpu / answers:.1f}", count, f"{memory:.0f}"
            print("| " + " | ".join(map(str, cells)) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path, help="a checkout of another release")
    parser.add_argument("--documents", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=4, help="of two seconds, for each server and number of readers")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the workspaces and indexes for the next run")
    arguments = parser.parse_args()
    checkouts = {"this": Path(__file__).parent.parent} | ({"other": arguments.against} if arguments.against else {})
    with ExitStack() as stack:
        folder = arguments.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        root = build(folder, Shape(arguments.documents))
        roots = {"this": root, "other": root.with_name("other")}
        # Each release deletes the index of any other.
        if arguments.against and not roots["other"].exists():
            shutil.copytree(root, roots["other"], ignore=shutil.ignore_patterns(".brain"))
        servers = {name: stack.enter_context(serving(path.resolve(), roots[name])) for name, path in checkouts.items()}
        for readers in READERS:
            for turn in range(arguments.rounds + 1):
                for served in servers.values():
                    served.load(readers, 2)
                    if not turn:  # The first round warms up.
                        served.totals.update({(readers, name): 0 for name in ("answers", "seconds", "cpu")})
        report(servers)


if __name__ == "__main__":
    main()
