"""Whether a `brain.toml` may start Claude Code. The answer is kept with the user's settings, in no workspace."""

import os
from pathlib import Path

from brain.model.failures import ModelError

HINT = "run `brain config allow claude-code` to let it use your Claude account, or pass --model claude-code"


def file() -> Path:
    # A relative folder could lie in a clone.
    folder = Path(os.environ.get("XDG_CONFIG_HOME", ""))
    return (folder if folder.is_absolute() else Path.home() / ".config") / "brain" / "allow-claude-code"


def is_given() -> bool:
    return os.path.isfile(file())


def give() -> None:
    file().parent.mkdir(parents=True, exist_ok=True)
    file().write_text("While this file exists, a brain.toml may name claude-code as its model.\n", "utf-8")


def withdraw() -> None:
    file().unlink(missing_ok=True)


def require() -> None:
    if not is_given():
        raise ModelError("brain.toml names Claude Code as its model, which is not allowed on this machine yet", HINT)
