"""How much of the evidence for a question is in a digest of 4,000 characters. See docs/figures.md."""

import argparse
import json
import tempfile
from pathlib import Path
from statistics import mean
from typing import Any

from brain import Workspace


def read_lines(file: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines() if line.strip()]


def score(workspace: Workspace, question: dict[str, Any], texts: dict[str, str]) -> float:
    if "answers" in question:
        hits = workspace.search(question["question"], k=1)
        return float(any(answer.casefold() in hit.text.casefold() for hit in hits for answer in question["answers"]))
    digest = workspace.digest(question["question"], max_chars=4000).text
    return mean(texts[id] in digest for id in question["evidence"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds NAME.observations.jsonl and NAME.questions.jsonl")
    parser.add_argument("--embeddings", metavar="MODEL", help="such as all-MiniLM-L6-v2")
    arguments = parser.parse_args()
    scores: list[float] = []
    for file in sorted(arguments.folder.glob("*.observations.jsonl")):
        observations = read_lines(file)
        questions = read_lines(file.with_name(file.name.replace(".observations.", ".questions.")))
        texts = {observation["id"]: observation["text"] for observation in observations}
        with tempfile.TemporaryDirectory() as folder, Workspace.create(folder) as workspace:
            workspace.observe_many(observations)
            workspace.consolidate()
            if arguments.embeddings:
                workspace.configure("digest.embeddings", arguments.embeddings)
                workspace.embed()
            found = [score(workspace, question, texts) for question in questions]
        print(f"{file.name.partition('.')[0]:<12}{len(found):>5} questions  {100 * mean(found):.1f}")
        scores += found
    if not scores:
        parser.error("the folder holds no *.observations.jsonl")
    print(f"{'all':<12}{len(scores):>5} questions  {100 * mean(scores):.1f}")


if __name__ == "__main__":
    main()
