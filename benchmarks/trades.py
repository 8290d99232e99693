"""How often triage finds the trade of a work order, asks for it, or gets it wrong. See docs/figures.md.

The orders in trade_orders/ are model-written and model-labelled. Each line has a topic, a tab and a text. The topic
`-` means that the text names no job or two, so that only a question is right.
"""

import argparse
import json
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from brain import Workspace

Order = tuple[str | None, str]


def read_orders(file: Path) -> list[Order]:
    lines = file.read_text(encoding="utf-8").splitlines()
    if file.suffix == ".jsonl":
        return [(order["topic"], order["text"]) for order in map(json.loads, lines)]
    return [(None if topic == "-" else topic, text) for topic, text in (line.split("\t") for line in lines)]


def report(workspace: Workspace, file: Path, show_misses: bool) -> None:
    counts: Counter[str] = Counter()
    for topic, text in read_orders(file):
        job = workspace.triage(text)
        outcome = "right" if job.topic == topic else "wrong" if job.topic else "unsure"
        counts[outcome] += 1
        if show_misses and outcome != "right":
            asked = [question for question in job.questions if "trade" in question]
            print(f"  {outcome}: {text!r} is {topic}; got {job.topic or asked[0]}")
    print(f"{file.stem}: {counts['right']} right, {counts['unsure']} unsure, {counts['wrong']} wrong")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="orders as .tsv, or as .jsonl with `topic` and `text`")
    parser.add_argument("--documents", type=Path, help="a folder of documents, whose names the orders use")
    parser.add_argument("--settings", type=Path, help="a brain.toml to use instead of the template's")
    parser.add_argument("--embeddings", help="a model for digest.embeddings")
    parser.add_argument("--misses", action="store_true", help="list the orders that were not right")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "memory")
        if options.documents:
            shutil.copytree(options.documents, root)
        with Workspace.create(root, "property") as workspace:
            if options.settings:
                shutil.copy(options.settings, root / "brain.toml")
            if options.embeddings:
                workspace.configure("digest.embeddings", options.embeddings)
            for file in options.files or sorted(Path(__file__).with_name("trade_orders").glob("*.tsv")):
                report(workspace, file, options.misses)


if __name__ == "__main__":
    main()
