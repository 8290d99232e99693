"""How much of the evidence for a question is in a digest of 4,000 characters, and at what cost. See docs/figures.md."""

import argparse
import json
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean
from typing import Any

from brain import Workspace

MAX_CHARS = 4000
# Invented, and about nothing that people are likely to have chatted about.
UNRELATED = (
    "What is the boiling point of liquid nitrogen?",
    "How do I bleed the brakes on a forklift?",
    "Convert 40 furlongs to nautical miles",
    "Why does my sourdough starter smell of acetone?",
    "Which glue holds polypropylene best?",
    "Explain the offside rule in water polo",
    "How often should a septic tank be pumped?",
    "Is a walrus heavier than a moose?",
    "What torque do the wheel nuts of a trailer need?",
    "Translate 'the ferry is late' into Finnish",
)
Figures = defaultdict[str, list[float]]


def read_lines(file: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines() if line.strip()]


def score(workspace: Workspace, question: dict[str, Any], texts: dict[str, str], figures: Figures) -> None:
    digest = workspace.digest(question["question"], max_chars=MAX_CHARS)
    figures["tokens"].append(digest.tokens)
    if "answers" in question:
        hits = workspace.search(question["question"], k=1)
        answers = [answer.casefold() for answer in question["answers"]]
        figures["score"].append(any(answer in hit.text.casefold() for hit in hits for answer in answers))
        return
    figures["score"].append(mean(texts[id] in digest.text for id in question["evidence"]))
    for change in question.get("forgotten", ()):
        old, new = (any(texts[id] in digest.text for id in change[side]) for side in ("old", "new"))
        figures["stale"].append(old and not new)


def measure(file: Path, folder: Path, embeddings: str | None) -> Figures:
    observations = read_lines(file)
    texts = {observation["id"]: observation["text"] for observation in observations}
    figures: Figures = defaultdict(list)
    is_built = folder.exists()
    with Workspace.open(folder) if is_built else Workspace.create(folder) as workspace:
        if not is_built:
            workspace.observe_many(observations)
            workspace.consolidate()
        if embeddings:
            workspace.configure("digest.embeddings", embeddings)
            workspace.embed()
        for question in read_lines(file.with_name(file.name.replace(".observations.", ".questions."))):
            score(workspace, question, texts, figures)
        figures["unrelated"] += [len(workspace.digest(query, max_chars=MAX_CHARS).text) for query in UNRELATED]
    return figures


def report(name: str, figures: Figures) -> None:
    scores, stale = figures["score"], figures["stale"]
    print(
        f"{name:<22}{len(scores):>5} questions  score {100 * mean(scores):5.1f}  {mean(figures['tokens']):5.0f} tokens"
        f"  unrelated {mean(figures['unrelated']):5.0f} characters"
        + (f"  without their retraction {sum(stale):.0f} of {len(stale)}" if stale else "")
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="each has NAME.observations.jsonl, NAME.questions.jsonl")
    parser.add_argument("--embeddings", metavar="MODEL", help="such as all-MiniLM-L6-v2")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="build the workspaces here, and use them again")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for folder in arguments.folders:
            total: Figures = defaultdict(list)
            for file in sorted(folder.glob("*.observations.jsonl")):
                name = file.name.partition(".")[0]
                home = (arguments.keep or Path(scratch)) / ("embedded" if arguments.embeddings else "plain")
                figures = measure(file, home / folder.name / name, arguments.embeddings)
                report(f"  {name}", figures)
                for key, values in figures.items():
                    total[key] += values
            if not total:
                parser.error(f"{folder} holds no *.observations.jsonl")
            report(folder.name, total)


if __name__ == "__main__":
    main()
