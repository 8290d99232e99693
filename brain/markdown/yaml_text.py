"""Read YAML that people type as text: `02134` and `no` stay as they are."""

import math
import re
from collections.abc import Collection
from typing import Any

import yaml

from brain.errors import BrainError
from brain.text.encoding import decode
from brain.validation import check_known

MAX_BYTES = 256_000
MAX_DEPTH = 12
MAX_REPEATED_CHARS = 100_000
QUOTE_HINT = "put straight quotes around a value that holds a colon, a comma, a # or [[brackets]]"
# Text copied from a web page has no-break spaces where YAML needs plain ones.
_HARD_SPACES = re.compile(r"(?:^|(?<=[:,-]))[ \xa0]+", re.MULTILINE)
_CUT_AT_HASH = re.compile(r"[ \t]+#\S")
_CURLY_QUOTED = re.compile(r"“([^“”]*)”|‘([^‘]*)’")


def compose(data: bytes, is_plain: bool = False) -> yaml.Node | None:
    """Parse a file into nodes; None if it holds nothing. Errors have a line, and the caller knows the path."""
    if len(data) > MAX_BYTES:
        raise BrainError(f"the file is over {MAX_BYTES:,} bytes", "keep what matters most", line=1)
    text = _HARD_SPACES.sub(lambda spaces: " " * len(spaces[0]), decode(data, "")[0])
    try:
        check_shape(text, is_plain=is_plain)
        node: yaml.Node | None = yaml.compose(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        cause = ", ".join(filter(None, [error.context, error.problem]))
        hint = "indent with spaces, not tabs" if "'\\t'" in cause else QUOTE_HINT
        hint = "delete the ``` lines" if "'`'" in cause and text.lstrip().startswith("```") else hint
        raise BrainError(f"this is not valid YAML: {cause}", hint, line=mark.line + 1 if mark else 1) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise BrainError("there is a control character", "delete it", line=line) from None
    return node


def line_of(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1


def text_of(node: yaml.Node) -> str:
    """Read a scalar's text. One that YAML would misread is refused, or a check's `lacks` could never fail."""
    if not isinstance(node, yaml.ScalarNode):
        raise BrainError("a value must be text", QUOTE_HINT, line=line_of(node))
    text: str = node.value
    if re.search("[\0\ud800-\udfff]", text):
        raise BrainError("the value holds an escape that is no character", line=line_of(node))
    if node.style:
        return text
    if _CUT_AT_HASH.match(node.end_mark.buffer or "", node.end_mark.pointer):
        hint = f"{QUOTE_HINT}; start a comment with '# '"
        raise BrainError("YAML takes the rest of this value for a comment", hint, line=line_of(node))
    if text.startswith("“") and "”" not in text:
        raise BrainError("YAML does not know curly quotes", QUOTE_HINT, line=line_of(node))
    return text[1:-1] if _CURLY_QUOTED.fullmatch(text) else text


def pairs(node: yaml.Node, known: Collection[str] | None = None) -> dict[str, yaml.Node]:
    """Read a mapping whose keys are all different and, if `known` is given, all among those."""
    if isinstance(node, yaml.ScalarNode) and not node.value:
        return {}
    if not isinstance(node, yaml.MappingNode):
        raise BrainError("expected `key: value` pairs", line=line_of(node))
    found: dict[str, yaml.Node] = {}
    for key, value in node.value:
        if not (name := text_of(key)).strip():
            raise BrainError("the key is empty", QUOTE_HINT, line=line_of(key))
        if name in found:
            hint = "YAML would keep only the last; write several values as a list: [one, two]"
            raise BrainError(f"{name[:60]!r} is given twice", hint, line=line_of(key))
        if known is not None:
            hint = f"the fields are {', '.join(known) or '(none)'}; {QUOTE_HINT}"
            check_known(name, known, "there is no field {} here", hint, line_of(key))
        found[name] = value
    return found


def check_shape(text: str, loader: Any = yaml.BaseLoader, is_plain: bool = False) -> None:
    """Bound aliases and nesting, which let a small text take any time or stack.

    With `is_plain`, aliases and tags are refused outright. Faults of syntax are left as `yaml.YAMLError`.
    """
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
