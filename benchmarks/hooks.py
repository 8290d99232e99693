"""Time the hooks of Claude Code, a new process each, beside an interpreter that does nothing."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from speed import Row, timed
from speed_data import Shape, build, sentence

from brain import Workspace

_SHAPE = Shape(200, observations=5000)
_ROUNDS = 20


def main() -> None:
    chance, answers = random.Random(4), []
    with tempfile.TemporaryDirectory() as temporary:
        root = build(Path(temporary), _SHAPE)
        with Workspace.open(root) as workspace:
            workspace.configure("memory.consolidate_minutes", "0")
            workspace.digest("index it")
        environment = os.environ | {"PYTHONPYCACHEPREFIX": f"{temporary}/bytecode", "PYTHONDONTWRITEBYTECODE": ""}

        def run(event: str, *arguments: str) -> None:
            sent = {"hook_event_name": event, "session_id": "s", "prompt": sentence(chance), "tool_name": "Edit"}
            command = [sys.executable, "-P", *arguments]
            answers.append(subprocess.check_output(command, input=json.dumps(sent), env=environment, text=True))

        print(f"### {_SHAPE}\n\n| | calls | median ms | p95 | bare median | bare p95 | ratio | |\n{'|---' * 8}|")
        for event in ("SessionStart", "UserPromptSubmit", "PostToolUse"):
            row = Row(event)
            for _ in range(_ROUNDS + 2):
                row.bare.append(timed(run, event, "-c", "pass"))
                row.ours.append(timed(run, event, "-m", "brain.integrations.claude_code", str(root)))
                time.sleep(1)  # The hook's second process outlives it.
            late = sum("not loaded" in answer for answer in answers[-2 * _ROUNDS :])
            print(Row(f"{event}, {late} late", row.ours[2:], row.bare[2:]), flush=True)


if __name__ == "__main__":
    main()
