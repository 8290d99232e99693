"""What a scenario declares ahead of its steps: workspaces, source documents and the host's tools."""

import re
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Literal, Self

from yaml import Node, ScalarNode

from brain.errors import BrainError
from brain.markdown.yaml_text import line_of, pairs
from brain.scenarios.reader import read

MAIN = "main"
MAX_DAYS = 36_500
# No part starts with a dot, so a scenario can write neither outside its workspace nor into git's own folder.
_FILE = re.compile(r"(?:\w[\w .-]*/)*\w[\w .-]*\.md|checks\.yaml")


def check_file(path: str) -> None:
    if len(path) > 200 or not _FILE.fullmatch(path):
        raise BrainError(f"a scenario cannot write {path[:60]!r}", "name a .md file in the workspace, or checks.yaml")


def day_of(when: str, start: date) -> date:
    """A day's number, counted from `start`, or a date."""
    try:
        day = start + timedelta(int(when)) if re.fullmatch("-?[0-9]{1,6}", when) else date.fromisoformat(when)
    except (ValueError, OverflowError):
        raise BrainError(f"I can't read {when[:40]!r} as a day", "write it like 150 or 2026-07-30") from None
    if abs((day - start).days) > MAX_DAYS or not 1970 < day.year < 2100:
        raise BrainError(f"the day {when} is out of range", "keep to the years 1971 to 2099")
    return day


@dataclass(frozen=True, kw_only=True)
class WorkspaceSetup:
    """A workspace on day 0. Its files count as a person's."""

    template: Literal["property", "general"] = "property"
    files: dict[str, str] = field(default_factory=dict)
    settings: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for path in self.files:
            check_file(path)
        for name in self.settings:
            # A scenario may come from anyone. Only whoever runs it says what may be reached.
            if re.search("model|embeddings", name, re.IGNORECASE):
                raise BrainError(f"a scenario cannot set {name}", "name a model with --model")


@dataclass(frozen=True)
class Version:
    """A source document on one day: its text, or its values by key."""

    facts: dict[str | None, str]
    line: int

    @classmethod
    def from_node(cls, node: Node) -> Self:
        given = {None: node} if isinstance(node, ScalarNode) else pairs(node)
        return cls({key: read(str, value) for key, value in given.items()}, line_of(node))


@dataclass(frozen=True, kw_only=True)
class Source:
    """A document from outside the memory. Each version arrives when the clock reaches its day."""

    source: Literal["record", "untrusted"]
    versions: dict[str, Version]
    about: str | None = None
    section: str | None = None
    workspace: str = MAIN


@dataclass(frozen=True, kw_only=True)
class HostTool:
    """A tool of the host's, which notes its arguments and returns a fixed text."""

    takes: tuple[str, ...] = ()
    returns: str = "Done."
    trusted: bool = False
    allow_sensitive: bool = False
