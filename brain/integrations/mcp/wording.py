"""The MCP server's prompts and tool definitions, read from the files in prompts/."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field

from brain.agent.prompting import TOOLS as _LOOP_TOOLS
from brain.prompts import Prompts
from brain.text.normalize import one_line
from brain.workspace import Workspace

READING = ("digest", "read", "route", "approval")
_FOR_RULES = ("route", "approval")
_ADDING = ("add", "create")
CHANGING = ("replace", "remove", "update_document")
_MAX_LISTED = 50
prompt = Prompts(__file__)
_DEFINED = {"digest": tomllib.loads(prompt.read("digest.toml")), **_LOOP_TOOLS}
TOOLS = {name: _DEFINED[name] for name in (*READING, *_ADDING, *CHANGING)}


@dataclass(frozen=True)
class ToolSet:
    """Which tools a client is offered, and under which names."""

    has_rules: bool = True
    renamed: Mapping[str, str] = field(default_factory=dict)

    @property
    def names(self) -> dict[str, str]:
        """Map the name that the client sees to the tool's own."""
        return {self.renamed.get(name, name): name for name in TOOLS if self.has_rules or name not in _FOR_RULES}

    def instructions(self) -> str:
        text = prompt("instructions", rules=f"{prompt('rules')}\n" if self.has_rules else "")
        for name, other in self.renamed.items():
            text = text.replace(f"`{name}`", f"`{other}`")
        return text


def directory(view: Workspace) -> str:
    """List the documents, those nearest the top first."""
    found = sorted(view.documents(), key=lambda listing: (listing.id.count("/"), listing.id))
    names = [f"{listing.id} ({one_line(listing.name)[:80]})" for listing in found[:_MAX_LISTED]]
    more = f", and {len(found) - _MAX_LISTED:,} more" if len(found) > _MAX_LISTED else ""
    return f"Documents: {', '.join(names) or 'none'}{more}"
