"""The hook: `python -m brain.integrations.claude_code WORKSPACE`, with the event as JSON on standard input.

It only relays. The work is done by a process of its own, which may outlive the deadline: a late prompt is still
journalled, and an index that is slow to build is ready for a later one.
"""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress

# Half a second, less what this process takes to end.
_SECONDS = 0.47


def _seconds() -> float:
    with suppress(ValueError):
        if 0 <= (seconds := float(os.environ.get("BRAIN_HOOK_SECONDS", ""))) <= 600:
            return seconds
    return _SECONDS - time.process_time()  # What it took to start.


def _relay(answers: list[bytes], accepting: threading.Lock) -> None:
    """Each whole line from the worker is a better answer than the one before. One that is in time is acknowledged."""
    with suppress(Exception):
        event = sys.stdin.buffer.read()
        # In a session of its own and without the host's pipes, or the host would wait for it or end it.
        worker = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.worker", *sys.argv[1:2]],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        if worker.stdin and worker.stdout:
            worker.stdin.write(event.replace(b"\n", b" ") + b"\n")
            worker.stdin.flush()
            for line in worker.stdout:
                if line.endswith(b"\n"):
                    with accepting:
                        answers.append(line)
                        os.write(worker.stdin.fileno(), b"\n")


def main() -> None:
    """Always exit with 0: to Claude Code, 2 means that the prompt is to be dropped."""
    try:
        # Set when brain itself runs Claude Code as its model.
        if os.environ.get("BRAIN_NO_HOOKS"):
            return
        answers, accepting = [b""], threading.Lock()
        relay = threading.Thread(target=_relay, args=(answers, accepting), daemon=True)
        relay.start()
        relay.join(_seconds())
        accepting.acquire()
        sys.stdout.buffer.write(answers[-1])
        sys.stdout.buffer.flush()
    finally:
        # An orderly exit would wait for the lock on a standard input that is still being read.
        os._exit(0)


if __name__ == "__main__":
    main()
