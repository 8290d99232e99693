"""The check that YAML passes before it is loaded: aliases and nesting let a small text take any time or stack."""

import math
from typing import Any

import yaml

from brain.errors import BrainError

MAX_DEPTH = 12
MAX_REPEATED_CHARS = 100_000


def check_shape(text: str, loader: Any = yaml.BaseLoader, is_plain: bool = False) -> None:
    """With `is_plain`, aliases and tags are refused outright. Faults of syntax are left as `yaml.YAMLError`."""
    opened: list[tuple[str | None, float]] = []
    sizes: dict[str | None, float] = {}
    size = repeated = 0.0
    line = 1
    try:
        for event in yaml.parse(text, loader):
            line = event.start_mark.line + 1 if event.start_mark else line
            if is_plain and (isinstance(event, yaml.AliasEvent) or getattr(event, "tag", None)):
                raise BrainError("aliases and tags are not allowed", "write the value out", line=line)
            if isinstance(event, yaml.AliasEvent):
                size += sizes.get(event.anchor, 0)
                repeated += sizes.get(event.anchor, 0)
            elif isinstance(event, yaml.ScalarEvent):
                sizes[event.anchor] = len(event.value) + 1
                size += len(event.value) + 1
            elif isinstance(event, yaml.CollectionStartEvent):
                opened.append((event.anchor, size))
                sizes[event.anchor] = math.inf  # Until it ends, an alias to it would hold itself.
                size += 1
            elif isinstance(event, yaml.CollectionEndEvent):
                anchor, before = opened.pop()
                sizes[anchor] = size - before
            if len(opened) > MAX_DEPTH:
                raise BrainError(f"this is nested over {MAX_DEPTH} deep", "write it flatter", line=line)
            if repeated > MAX_REPEATED_CHARS:
                message = f"aliases repeat over {MAX_REPEATED_CHARS:,} characters"
                raise BrainError(message, "write the values out", line=line)
    except (ValueError, OverflowError):  # PyYAML passes on what `chr` and `int` raise.
        raise BrainError("an escape or a version number is out of range", "use single quotes", line=line) from None
