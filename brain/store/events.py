"""Make the events that habits are learnt from, as fields for `observe`."""

from collections.abc import Iterator
from typing import Any

from brain.text.topics import Topics, phrase_key

TOOL_USED, TOOL_FAILED, OPENED, ASKED_ABOUT = "tool used", "tool failed", "opened", "asked about"
APPROVAL_ASKED = "asked for approval"
_MAX_PHRASE_WORDS = 4


def _event(key: str, text: str, **more: Any) -> dict[str, Any]:
    return {"text": text, "source": "agent", "kind": "event", "key": key, **more}


def tool_called(name: str, ok: bool = True, seconds: float | None = None) -> dict[str, Any]:
    """Describe a tool call. `seconds` is this call's own duration."""
    tags = [] if seconds is None else [f"{round(seconds * 1000)}ms"]
    return _event(TOOL_USED if ok else TOOL_FAILED, name, tags=tags)


def opened(doc: str) -> dict[str, Any]:
    return _event(OPENED, doc, about=doc)


def asked_about(query: str, topics: Topics) -> Iterator[dict[str, Any]]:
    """Make one event for every topic that the query touches. The query itself is not kept."""
    said = phrase_key(query[:5000])
    runs = (said[start : start + size] for start in range(len(said)) for size in range(1, _MAX_PHRASE_WORDS + 1))
    return (_event(ASKED_ABOUT, topic) for topic in dict.fromkeys(filter(None, map(topics.phrases.get, runs))))
