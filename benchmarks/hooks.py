"""Time the hooks of Claude Code and `brain digest`, a new process each, beside an interpreter that does nothing.

Usage: hooks.py [DOCUMENTS MESSAGES]
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from speed import Row, timed
from speed_data import Shape, build, sentence

from brain import Workspace

_ROUNDS = 20
_HOOK = ("-m", "brain.integrations.claude_code")
_BARE = ("-c", "pass")


class Bench:
    def __init__(self, root: Path) -> None:
        self._root, self._chance, self._late = str(root), random.Random(4), 0
        self._environment = os.environ | {
            "PYTHONPYCACHEPREFIX": str(root.parent / "bytecode"),
            "PYTHONDONTWRITEBYTECODE": "",
            "XDG_RUNTIME_DIR": str(root.parent),
        }
        # Where the socket's folder cannot be made, there is no resident process.
        (root.parent / "alone").mkdir()
        (root.parent / "alone" / f"brain-{os.geteuid()}").touch()
        self._alone = self._environment | {"XDG_RUNTIME_DIR": str(root.parent / "alone")}

    def _time(self, event: str, *arguments: str, alone: bool = False) -> float:
        sent = {"hook_event_name": event, "session_id": "s", "prompt": sentence(self._chance), "tool_name": "Edit"}
        command, environment = [sys.executable, "-P", *arguments], self._alone if alone else self._environment

        def run() -> None:
            answer = subprocess.check_output(command, input=json.dumps(sent), env=environment, text=True)
            self._late += "not loaded" in answer

        return timed(run)

    def warm_up(self) -> None:
        """Compile the modules, and start the resident process."""
        self._time("", "-m", "brain", "-w", self._root, "digest")
        for _ in range(3):
            self._time("UserPromptSubmit", *_HOOK, self._root)
            time.sleep(1)

    def hook(self, event: str, alone: bool = False) -> Row:
        row, self._late = Row(event), 0
        for _ in range(_ROUNDS // 4 if alone else _ROUNDS):
            row.bare.append(self._time(event, *_BARE))
            row.ours.append(self._time(event, *_HOOK, self._root, alone=alone))
            time.sleep(1 if alone else 0.1)  # The work outlives the hook.
        row.name += f"{', no resident process' if alone else ''}, {self._late} late"
        return row

    def digest(self) -> Row:
        row = Row("`brain digest`, beside the same with no resident process")
        for _ in range(_ROUNDS // 2):
            command = ("-m", "brain", "-w", self._root, "digest", sentence(self._chance))
            row.bare.append(self._time("", *command, alone=True))
            row.ours.append(self._time("", *command))
        return row


def main() -> None:
    documents, messages = map(int, sys.argv[1:] or (200, 5000))
    shape = Shape(documents, observations=messages)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary, ExitStack() as load:
        root = build(Path(temporary), shape)
        with Workspace.open(root) as workspace:
            workspace.configure("memory.consolidate_minutes", "0")
            workspace.digest("index it")
        bench = Bench(root)
        bench.warm_up()
        for busy in (0, 2 * (os.cpu_count() or 1)):
            for _ in range(busy):
                process = load.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
                load.callback(process.kill)
            print(f"\n### {shape}, {busy} busy processes\n")
            print(f"| | calls | median ms | p95 | bare median | bare p95 | ratio | |\n{'|---' * 8}|")
            for event in ("SessionStart", "UserPromptSubmit", "PostToolUse"):
                print(bench.hook(event), flush=True)
            print(bench.hook("UserPromptSubmit", alone=True), bench.digest(), sep="\n", flush=True)


if __name__ == "__main__":
    main()
