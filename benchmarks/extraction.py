"""What consolidation draws from 60 model-written, model-labelled messages. See docs/consolidation.md."""

import argparse
import json
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any

from brain import BrainError, Create, Workspace
from brain.text.terms import terms

Json = dict[str, Any]
_DATA = Path(__file__).parent / "property"
_FOLDERS = {"owner": "owners", "property": "properties", "unit": "units", "vendor": "vendors"}
# The labels' narrower cases that are topics of their own in the template.
_TOPICS = {"replacement": "appliance-replacement", "lockout": "lockout"}


def document(scope: str) -> str:
    kind, _, name = scope.partition(":")
    return f"{_FOLDERS[kind]}/{name.lower()}" if name else scope


def firm(world: Json) -> Iterator[Create]:
    """Every owner, place and vendor, with no rule and no note."""
    for owner, about in world["owners"].items():
        yield Create(f"owners/{owner}", about["name"], aliases=about.get("aka", ()))
        for place in about["properties"]:
            name, doc = world["properties"][place]["name"], f"properties/{place}"
            yield Create(doc, name, parent=f"owners/{owner}")
            for unit in world["properties"][place]["units"]:
                yield Create(document(f"unit:{place}/{unit}"), f"{name} {unit}", parent=doc)
    for vendor, name in world["vendors"].items():
        yield Create(f"vendors/{vendor}", name.partition(" (")[0])


def probe_holds(workspace: Workspace, probe: Json) -> bool:
    at, expected = document(probe["scope"]), probe["expect"]
    if "vendor" in expected:
        when = ["after hours"] if probe.get("after_hours") else []
        choice = workspace.route(probe["trade"], at, when, probe.get("on")).choice
        return bool((choice and (choice.id or choice.name)) == (expected["vendor"] and f"vendors/{expected['vendor']}"))
    answer = workspace.approval(probe["trade"], at, probe["amount"], probe.get("emergency", False), probe.get("on"))
    return answer.answer == ("required" if expected["approval"] else "not_required")


def effect_holds(workspace: Workspace, effect: Json, day: date) -> bool | None:
    """`None` for an effect that no lookup can show."""
    at, when, on = document(effect.get("scope", "workspace")), effect.get("when"), effect.get("from", day)
    topic = _TOPICS.get(when or "") or effect.get("trade", "*").replace("*", "default")
    match effect["op"]:
        case "set_vendor" if when in (None, "after_hours"):
            route = workspace.route(topic, at, ["after hours"] if when else [], on)
            wanted = [f"vendors/{vendor}" for vendor in effect["vendors"]]
            return [vendor.id for vendor in route.ranked[: len(wanted)]] == wanted
        case "no_dispatch":
            return workspace.route(topic, at, on=on).basis == "nobody"
        case "ban_vendor":
            name = workspace.read(f"vendors/{effect['vendor']}").name
            rules = (rule for line in workspace.rules(at, on) for rule in line.understood)
            return any("never [[" in rule and name in rule for rule in rules)
        case "set_approval":
            limit = effect.get("amount", 0)
            most_unasked = {"always": 0, "never": 10**6, "over": limit, "at_or_over": limit - 1}[effect["required"]]
            return all(
                workspace.approval(topic, at, amount, when == "emergency", on).answer
                == ("required" if amount > most_unasked else "not_required")
                for amount in ((limit - 1, limit, limit + 1) if limit else (1, 10**6))
            )
        case "note":
            wanted_terms = set(terms(effect["text"]))
            return any(
                2 * len(wanted_terms.intersection(terms(entry.text))) >= len(wanted_terms)
                and all(term in terms(entry.text) for term in wanted_terms if term.isdigit())
                and (entry.sensitivity == "sensitive" or not effect.get("sensitive"))
                for entry in workspace.read(at).entries
            )
    return None


def marks(workspace: Workspace, message: Json, changed: bool) -> Iterator[tuple[str, bool | None]]:
    if not message["effects"]:
        yield "messages that must change nothing", not changed
    for effect in message["effects"]:
        try:
            yield "effects", effect_holds(workspace, effect, date.fromisoformat(message["date"]))
        except BrainError:
            yield "effects", False
    if "probe" in message:
        yield "lookups", probe_holds(workspace, message["probe"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="without one, only the rule grammar reads the messages")
    parser.add_argument("--base-url", help="a Messages endpoint")
    parser.add_argument("--first", type=int, metavar="N", help="stop after N messages")
    parser.add_argument("--verbose", action="store_true", help="print each diff and each miss")
    arguments = parser.parse_args()
    lines = (_DATA / "utterances.jsonl").read_text(encoding="utf-8").splitlines()
    now = datetime(2026, 1, 1, tzinfo=UTC)
    scores: defaultdict[str, list[bool | None]] = defaultdict(list)
    calls = tokens = proposals = 0
    with tempfile.TemporaryDirectory() as folder, Workspace.create(folder, "property", lambda: now) as workspace:
        workspace.edit(firm(json.loads((_DATA / "world.json").read_text(encoding="utf-8"))), source="record")
        for number, message in enumerate(map(json.loads, lines[: arguments.first])):
            now = datetime.fromisoformat(message["date"]).replace(hour=9, tzinfo=UTC) + timedelta(minutes=number)
            source = "human" if message["source"] == "manager" else "untrusted"
            workspace.observe(message["text"], source, speaker=message["speaker"], id=message["id"])
            report = workspace.consolidate(model=arguments.model, base_url=arguments.base_url)
            calls, tokens, proposals = calls + report.calls, tokens + report.tokens, proposals + len(report.proposals)
            for problem in report.problems:
                print(f"{message['id']}: {problem}", file=sys.stderr)
            scores["runs without a failure"].append(not report.problems)
            if workspace.stats().pending:
                # Given up on, so that each message costs one try and is scored on its own day.
                workspace.consolidate(model=False)
            found = list(marks(workspace, message, bool(report.diff)))
            for name, mark in found:
                scores[name].append(mark)
            if arguments.verbose:
                missed = ", ".join(name for name, mark in found if mark is False) or "nothing"
                print(f"{message['id']} {message['text']}\n{report.diff}  missed: {missed}")
    for name, listed in sorted(scores.items()):
        unscored = f"  ({listed.count(None)} more have no lookup)" if None in listed else ""
        print(f"{name:<36}{listed.count(True):>3} of {len(listed) - listed.count(None)}{unscored}")
    print(f"{proposals} proposals, none answered; {calls} calls, {tokens:,} tokens")
    sys.exit(not all(scores["runs without a failure"]))


if __name__ == "__main__":
    main()
