"""Import invented jobs, then time lookups at each level of back-off against scoring the rows anew each time."""

import argparse
import csv
import random
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from brain import Workspace
from brain.index.view import View
from brain.rules.job_history import suggest

TODAY = date(2026, 6, 1)
TEXTS = ("Sink is leaking", "No hay luz en la cocina", "A/C not cooling", "Fridge is warm", "Mice in the attic")


def write_export(file: Path, jobs: int, places: int, vendors: int) -> None:
    """Of each owner's ten properties, the first has no plumbing jobs; nor have any of the first owner's."""
    chance = random.Random(1)
    with file.open("w", newline="", encoding="utf-8") as stream:
        writer = csv.writer(stream)
        writer.writerow(("Work Order Number", "Created At", "Property", "Owner", "Job Description", "Vendor"))
        for number in range(jobs):
            place = number % places
            text = chance.choice(TEXTS[1:] if place % 10 == 0 or place < 10 else TEXTS)
            day = f"{TODAY - timedelta(chance.randrange(1500)):%m/%d/%Y}"
            cells = (f"House {place}", f"Owner {place // 10}", f"{text} {number}", f"Firm {chance.randrange(vendors)}")
            writer.writerow((number, day, *cells))


def milliseconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1000


def rescore(snapshot: View) -> str:
    """The baseline for the widest lookup: weigh each of the topic's jobs."""
    weights: defaultdict[str, float] = defaultdict(float)
    for vendor, day in snapshot.index.db.run("SELECT vendor, day FROM jobs WHERE live AND topic = 'plumbing'"):
        weights[vendor] += 0.5 ** ((TODAY.toordinal() - day) / 90)
    return max(weights, key=weights.__getitem__)


def lookups(snapshot: View, places: int) -> None:
    levels = {
        "property": ("plumbing", [n for n in range(11, places) if n % 10][:200]),
        "owner": ("plumbing", list(range(10, places, 10))[:200]),
        "workspace": ("plumbing", list(range(10)) * 20),
        "parent topic, workspace": ("drains", list(range(10)) * 20),
    }
    for level, (topic, houses) in levels.items():
        chains = [snapshot.names.chain(snapshot.names.resolve(f"House {n}"))[0] for n in houses]
        times = [milliseconds(partial(suggest, snapshot, topic, chain, lambda _: True, TODAY)) for chain in chains]
        print(f"lookup, {level}: median {statistics.median(times):.2f} ms, the first {times[0]:.1f} ms")
        if level == "workspace":
            baseline = statistics.median(milliseconds(partial(rescore, snapshot)) for _ in range(9))
            print(f"  weighing each job anew: {baseline:.1f} ms, {baseline / statistics.median(times):.0f} times that")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("--jobs", 100_000), ("--places", 3000), ("--vendors", 300)):
        parser.add_argument(name, type=int, default=default)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Workspace.create(Path(folder, "memory"), "property") as ws:
        file = Path(folder, "orders.csv")
        write_export(file, options.jobs, options.places, options.vendors)
        for label in ("import", "the same file again"):
            started = time.perf_counter()
            result = ws.import_jobs(file)
            seconds = time.perf_counter() - started
            print(f"{label}: {seconds:.1f} s, {result.imported:,} jobs, {len(result.created):,} new documents")
        ws._read(lookups, options.places)
        times = [milliseconds(partial(ws.log_job, "plumbing", "House 1", "Firm 1")) for _ in range(20)]
        print(f"log_job: median {statistics.median(times):.0f} ms")


if __name__ == "__main__":
    main()
