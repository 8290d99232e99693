"""Measure how often the inbox finds the line that a correction outdates, and how quick it is among many messages.

The firm and the corrections in corrections/ are invented, model-written and model-labelled. A row has the kind of
correction, its text, and the document and a part of the line that it outdates. `--firm FOLDER` takes a folder as in
firm.py instead: there a correction is a message with a `hasnt` check that a line fails, or with a `route` or `appr`
check that fails, whose outdated line is the first that the answer cites.
"""

import argparse
import json
import random
import re
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median

from firm import Clock, copy_documents
from firm_labels import Message, checks_hold, document_id, parse_message, read_rows

from brain import Add, Workspace

DATA = Path(__file__).parent / "corrections"
START = datetime(2027, 1, 4, 9, tzinfo=UTC)


def invented_firm(root: Path, clock: Clock) -> Workspace:
    for doc, (name, parent, sections) in json.loads((DATA / "firm.json").read_text("utf-8")).items():
        header = f"---\nname: {name}\n" + (f"parent: {parent}\n" if parent else "") + "---\n"
        body = "".join(f"\n## {title}\n" + "".join(f"- {x}\n" for x in lines) for title, lines in sections.items())
        (root / doc).parent.mkdir(parents=True, exist_ok=True)
        (root / f"{doc}.md").write_text(header + body, "utf-8")
    return Workspace.create(root, "property", clock)


def place_of(workspace: Workspace, text: str, outdated: set[str]) -> int | None:
    """Observe a correction, and give the place in the inbox of the first line that it outdates."""
    id = workspace.observe(text, "human").id
    similar = [entry.id for message in workspace.inbox(1) if message.id == id for entry in message.similar]
    return next((place for place, entry in enumerate(similar, 1) if entry in outdated), None)


def report(title: str, places: list[int | None]) -> None:
    first, three = (sum(place is not None and place <= most for place in places) for most in (1, 3))
    print(f"{title:<26}first {first:>2}, among three {three:>2}, of {len(places)}")


def measure_corrections(root: Path, name: str, show_misses: bool) -> None:
    clock, by_kind = Clock(START), defaultdict(list)
    with invented_firm(root, clock) as workspace:
        for row in (DATA / f"{name}.tsv").read_text("utf-8").splitlines():
            kind, text, doc, part = row.split("\t")
            clock.now += timedelta(hours=1)
            [line] = [entry.id for entry in workspace.read(doc).entries if part in entry.text]
            by_kind[kind].append(place := place_of(workspace, text, {line}))
            if show_misses and (place or 4) > 3:
                print(f"  missed: {text}")
    report(name, [place for places in by_kind.values() for place in places])
    for kind, places in by_kind.items():
        report(f"  {kind}", places)


def measure_marks(root: Path, names: list[str], show_misses: bool) -> None:
    """Count the messages that a digest puts under a line: the outdated one for a correction, any for routine news."""
    rows = {name: [row.split("\t") for row in (DATA / f"{name}.tsv").read_text("utf-8").splitlines()] for name in names}
    rows["routine"] = [["", text, "", ""] for text in (DATA / "routine.txt").read_text("utf-8").splitlines()]
    with invented_firm(root, clock := Clock(START)) as workspace:
        docs = list(json.loads((DATA / "firm.json").read_text("utf-8")))
        for name, messages in rows.items():
            marked = 0
            for _, text, doc, part in messages:
                clock.now += timedelta(hours=1)
                id = workspace.observe(text, "human").id
                lines = workspace.digest(about=[doc] if doc else docs, budget=20_000).text.splitlines()
                is_marked = any("may outdate" in line and part in line for line in lines)
                marked += is_marked
                if show_misses and is_marked != bool(doc):
                    print(f"  {'marked' if is_marked else 'not marked'}: {text}")
                workspace.dismiss([id])
            print(f"{name:<26}marked in a digest {marked:>2}, of {len(messages)}")


def outdated_lines(workspace: Workspace, message: Message) -> Iterator[str]:
    for kind, *check in () if checks_hold(workspace, message) else message.checks:
        if kind == "hasnt" and (doc := document_id(workspace, check[0])):
            yield from (entry.id for entry in workspace.read(doc).entries if re.search(check[1], entry.text))
        elif kind in ("route", "appr") and document_id(workspace, check[1]):
            lookup = workspace.route if kind == "route" else workspace.approval
            yield from (citation.id for citation in lookup(check[0], check[1], on=check[2]).because[:1])


def measure_firm(root: Path, folder: Path, show_misses: bool) -> None:
    """A message that outdates nothing is filed as it stands where its `has` checks want it, as a person would."""
    copy_documents(folder / "workspace", root)
    messages = sorted(read_rows(folder / "messages.jsonl", parse_message), key=lambda message: message.at)
    clock, places = Clock(messages[0].at), []
    with Workspace.create(root, "property", clock) as workspace:
        for message in (message for message in messages if message.lasting):
            clock.now = message.at
            if outdated := set(outdated_lines(workspace, message)):
                places.append(place_of(workspace, message.text, outdated))
                if show_misses and (places[-1] or 4) > 3:
                    print(f"  missed: {message.text}")
            else:
                docs = {document_id(workspace, check[1]) for check in message.checks if check[0] == "has"}
                workspace.edit([Add(doc, "Notes", message.text) for doc in docs if doc], "human")
    report(folder.name, places)


def milliseconds(work: Callable[[int], object], times: int) -> float:
    taken = []
    for number in range(times):
        started = time.process_time()
        work(number)
        taken.append(1000 * (time.process_time() - started))
    return median(taken)


def measure_speed(root: Path, total: int) -> None:
    """A third of the messages are courtesies, and the rest are unread. Times are of the processor."""
    texts = [row.split("\t")[1] for row in (DATA / "development.tsv").read_text("utf-8").splitlines()]
    pick = random.Random(0).choice
    said = (f"{pick(texts)}, ref {n % 97}" if n % 3 else "ok thanks" for n in range(total))
    with invented_firm(root, Clock(START + timedelta(minutes=total))) as workspace:
        workspace.observe_many(
            {"text": text, "source": "human", "at": START + timedelta(minutes=n)} for n, text in enumerate(said)
        )
        print(f"indexing {total:,} messages: {milliseconds(lambda _: workspace.stats(), 1):,.0f} ms")
        works: dict[str, Callable[[int], object]] = {
            "digest, each query new": lambda n: workspace.digest(texts[n]),
            "digest, again": lambda n: workspace.digest(texts[n]),
            "route": lambda _: workspace.route("plumbing", "Larch Court"),
            "approval": lambda _: workspace.approval("plumbing", "Larch Court", 200),
        }
        for name, work in works.items():
            print(f"{name}: {milliseconds(work, len(texts)):.1f} ms")
        for limit in (20, 200):
            print(f"inbox of {limit}: {milliseconds(lambda _: workspace.inbox(limit), 3):.0f} ms")  # noqa: B023


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", nargs="*", default=["development", "held_out", "fresh"])
    parser.add_argument("--firm", type=Path, metavar="FOLDER")
    parser.add_argument("--speed", type=int, metavar="MESSAGES", help="measure times among so many messages instead")
    parser.add_argument("--misses", action="store_true", help="print the corrections that were missed")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary)
        if arguments.speed:
            measure_speed(root, arguments.speed)
        elif arguments.firm:
            measure_firm(root, arguments.firm, arguments.misses)
        else:
            for name in arguments.sets:
                measure_corrections(root / name, name, arguments.misses)
            measure_marks(root / "marks", arguments.sets, arguments.misses)


if __name__ == "__main__":
    main()
