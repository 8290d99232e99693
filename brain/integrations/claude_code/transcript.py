"""Read the turns of Claude Code's transcript: what the assistant said, and each thing that it was shown."""

import json
import os
import re
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

_MAX_BYTES = 16_000_000
_REREADS = 4
_AGENT_ID = re.compile(r"[\w-]{1,100}")
Json = Mapping[str, Any]


@dataclass
class Call:
    """A tool call. A file that the prompt attached is a `Read`, and the prompt itself has no tool."""

    tool: str
    arguments: Json
    folder: str
    output: str | None = None
    # The transcript of the subagent that did the work.
    subagent: Path | None = None


@dataclass
class Turn:
    """All from one finished reply to the next, so that what an interrupted turn read counts for the one after it."""

    calls: list[Call] = field(default_factory=list)
    replies: list[str] = field(default_factory=list)
    prompt_ids: set[str] = field(default_factory=set)
    # What hooks added, memory's own digests among it.
    context: list[str] = field(default_factory=list)
    ends_with_reply: bool = False
    # False if its start, or one of its records, could not be read.
    is_whole: bool = True


def readings(file: Path, seconds: float) -> Iterator[list[Turn]]:
    """Read the turns, and a few times more over so long, since Claude Code writes the file a moment after the fact."""
    yield (turns := read_turns(file))
    for _ in range(_REREADS if turns else 0):
        time.sleep(seconds / _REREADS)
        yield read_turns(file)


def read_turns(file: Path) -> list[Turn]:
    """Read the latest turns, oldest first. A file that cannot be read has none."""
    try:
        if not file.is_file():
            return []
        with file.open("rb") as stream:
            start = stream.seek(max(0, os.fstat(stream.fileno()).st_size - _MAX_BYTES))
            lines = stream.read(_MAX_BYTES).splitlines()
    except (OSError, ValueError):
        return []
    turns = [Turn(is_whole=not start)]
    calls: dict[str, Call] = {}
    for line in filter(bytes.strip, lines):
        try:
            _take(json.loads(line), turns, calls, file)
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
            turns[-1].is_whole = False
    return [turn for turn in turns if turn.calls or turn.replies]


def _take(record: Json, turns: list[Turn], calls: dict[str, Call], file: Path) -> None:
    kind, folder, turn = record.get("type"), str(record.get("cwd") or ""), turns[-1]
    if kind == "attachment":
        _take_attachment(record["attachment"], turn, folder)
    if kind not in ("user", "assistant") or record.get("isApiErrorMessage"):
        return
    content = record["message"]["content"]
    blocks: list[Json] = [{"type": "text", "text": content}] if isinstance(content, str) else content
    for block in blocks:
        if block["type"] == "tool_result":
            call = calls.get(block["tool_use_id"]) or Call("unknown", {}, folder)
            call.output, call.subagent = "\n".join(_texts(block.get("content"))), _subagent(record, file)
            turn.calls += [call] if call.tool == "unknown" else []
        elif block["type"].endswith("tool_use"):
            calls[block["id"]] = Call(str(block["name"]), dict(block["input"]), folder)
            turn.calls.append(calls[block["id"]])
        elif block["type"] != "text":
            continue
        elif kind == "assistant":
            turn.replies.append(block["text"].strip())
        elif not record.get("isCompactSummary"):
            if turn.ends_with_reply and not record.get("isMeta"):
                turns.append(turn := Turn())
            turn.calls.append(Call("", {}, folder, str(block["text"])))
        turn.ends_with_reply = block["type"] == "text" and (kind == "assistant" or _is_aside(record, turn))
    turn.prompt_ids.update(filter(None, [record.get("promptId")]))


def _is_aside(record: Json, turn: Turn) -> bool:
    """Tell whether it is the client's own note after a finished reply, as around a compaction."""
    return turn.ends_with_reply and bool(record.get("isMeta") or record.get("isCompactSummary"))


def _take_attachment(attached: Json, turn: Turn, folder: str) -> None:
    kind, text = str(attached.get("type")), "\n".join(_texts(attached.get("content") or attached.get("prompt")))
    if kind in ("file", "directory", "pdf_reference"):
        turn.calls.append(Call("Read", {"file_path": attached.get("filename") or attached.get("path")}, folder, text))
    elif kind == "mcp_resource":
        turn.calls.append(Call(kind, {}, folder, text))
    elif kind == "queued_command":
        turn.calls.append(Call("", {}, folder, text))
    elif kind == "hook_additional_context":
        turn.context.append(text)


def _subagent(record: Json, file: Path) -> Path | None:
    result = record.get("toolUseResult")
    id = result.get("agentId") if isinstance(result, dict) else None
    folder = file.parent if file.parent.name == "subagents" else file.with_suffix("") / "subagents"
    return folder / f"agent-{id}.jsonl" if isinstance(id, str) and _AGENT_ID.fullmatch(id) else None


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        yield from (text for inner in value for text in _texts(inner))
    elif isinstance(value, dict) and value.get("type") not in ("image", "document"):
        yield from (text for name, inner in value.items() if name != "type" for text in _texts(inner))
