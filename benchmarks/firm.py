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

Then the orders are answered: from their labelled place and topic, and by `triage` from their text. Before triage, the
nicknames of places in `name` checks and the new buildings in `parent` checks are added, as a person would add them.
"""

import argparse
import math
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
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
    counterpart,
    document_id,
    failed_checks,
    is_vendor,
    parse_message,
    parse_order,
    read_rows,
    stem,
    with_own_ids,
)

from brain import (
    Approval,
    BrainError,
    Conflict,
    Consolidated,
    Create,
    Digest,
    NotFound,
    Route,
    SetField,
    Triage,
    Workspace,
)

Section = dict[str, str]
Scores = dict[str, Section]
Consolidate = Callable[[Workspace], Consolidated]
PLACES = ("properties/", "units/")
STARTS = ("imported", "repaired")
NO_PLACE = ("no place", "no place")


@dataclass
class Clock:
    now: datetime

    def __call__(self) -> datetime:
        return self.now


Note = Callable[[str], None]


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
    """Say yes to each proposal, and to those that a yes raises, and count them."""
    answered = 0
    while proposal := next(iter(workspace.proposals()), None):
        answered += 1
        try:
            workspace.approve(proposal.id)
        except Conflict as error:
            print(f"  a stale proposal was rejected: {error}", file=sys.stderr)
            with suppress(NotFound):  # A stale one is closed by the attempt.
                workspace.reject(proposal.id)
    return answered


def take(workspace: Workspace, message: Message, consolidate: Consolidate, note: Note) -> Counter[str]:
    """Observe and consolidate one message, and approve what it proposes."""
    workspace.observe(message.text, message.source, about=message.about, speaker=message.speaker, id=message.id)
    report = consolidate(workspace)
    for problem in report.problems:
        print(f"  messages.jsonl, {message.id}: {problem}", file=sys.stderr)
    # After a failure the message is still pending, and would be charged to the next one.
    fallback = workspace.consolidate(model=False).diff if report.problems else ""
    for remark in (
        *report.problems,
        *(f"proposed: {p.question} ({'; '.join(p.reasons)})" for p in workspace.proposals()),
    ):
        note(f"message {message.id}: {remark}")
    proposals = approve_all(workspace)
    wrote = bool(report.diff or fallback or proposals)
    return Counter(proposals=proposals, wrote=int(wrote), failed=int(bool(report.problems)), tokens=report.tokens)


def replay(
    workspace: Workspace, clock: Clock, messages: list[Message], consolidate: Consolidate, note: Note
) -> Section:
    failed: dict[str, list[str]] = {}
    before: dict[str, bool] = {}
    after: dict[str, bool] = {}
    effects: dict[str, Counter[str]] = {}
    for number, message in enumerate(messages, 1):
        clock.now = message.at
        before[message.id] = checks_hold(workspace, message)
        effects[message.id] = take(workspace, message, consolidate, note)
        failed[message.id] = failed_checks(workspace, message)
        after[message.id] = not failed[message.id]
        progress("message", number, len(messages))
    for first, second in reversed(list(pairwise(messages))):
        if first.lasting and second.category == "correction":
            before[first.id], after[first.id] = before[second.id], after[second.id]
    for message in messages:
        if not after[message.id]:
            note(
                f"message {message.id} MISSED, {message.text!r}: {'; '.join(failed[message.id]) or 'as its correction'}"
            )
        elif not message.lasting and effects[message.id]["wrote"]:
            note(f"message {message.id} is not lasting, but its run wrote something: {message.text!r}")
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


def conditions(order: Order) -> list[str]:
    return ["after hours"] if order.after_hours else []


def missed_order(order: Order, verdict: tuple[str, str], route: Route, approval: Approval) -> str:
    wanted = f"wanted {order.vendor} and {'a' if order.ask else 'no'} question at {order.place}, {order.topic}"
    found = f"vendor {verdict[0]}, approval {verdict[1]}"
    return f"MISSED {order.text!r}: {found}; {wanted}. {route.summary} {approval.summary}"


def decide(workspace: Workspace, order: Order, place: str | None, note: Note) -> tuple[str, str]:
    if place is None:
        note(f"order MISSED {order.text!r}: {order.place} has no document")
        return NO_PLACE
    route = workspace.route(order.topic, place, conditions(order), order.on)
    approval = workspace.approval(order.topic, place, order.amount, order.emergency, order.on)
    verdict = judge_decision(workspace, order, route, approval)
    if verdict != ("right", "right"):
        note(f"order {missed_order(order, verdict, route, approval)}")
    return verdict


def judge_decision(workspace: Workspace, order: Order, route: Route, approval: Approval) -> tuple[str, str]:
    """Judge the vendor and the approval."""
    if route.basis != "unreadable" and is_vendor(workspace, route.choice, order.vendor):
        vendor = "right"
    else:
        vendor = "wrong" if route.choice else "none"
    verdicts = {"required": ("needless", "right"), "not_required": ("right", "unsafe")}
    return vendor, verdicts[approval.answer][order.ask] if approval.answer in verdicts else "undecided"


def score_decisions(verdicts: list[tuple[str, str]]) -> Section:
    vendors, approvals = Counter(vendor for vendor, _ in verdicts), Counter(approval for _, approval in verdicts)
    return {
        "vendor and approval both right": share([verdict == ("right", "right") for verdict in verdicts]),
        **{f"vendor {verdict}": str(vendors[verdict]) for verdict in ("right", "wrong", "none")},
        "approval right": str(approvals["right"]),
        "approval unsafe (not_required, should ask)": str(approvals["unsafe"]),
        "approval needless (required, need not ask)": str(approvals["needless"]),
        "approval undecided (unknown or depends)": str(approvals["undecided"]),
    }


def score_digests(labels: DigestLabels, digests: list[tuple[Order, Digest]], ids: dict[str, str]) -> Section:
    total = sum((Counter(labels.count(order, digest, ids)) for order, digest in digests), Counter[str]())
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


def add_taught_names(workspace: Workspace, messages: list[Message]) -> list[str]:
    """Add the names of places that only the messages teach, as a person would, and list them.

    These are the nickname in a `name` check, and the building in a `parent` check if it has no document.
    """
    added = []
    for kind, name, target in (check for m in messages for check in m.checks if check[0] in ("name", "parent")):
        doc = document_id(workspace, target)
        if not doc or document_id(workspace, name):
            continue
        if kind == "name" and doc.startswith(PLACES):
            workspace.edit([SetField(doc, "aliases", [*workspace.read(doc).aliases, name])], source="human")
            added.append(name)
        elif kind == "parent" and doc.startswith(("owners/", "properties/")):
            folder = "properties" if doc.startswith("owners/") else "units"
            workspace.edit([Create(f"{folder}/{stem(name)}", name, parent=doc)], source="human")
            added.append(name)
    return added


def triage(workspace: Workspace, order: Order) -> Triage:
    return workspace.triage(order.text, None, order.amount, order.emergency, conditions(order), order.on)


def judge_place(reference: Workspace, workspace: Workspace, order: Order, found: str | None) -> str:
    if found is None:
        return "unsure"
    if found == counterpart(reference, workspace, order.place):
        return "right"
    building = reference.read(order.place).parent if document_id(reference, order.place) else None
    return "building only" if building and found == counterpart(reference, workspace, building) else "wrong"


def judge_trade(workspace: Workspace, order: Order, found: str | None) -> str:
    if found is None:
        return "unsure"
    lineage = workspace.config.topics.lineage
    if found == order.topic:
        return "right"
    return "broader" if found in lineage(order.topic) else "narrower" if order.topic in lineage(found) else "wrong"


def tally(what: str, verdicts: list[str], others: tuple[str, ...]) -> Section:
    right = share([verdict == "right" for verdict in verdicts])
    return {f"{what} right": right, **{f"{what} {other}": str(verdicts.count(other)) for other in others}}


def score_triage(
    reference: Workspace,
    workspace: Workspace,
    labels: DigestLabels,
    messages: list[Message],
    orders: list[Order],
    note: Note,
) -> Scores:
    """This writes to the workspace, so it runs last."""
    before = [judge_place(reference, workspace, order, workspace.triage(order.text).place) for order in orders]
    added = add_taught_names(workspace, messages)
    print(f"  names added as if by hand: {', '.join(added) or 'none'}", file=sys.stderr)
    jobs = [(order, triage(workspace, order)) for order in orders]
    places = [judge_place(reference, workspace, order, job.place) for order, job in jobs]
    trades = [judge_trade(workspace, order, job.topic) for order, job in jobs]
    verdicts = [judge_decision(workspace, order, job.route, job.approval) for order, job in jobs]
    digests = [(order, job.digest) for order, job in jobs]
    for (order, job), verdict in zip(jobs, verdicts, strict=True):
        if verdict != ("right", "right"):
            note(f"triage to {job.place}, {job.topic}: {missed_order(order, verdict, job.route, job.approval)}")
    return {
        "Triage. Given: the order's text, and as if by hand the places named in `name` and `parent` checks": {
            "nicknames and buildings added": str(len(added)),
            "place right before they were added": share([verdict == "right" for verdict in before]),
            **tally("place", places, ("building only", "unsure", "wrong")),
            **tally("trade", trades, ("broader", "narrower", "unsure", "wrong")),
        },
        "Triage's decisions. Given: the same, and the amount, day and urgency": score_decisions(verdicts),
        "Triage's digests": score_digests(labels, digests, labelled_ids(reference, workspace)),
    }


def labelled_ids(reference: Workspace, workspace: Workspace) -> dict[str, str]:
    pairs = ((counterpart(reference, workspace, listing.id), listing.id) for listing in reference.documents())
    return {own: labelled for own, labelled in pairs if own}


def answer(
    reference: Workspace, workspace: Workspace, labels: DigestLabels, orders: Iterator[Order], total: int, note: Note
) -> Scores:
    verdicts, unaided, aided = [], [], []
    for number, order in enumerate(orders, 1):
        place = counterpart(reference, workspace, order.place)
        verdicts.append(decide(workspace, order, place, note))
        unaided.append((order, workspace.digest(order.text)))
        aided.append((order, workspace.digest(order.text, [place] if place else [])))
        progress("order", number, total)
    ids, missing = labelled_ids(reference, workspace), verdicts.count(NO_PLACE)
    decisions = {"place has no document, so no answer": str(missing), **score_decisions(verdicts)}
    return {
        "Decisions. Given: the labelled place and topic, amount, day and urgency": decisions,
        "Digests. Given: the order's text alone": score_digests(labels, unaided, ids),
        "Digests. Given: the text, and the labelled place if it has a document": score_digests(labels, aided, ids),
    }


def measure(
    folder: Path,
    zone: ZoneInfo,
    consolidate: Consolidate = Workspace.consolidate,
    starts: Sequence[str] = STARTS,
    keep: Path | None = None,
    note: Note = lambda _: None,
) -> dict[str, Scores]:
    """Run the job from each starting point, in a temporary folder. `note` is told of each miss and proposal.

    `keep` gets a copy of each workspace as the messages left it, in a folder named after its starting point.
    """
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
            if "imported" in starts:
                onboard(imported, folder / "onboarding")
            for name in starts:
                workspace = imported if name == "imported" else repaired
                note(f"From the {name} documents:")
                print(name, file=sys.stderr)
                approve_all(workspace)
                onboarded = {"documents": str(len(workspace.documents())), "lint problems": str(len(workspace.lint()))}
                own = [with_own_ids(repaired, workspace, message) for message in messages]
                learned = replay(workspace, clocks[name], own, consolidate, note)
                if keep:
                    shutil.copytree(root / name, keep / name)
                dated = on_their_days(orders, clocks[name], zone)
                results[name] = {
                    "Onboarding. Given: onboarding/ to import, or workspace/ as repaired by hand": onboarded,
                    "Messages. Given: text, source, speaker, time, any `about`; a yes to each proposal": learned,
                    **answer(repaired, workspace, labels, dated, len(orders), note),
                    **score_triage(repaired, workspace, labels, own, orders, note),
                }
    return results


def print_table(results: dict[str, Scores]) -> None:
    print(" " * 46 + "".join(f"{name:>12}" for name in results))
    for title, section in next(iter(results.values())).items():
        print(title)
        for row in section:
            print(f"  {row:<44}" + "".join(f"{scores[title][row]:>12}" for scores in results.values()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--timezone", default="America/New_York", help="the firm's; by default %(default)s")
    parser.add_argument("--model", help="without one, only the rule grammar reads the messages")
    parser.add_argument("--base-url", help="a Messages endpoint")
    parser.add_argument("--start", choices=STARTS, help="run from this starting point alone")
    parser.add_argument("--keep", type=Path, metavar="PATH", help="copy each final workspace to PATH/START")
    parser.add_argument("--misses", action="store_true", help="list the proposals, and what failed and why")
    arguments = parser.parse_args()
    starts = [arguments.start] if arguments.start else STARTS
    notes: list[str] = []
    if arguments.keep and any((arguments.keep / start).exists() for start in starts):
        parser.error(f"{arguments.keep} already holds a workspace of an earlier run")
    if arguments.timezone not in available_timezones():
        parser.error(f"{arguments.timezone!r} is not a time zone")
    consolidate = partial(Workspace.consolidate, model=arguments.model, base_url=arguments.base_url)
    try:
        results = measure(
            arguments.folder, ZoneInfo(arguments.timezone), consolidate, starts, arguments.keep, notes.append
        )
    except BrainError as error:
        sys.exit(f"{error}\nhint: {error.hint}" if error.hint else str(error))
    print(f"Model: {arguments.model or 'none'}. Time zone: {arguments.timezone}.")
    print_table(results)
    if arguments.misses:
        print("", *notes, sep="\n")


if __name__ == "__main__":
    main()
