"""Read a file for import: limit its size, decode it, and split its JSON into records."""

import codecs
import json
import os
import re
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import islice
from pathlib import Path
from typing import IO, Any

from brain.errors import BrainError
from brain.importers.other_kinds import refuse_other_kinds
from brain.store.observation import read_json
from brain.text.encoding import decode

MAX_BYTES = 200_000_000
MAX_LINES = 2_000_000
MAX_CELLS = 25_000_000
KINDS = (
    "an import reads job histories, directories, notes, instructions files, transcripts, "
    "and the exports of ChatGPT, Claude, mem0 and the MCP memory server"
)
_FENCE = re.compile(r"^```\w*(?=[^\S\n]*$)", re.MULTILINE)
_BETWEEN_VALUES = re.compile(r"[\s,\[\]]*")
# The first bracket opens a list, or an object that does not end on its line.
_MULTILINE_JSON = re.compile(rb"[^\[{]*+(?:\[|\{(?![^\r\n]*\},?[ \t]*(?:[\r\n]|\Z)))")
_OBJECT_ON_A_LINE = re.compile(rb"^[ \t]*\{.*\},?[ \t\r]*$", re.MULTILINE)


def check_count(found: int, limit: int, what: str, path: str) -> None:
    if found > limit:
        raise BrainError(f"the file has more than {limit:,} {what}", "split it, or export a shorter period", path)


def read_bytes(path: str | Path, limit: int = MAX_BYTES, stream: IO[bytes] | None = None) -> bytes:
    """Read the file, or the `stream` that stands for it, up to `limit` bytes."""
    try:
        with nullcontext(stream) if stream else Path(path).expanduser().open("rb") as opened:
            is_over = not stream and os.fstat(opened.fileno()).st_size > limit
            # A pipe has no size until it is read.
            if not is_over and len(data := opened.read(limit + 1)) <= limit:
                refuse_other_kinds(data, str(path))
                return data
    except OSError as error:
        raise BrainError(f"the file cannot be read: {error.strerror}", path=str(path)) from None
    raise BrainError(f"the file is over {limit:,} bytes", "split it up", str(path))


def read_text(data: bytes, path: str) -> str:
    """Decode an export, without the marks that some programs put around it."""
    # Exports may be in UTF-32, which the decoder does not read because documents may not.
    is_utf32 = data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE))
    text = (data.decode("utf-32", "replace") if is_utf32 else decode(data, path)[0]).lstrip("\ufeff").rstrip("\x1a")
    # Text copied from a chat or a wiki comes fenced. The lines stay, so that their numbers do.
    return _FENCE.sub("", text) if text.lstrip().startswith("```") else text


def json_values(text: str, path: str) -> Iterator[tuple[int, Any]]:
    """Yield consecutive JSON values, each with the line that it starts on. A list stands for its items."""
    check_count(sum(map(text.count, ",[{")), MAX_CELLS, "values", path)
    decoder, start, end, line, depth = json.JSONDecoder(strict=False), 0, 0, 1, 0
    while between := _BETWEEN_VALUES.match(text, end):
        depth += between[0].count("[") - between[0].count("]")
        line, start = line + text.count("\n", start, between.end()), between.end()
        if start == len(text):
            break
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise BrainError(f"not valid JSON: {error.msg}", "export it again", path, error.lineno) from None
        except (RecursionError, ValueError):
            message = "the JSON is nested too deeply, or has an endless number"
            raise BrainError(message, "export it again", path, line) from None
        yield line, value
    if depth:
        raise BrainError("not valid JSON: the brackets do not pair up", "the file may be cut short", path, line)


def json_lines(data: bytes, path: str, line_limit: int = MAX_BYTES) -> Iterator[tuple[int, Any]]:
    """Yield each record with its line. A `BrainError` stands for a line that cannot be read, and costs no other."""
    if b"\0" in data[:8]:  # Wide characters cannot be split into lines as bytes.
        data = read_text(data, path).encode()
    check_count(sum(map(data.count, b",[{")), MAX_CELLS, "values", path)
    if _MULTILINE_JSON.match(data):
        try:
            records = list(islice(json_values(read_text(data, path), path), MAX_LINES + 1))
        except BrainError:
            if not _OBJECT_ON_A_LINE.search(data):
                raise
        else:
            check_count(len(records), MAX_LINES, "records", path)
            yield from records
            return
    check_count(max(data.count(b"\n"), data.count(b"\r")), MAX_LINES, "lines", path)
    for number, line in enumerate(data.splitlines(), 1):
        try:
            # A list with one object to a line is JSON Lines but for its brackets and commas.
            if (text := read_text(line, path).strip()) not in ("", "[", "]"):
                yield number, read_json(text.removesuffix(","), line_limit)
        except BrainError as error:
            yield number, error
