"""Score `mentions` on the texts in benchmarks/mentions/, or time it on a large workspace.

The three firms are invented. Their texts are model-written and model-labelled, by a model that had not seen the code.
A text is exact if the documents found are the labelled ones, and wrong if one of them is neither labelled nor the
building of a labelled unit.
"""

import argparse
import json
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import median
from typing import Any

from brain import Workspace

_DATA = Path(__file__).with_name("mentions")
_STREETS = [
    a + b + c
    for a in ("Bar", "Cal", "Dun", "Fen", "Har", "Kel", "Mor", "Pen", "Tal", "Wes")
    for b in "aeiou"
    for c in ("ton", "by", "wick", "ford")
]
_TIMED = (
    "no heat at 14 baraton apt 3, radiators cold",
    "leak on calewick st",
    "unit 3",
    "mrs dunaby called about 9 fenotn",
)


def lay_out(root: Path, documents: Iterable[dict[str, Any]]) -> Workspace:
    for document in documents:
        file = root / f"{document['id']}.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        fields = (f"{key}: {json.dumps(value)}\n" for key, value in document.items() if value and key != "id")
        file.write_text(f"---\n{''.join(fields)}---\n", "utf-8")
    return Workspace.create(root, "property")


def score(firm: Path, verbose: bool) -> Counter[str]:
    documents = json.loads(firm.read_text("utf-8"))
    buildings = {d["id"]: d["parent"] for d in documents if d["id"].startswith("units/")}
    verdicts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder, lay_out(Path(folder), documents) as workspace:
        for case in map(json.loads, firm.with_suffix(".jsonl").read_text("utf-8").splitlines()):
            mentions, wanted = workspace.mentions(case["text"]), set(case["docs"])
            found, implied = {m.doc for m in mentions if m.doc}, {buildings.get(doc) for doc in wanted} - wanted
            verdict = "exact" if found - implied == wanted else "wrong" if found - implied - wanted else "incomplete"
            verdicts[verdict] += 1
            if verbose and verdict != "exact":
                print(verdict, case["text"], sorted(wanted), [(m.text, m.doc or m.candidates[:3]) for m in mentions])
    return verdicts


def large_firm(size: int) -> Iterator[dict[str, Any]]:
    """Buildings of four units each, on 200 streets."""
    for number in range(size // 5):
        house, street = divmod(number, len(_STREETS))
        yield {"id": f"properties/{number}", "name": f"{house + 1} {_STREETS[street]} St"}
        yield from (
            {"id": f"units/{number}/{unit}", "name": f"Apt {unit}", "parent": f"properties/{number}"}
            for unit in range(1, 5)
        )


def time_it(size: int) -> None:
    with tempfile.TemporaryDirectory() as folder, lay_out(Path(folder), large_firm(size)) as workspace:
        for text in _TIMED:
            times = []
            for _ in range(21):
                started = time.perf_counter()
                workspace.mentions(text)
                times.append(time.perf_counter() - started)
            print(f"{median(times) * 1000:6.1f} ms  {text}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("firms", nargs="*", type=Path, default=sorted(_DATA.glob("*.json")))
    parser.add_argument("--misses", action="store_true", help="print each text that is not exact")
    parser.add_argument("--time", type=int, metavar="DOCUMENTS", help="time it among this many documents instead")
    arguments = parser.parse_args()
    if arguments.time:
        return time_it(arguments.time)
    for firm in arguments.firms:
        verdicts = score(firm, arguments.misses)
        print(firm.stem, *(f"{verdicts[name]} {name}" for name in ("exact", "incomplete", "wrong")), sep="  ")
    return None


if __name__ == "__main__":
    main()
