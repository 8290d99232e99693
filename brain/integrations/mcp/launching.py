"""How a client starts the server."""

import sys
from pathlib import Path
from typing import Any

# This very interpreter, since a client has a PATH of its own; -P, since a project may have a folder named brain.
PYTHON = (sys.executable, "-P", "-m")


def server_entry(workspace: Path) -> dict[str, Any]:
    """The value for `mcpServers` in a client's settings."""
    return {"command": PYTHON[0], "args": [*PYTHON[1:], "brain", "-w", str(workspace), "mcp"]}
