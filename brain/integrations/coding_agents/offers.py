"""What connecting Claude Code offers to do besides. Nothing here acts: each offer names its commands."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from brain.integrations.coding_agents import claude
from brain.model import consent
from brain.model.backend import CLAUDE_CODE, split_name
from brain.workspace import Workspace


@dataclass(frozen=True)
class Offer:
    text: str
    question: str
    commands: tuple[tuple[str, ...], ...]


def offers(workspace: Workspace, folder: Path) -> Iterator[Offer]:
    """Offer to import Claude Code's own notes, and to make it the model unless the workspace has one."""
    brain, settings = ("brain", "-w", str(workspace.path)), workspace.config
    if notes := claude.own_memory(folder):
        text = f"Claude Code will not read its own notes on this project any more. They can be imported from {notes}"
        yield Offer(text, "Import them?", ((*brain, "import", str(notes)),))
    commands: list[tuple[str, ...]] = [] if settings.model else [(*brain, "config", "set", "model.name", CLAUDE_CODE)]
    if split_name(settings.model or CLAUDE_CODE)[0] == CLAUDE_CODE and not consent.is_given():
        commands.append(("brain", "config", "allow", CLAUDE_CODE))
    if commands:
        text = (
            "Memory can learn from your prompts by itself, with your Claude Code as its model and no API key.\n"
            "What it costs: when there are new messages, it runs `claude -p` in the background after a correction, at "
            f"the start and end of a conversation, and every {settings.consolidate_minutes:g} minutes. Each call takes "
            "some thousands of tokens from your Claude plan's usage limits, or is billed to ANTHROPIC_API_KEY if set.\n"
            "The consent holds for every workspace on this machine that names claude-code; "
            "`brain config allow claude-code --undo` takes it back."
        )
        yield Offer(text, "Use Claude Code as the model?", tuple(commands))
