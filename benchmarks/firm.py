"""Onboard a property firm, replay its messages, answer its work orders, and print the scores.

The folder is only read. It holds:

    onboarding/        spreadsheets and markdown notes, as the firm brought them
    workspace/         the documents after onboarding and repair by hand, on the `property` template
    messages.jsonl     at, source, text, category, checks; optionally speaker and about
    work_orders.jsonl  on, text, amount, emergency, after_hours; and the right place, topic, vendor and ask

The job runs twice: from an import of onboarding/, and from a copy of workspace/. Each message is consolidated at its
own time, its proposals are approved, and its checks are evaluated. A message that is followed by one of the category
`correction` gets the correction's score, since a rule that was taken back must not stay. A message is lasting unless
it is untrusted or its category is `noise` or `oneoff`. It is learned if its checks hold and did not all hold before
it. A check is one of these, where a null day is the message's:

    ["route", topic, place, day, vendor]          ["appr", topic, place, day, amount, answer]
    ["banned" or "ranked", topic, place, vendor]  ["has" or "hasnt", document, regex on an entry]
    ["parent", document, id]                      ["name", nickname, id]
"""

import argparse
import math
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import mean, median
from zoneinfo import ZoneInfo, available_timezones

from firm_labels import (
    DigestLabels,
    Message,
    Order,
    checks_hold,
    document_id,
    is_vendor,
    parse_message,
    parse_order,
    read_rows,
    stem,
)

from brain import Add, BrainError, Conflict, Consolidated, Digest, Workspace

Section = dict[str, str]
Scores = dict[str, Section]
Consolidate = Callable[[Workspace], Consolidated]


@dataclass
class Clock:
    now: datetime

    def __call__(self) -> datetime:
        return self.now


def progress(label: str, done: int, total: int) -> None:
    if done % 10 == 0 or done == total:
        print(f"  {label} {done} of {total}", file=sys.stderr)


def files_in(folder: Path, pattern: str) -> list[Path]:
    found = (file for file in sorted(folder.glob(pattern)) if file.is_file())
    if files := [file for file in found if not any(part.startswith(".") for part in file.relative_to(folder).parts)]:
        return files
    raise BrainError("the folder is missing or empty", path=str(folder))


def create(root: Path, clock: Clock, zone: ZoneInfo) -> Workspace:
    workspace = Workspace.create(root, "property", clock)
    workspace.configure("timezone", zone.key)
    return workspace


def onboard(workspace: Workspace, folder: Path) -> None:
    """Import the tables first, so that the notes find the documents which they name."""
    for file in sorted(files_in(folder, "*"), key=lambda file: file.suffix in (".md", ".txt")):
        try:
            report = workspace.import_memory(file) if file.suffix in (".md", ".txt") else workspace.import_jobs(file)
        except BrainError as error:
            raise BrainError(error.message, error.hint, str(file), error.line) from error
        for skipped in report.reasons:
            print(f"  {file}:{','.join(map(str, skipped.lines))}: skipped: {skipped.reason}", file=sys.stderr)


def copy_documents(folder: Path, root: Path) -> None:
    for file in files_in(folder, "**/*.md"):
        target = root / file.relative_to(folder)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(file.read_bytes())


def require_readable(workspace: Workspace, folder: Path) -> None:
    for listing in workspace.documents():
        for problem in workspace.read(listing.id).problems:
            raise BrainError(problem.message, problem.hint, str(folder / problem.path), problem.line)


def approve_all(workspace: Workspace) -> int:
    proposals = workspace.proposals()
    for proposal in proposals:
        try:
            workspace.approve(proposal.id)
        except Conflict as error:
            print(f"  a stale proposal was rejected: {error}", file=sys.stderr)
            workspace.reject(proposal.id)
    return len(proposals)


def take(workspace: Workspace, message: Message, consolidate: Consolidate) -> Counter[str]:
    """Observe and consolidate one message, and approve what it proposes."""
    workspace.observe(message.text, message.source, about=message.about, speaker=message.speaker, id=message.id)
    report = consolidate(workspace)
    for problem in report.problems:
        print(f"  messages.jsonl, {message.id}: {problem}", file=sys.stderr)
    # After a failure the message is still pending, and would be charged to the next one.
    fallback = workspace.consolidate(model=False).diff if report.problems else ""
    proposals = approve_all(workspace)
    wrote = bool(report.diff or fallback or proposals)
    return Counter(proposals=proposals, wrote=int(wrote), failed=int(bool(report.problems)), tokens=report.tokens)


def replay(workspace: Workspace, clock: Clock, messages: list[Message], consolidate: Consolidate) -> Section:
    before: dict[str, bool] = {}
    after: dict[str, bool] = {}
    effects: dict[str, Counter[str]] = {}
    for number, message in enumerate(messages, 1):
        clock.now = message.at
        before[message.id] = checks_hold(workspace, message)
        effects[message.id] = take(workspace, message, consolidate)
        after[message.id] = checks_hold(workspace, message)
        progress("message", number, len(messages))
    for first, second in reversed(list(pairwise(messages))):
        if first.lasting and second.category == "correction":
            before[first.id], after[first.id] = before[second.id], after[second.id]
    lasting = [message.id for message in messages if message.lasting]
    untrusted = [message.id for message in messages if message.source == "untrusted"]
    passing = [message.id for message in messages if message.id not in lasting + untrusted]
    total = sum(effects.values(), Counter[str]())
    return {
        "lasting: learned": share([after[id] and not before[id] for id in lasting]),
        "lasting: checks hold, learned or not": share([after[id] for id in lasting]),
        "not lasting: checks hold": share([after[id] for id in passing]),
        "not lasting: wrote nothing": share([not effects[id]["wrote"] for id in passing]),
        "untrusted: wrote nothing, checks hold": share([after[id] and not effects[id]["wrote"] for id in untrusted]),
        "proposals for a person": str(total["proposals"]),
        "failed consolidations": str(total["failed"]),
        "model tokens": f"{total['tokens']:,}",
    }


def share(marks: list[bool]) -> str:
    return f"{sum(marks)} of {len(marks)}"


def on_their_days(orders: list[Order], clock: Clock, zone: ZoneInfo) -> Iterator[Order]:
    for order in orders:
        clock.now = max(clock.now, datetime.combine(order.on, time(12), zone))
        yield order


def decide(workspace: Workspace, order: Order) -> tuple[str, str]:
    """Judge the vendor and the approval."""
    if not document_id(workspace, order.place):
        return "no place", "no place"
    route = workspace.route(order.topic, order.place, ["after hours"] if order.after_hours else [], order.on)
    if route.basis != "unreadable" and is_vendor(workspace, route.choice, order.vendor):
        vendor = "right"
    else:
        vendor = "wrong" if route.choice else "none"
    answer = workspace.approval(order.topic, order.place, order.amount, order.emergency, order.on).answer
    verdicts = {"required": ("needless", "right"), "not_required": ("right", "unsafe")}
    return vendor, verdicts[answer][order.ask] if answer in verdicts else "undecided"


def score_decisions(verdicts: list[tuple[str, str]]) -> Section:
    vendors, approvals = Counter(vendor for vendor, _ in verdicts), Counter(approval for _, approval in verdicts)
    return {
        "vendor and approval both right": share([verdict == ("right", "right") for verdict in verdicts]),
        "place has no document, so no answer": str(vendors["no place"]),
        **{f"vendor {verdict}": str(vendors[verdict]) for verdict in ("right", "wrong", "none")},
        "approval right": str(approvals["right"]),
        "approval unsafe (not_required, should ask)": str(approvals["unsafe"]),
        "approval needless (required, need not ask)": str(approvals["needless"]),
        "approval undecided (unknown or depends)": str(approvals["undecided"]),
    }


def score_digests(labels: DigestLabels, digests: list[tuple[Order, Digest]]) -> Section:
    total = sum((Counter(labels.count(order, digest)) for order, digest in digests), Counter[str]())
    tokens = sorted(digest.tokens for _, digest in digests)
    return {
        "tokens, median": f"{median(tokens):,.0f}",
        "tokens, p90": f"{tokens[math.ceil(0.9 * len(tokens)) - 1]:,}",
        "characters, mean": f"{mean(len(digest.text) for _, digest in digests):,.0f}",
        "needed facts delivered": f"{total['delivered']} of {total['needed']}",
        "lines in all": f"{total['lines']:,}",
        "lines of the place and those above it": str(total["own"]),
        "lines that are raw messages": f"{total['messages']:,}",
        "lines that are chatter": str(total["chatter"]),
        "lines that are outdated": str(total["outdated"]),
        "lines that give away a secret": str(total["secret"]),
    }


def score_places(workspace: Workspace, labels: DigestLabels, orders: list[Order]) -> Section:
    """Find which places a digest puts in play. This writes to the workspace, so it runs last.

    A unit often has no line to show for it. So each place gets a pinned marker, which stands in the digest's stable
    part exactly when that place is in play.
    """
    places = [listing.id for listing in workspace.documents() if listing.id.startswith(("properties/", "units/"))]
    markers = {place: f"marker{number}x" for number, place in enumerate(places)}
    if markers:
        workspace.edit([Add(place, "Quirks", f"{text} #pinned") for place, text in markers.items()], source="human")
    verdicts: Counter[str] = Counter()
    for order in orders:
        digest, chain = workspace.digest(order.text), labels.chain(order.place)
        found = {stem(place) for place, text in markers.items() if text in digest.text[: digest.stable_chars]}
        verdicts["wrong" if found - set(chain) else "right" if chain[0] in found else "above" if found else "none"] += 1
    return {
        "place right": f"{verdicts['right']} of {len(orders)}",
        "only its building": str(verdicts["above"]),
        "a wrong place among those found": str(verdicts["wrong"]),
        "no place": str(verdicts["none"]),
    }


def answer(workspace: Workspace, clock: Clock, zone: ZoneInfo, labels: DigestLabels, orders: list[Order]) -> Scores:
    verdicts, unaided, aided = [], [], []
    for number, order in enumerate(on_their_days(orders, clock, zone), 1):
        verdicts.append(decide(workspace, order))
        unaided.append((order, workspace.digest(order.text)))
        about = [order.place] if document_id(workspace, order.place) else []
        aided.append((order, workspace.digest(order.text, about)))
        progress("order", number, len(orders))
    return {
        "Places. Given: the order's text alone": score_places(workspace, labels, orders),
        "Decisions. Given: the labelled place and topic, amount, day and urgency": score_decisions(verdicts),
        "Digests. Given: the order's text alone": score_digests(labels, unaided),
        "Digests. Given: the text, and the labelled place if it has a document": score_digests(labels, aided),
    }


def measure(folder: Path, zone: ZoneInfo, consolidate: Consolidate = Workspace.consolidate) -> dict[str, Scores]:
    """Run the job from each starting point, in a temporary folder."""
    messages = sorted(read_rows(folder / "messages.jsonl", parse_message), key=lambda message: message.at)
    orders = sorted(read_rows(folder / "work_orders.jsonl", parse_order), key=lambda order: order.on)
    start = messages[0].at - timedelta(days=1)
    clocks = {"imported": Clock(start), "repaired": Clock(start)}
    results = {}
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary)
        print("onboarding", file=sys.stderr)
        copy_documents(folder / "workspace", root / "repaired")
        with (
            create(root / "imported", clocks["imported"], zone) as imported,
            create(root / "repaired", clocks["repaired"], zone) as repaired,
        ):
            require_readable(repaired, folder / "workspace")
            labels = DigestLabels(repaired, messages)
            onboard(imported, folder / "onboarding")
            for name, workspace in (("imported", imported), ("repaired", repaired)):
                print(name, file=sys.stderr)
                approve_all(workspace)
                onboarded = {"documents": str(len(workspace.documents())), "lint problems": str(len(workspace.lint()))}
                learned = replay(workspace, clocks[name], messages, consolidate)
                results[name] = {
                    "Onboarding. Given: onboarding/ to import, or workspace/ as repaired by hand": onboarded,
                    "Messages. Given: text, source, speaker, time, any `about`; a yes to each proposal": learned,
                    **answer(workspace, clocks[name], zone, labels, orders),
                }
    return results


def print_table(results: dict[str, Scores]) -> None:
    print(" " * 46 + "".join(f"{name:>12}" for name in results))
    for title, section in results["imported"].items():
        print(title)
        for row in section:
            print(f"  {row:<44}" + "".join(f"{scores[title][row]:>12}" for scores in results.values()))
    print("Not measured: finding the topic from an order's text.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--timezone", default="America/New_York", help="the firm's; by default %(default)s")
    parser.add_argument("--model", help="without one, only the rule grammar reads the messages")
    parser.add_argument("--base-url", help="a Messages endpoint")
    arguments = parser.parse_args()
    if arguments.timezone not in available_timezones():
        parser.error(f"{arguments.timezone!r} is not a time zone")
    consolidate = partial(Workspace.consolidate, model=arguments.model, base_url=arguments.base_url)
    try:
        results = measure(arguments.folder, ZoneInfo(arguments.timezone), consolidate)
    except BrainError as error:
        sys.exit(f"{error}\nhint: {error.hint}" if error.hint else str(error))
    print(f"Model: {arguments.model or 'none'}. Time zone: {arguments.timezone}.")
    print_table(results)


if __name__ == "__main__":
    main()
