"""The command line. Each command parses its input, calls one method and renders the result."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence

__all__ = ["main"]


def main(arguments: Sequence[str] | None = None) -> None:
    """Run one command. Without `arguments` it is the process's own, and the process is tuned for a short life."""
    if arguments is None:
        # Imports and indexing make many objects and few cycles, and nothing needs collecting on the way out.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
        # Typer checks options with pydantic, which would read every installed package's metadata for plugins.
        os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
        from brain.cli.forwarding import forwarded

        if forwarded(sys.argv[1:]):
            sys.exit(0)
    from brain.cli.app import run

    run(arguments)
