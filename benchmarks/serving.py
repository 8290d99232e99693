"""Many clients read and write two workspaces through one server of its own, on loopback. See docs/http.md."""

import argparse
import http.client
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from brain import Create, Workspace
from brain.server import tokens

CLIENTS = 32
TENANTS = ("north", "south")
DOCUMENTS = tuple(f"notes/n{number}" for number in range(4))
MIX = ("edit", "digest", "observe", "search", "read", "digest", "log")
# Every write carries one: its tenant, its client, whether it is shared or the user's own, and its turn.
MARK = re.compile(r"(north|south)x(\d+)x(shared|own)x\d+")


class Client:
    """One user of one tenant."""

    def __init__(self, number: int, folder: Path) -> None:
        self.number = number
        self.tenant = TENANTS[number % 2]
        self.user = f"user{number}"
        self.secret = tokens.create(folder / self.tenant, datetime.now(UTC), user=self.user)[0]
        self.written: list[str] = []
        self.seconds: defaultdict[str, list[float]] = defaultdict(list)
        self.faults: Counter[str] = Counter()

    def work(self, address: str, requests: int, deadline: float) -> None:
        headers = {"Authorization": f"Bearer {self.secret}", "Content-Type": "application/json"}
        with closing(http.client.HTTPConnection(address, timeout=90)) as connection:
            for turn in range(requests):
                if time.monotonic() > deadline:
                    return
                kind = MIX[(self.number + turn) % len(MIX)]
                mark = f"{self.tenant}x{self.number}x{'shared' if kind == 'edit' else 'own'}x{turn}"
                path, body = self._request(kind, mark, DOCUMENTS[turn % len(DOCUMENTS)])
                started = time.perf_counter()
                connection.request("POST" if body else "GET", path, json.dumps(body) if body else None, headers)
                response = connection.getresponse()
                text = response.read().decode()
                self.seconds[kind].append(time.perf_counter() - started)
                self.faults["leaked"] += sum(not self._may_see(found) for found in MARK.finditer(text))
                if response.status != 200:
                    self.faults["failed"] += 1
                elif kind in ("edit", "observe"):
                    self.written.append(mark)

    def _request(self, kind: str, mark: str, doc: str) -> tuple[str, Any]:
        requests = {
            "edit": (
                "/v1/edits",
                {"operations": [{"op": "add", "doc": doc, "section": "Notes", "text": f"Box {mark}"}]},
            ),
            "observe": ("/v1/observations", {"observations": [{"text": f"Parcel {mark}"}]}),
            "digest": ("/v1/digest", {"query": "parcel box"}),
            "search": ("/v1/search", {"query": "parcel"}),
            "read": (f"/v1/documents/{doc}", None),
            "log": ("/v1/log?limit=5", None),
        }
        return requests[kind]

    def _may_see(self, mark: re.Match[str]) -> bool:
        return mark[1] == self.tenant and (mark[3] == "shared" or int(mark[2]) == self.number)


@contextmanager
def server(folder: Path) -> Iterator[str]:
    command = [sys.executable, "-m", "brain", "-w", str(folder), "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            address = process.stdout.readline().split("http://")[1].strip()
            with closing(http.client.HTTPConnection(address, timeout=90)) as connection:
                connection.request("GET", "/health")
                connection.getresponse().read()
            yield address
        finally:
            process.terminate()


def audit(root: Path, clients: list[Client]) -> Counter[str]:
    """Compare what was acknowledged with the files, and look for the other tenant there and in history."""
    files = "".join(file.read_text("utf-8") for pattern in ("notes/*", "_journal/*/*") for file in root.glob(pattern))
    history = subprocess.run(["git", "log", "-p", "--all"], cwd=root, capture_output=True, text=True, check=True).stdout
    stored, committed = (Counter(found[0] for found in MARK.finditer(text)) for text in (files, history))
    written = [mark for client in clients if client.tenant == root.name for mark in client.written]
    return Counter(
        lost=sum(mark not in stored or ("shared" in mark and mark not in committed) for mark in written),
        doubled=sum(count > 1 for count in stored.values()),
        leaked=sum(not mark.startswith(root.name) for mark in stored | committed),
    )


def report(clients: list[Client], elapsed: float) -> None:
    kinds = {kind: [s for client in clients for s in client.seconds[kind]] for kind in dict.fromkeys(MIX)}
    every = [seconds for times in kinds.values() for seconds in times]
    writes = sum(len(client.written) for client in clients)
    print(f"{len(every)} requests from {len(clients)} clients in {elapsed:.1f} s: {len(every) / elapsed:.1f} a second")
    print(f"{writes} writes acknowledged")
    for kind, times in {"all": every, **kinds}.items():
        if len(times) > 1:
            cuts = statistics.quantiles(times, n=20, method="inclusive")
            print(f"{kind:8} {len(times):6}  p50 {cuts[9] * 1000:6.0f} ms  p95 {cuts[18] * 1000:6.0f} ms")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--requests", type=int, default=2000, help="the most that one client makes")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for tenant in TENANTS:
            with Workspace.create(folder / tenant) as workspace:
                workspace.edit([Create(doc) for doc in DOCUMENTS], source="human")
        clients = [Client(number, folder) for number in range(CLIENTS)]
        with server(folder) as address, ThreadPoolExecutor(CLIENTS) as pool:
            started = time.monotonic()
            list(
                pool.map(lambda client: client.work(address, arguments.requests, started + arguments.seconds), clients)
            )
            report(clients, time.monotonic() - started)
        audits = [audit(folder / tenant, clients) for tenant in TENANTS]
    faults = sum((*audits, *(client.faults for client in clients)), Counter[str]())
    print(", ".join(f"{faults[fault]} {fault}" for fault in ("failed", "lost", "doubled", "leaked")))
    return int(faults.total() > 0)


if __name__ == "__main__":
    sys.exit(main())
