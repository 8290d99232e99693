"""The command line. Each command parses its input, calls one method and renders the result."""

from brain.cli.app import main

__all__ = ["main"]
