"""How long consolidation takes with no model: a backlog of facts, then idle runs. See docs/consolidation.md."""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from statistics import median

from brain import Workspace

_PARTS = ("boiler", "gate", "meter", "shutoff", "panel", "skylight", "intercom", "pump", "hatch", "dryer", "vent")
_STATES = ("was serviced", "sticks", "needs a filter", "was replaced", "rattles", "is under warranty", "was painted")
_PLACES = ("basement", "attic", "yard", "garage", "lobby", "stairwell", "laundry", "roof")
_IDLE_RUNS = 21


def facts(number: int, documents: int) -> Iterator[dict[str, str]]:
    """All different, in few words, which is the hard case for finding twins. Every fifth has a key."""
    random = Random(0)
    for n in range(number):
        part, state, place = map(random.choice, (_PARTS, _STATES, _PLACES))
        fact = {"source": "human", "kind": "fact", "about": f"properties/p{n % documents}"}
        yield fact | {"text": f"The {part} {n} in the {place} {state}"} | ({} if n % 5 else {"key": f"Asset {n}"})


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def measure(root: Path, number: int, documents: int, exist: bool) -> str:
    (root / "properties").mkdir()
    for n in range(documents if exist else 0):
        (root / f"properties/p{n}.md").write_text(f"# Property {n}\n\n## Quirks\n- Built in {1900 + n % 120}\n")
    with Workspace.create(root, "property") as workspace:
        workspace.observe_many(facts(number, documents))
        backlog = seconds(workspace.consolidate)
        idle = [seconds(workspace.consolidate) for _ in range(_IDLE_RUNS)]
        lines = sum(listing.entries for listing in workspace.documents() if listing.id.startswith("properties/"))
        if pending := workspace.stats().pending:
            raise SystemExit(f"{pending:,} facts are still pending")
    return f"{backlog:>8.1f} s{1000 * idle[0]:>11.0f} ms{1000 * median(idle):>8.0f} ms{lines:>9,}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--facts", type=int, default=10_000)
    parser.add_argument("--documents", type=int, default=1000)
    arguments = parser.parse_args()
    print(f"{f'{arguments.facts:,} facts into':<28}{'backlog':>10}{'first idle':>14}{'idle':>11}{'lines':>9}")
    for documents, exist in ((1, True), (arguments.documents, True), (arguments.documents, False)):
        with tempfile.TemporaryDirectory() as folder:
            figures = measure(Path(folder), arguments.facts, documents, exist)
        print(
            f"{f'{documents:,} ' + ('existing' if exist else 'new') + ' document' + 's' * (documents > 1):<28}{figures}"
        )


if __name__ == "__main__":
    main()
