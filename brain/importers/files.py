"""What every import does to a file before it looks for records: bound its size, unwrap it, and find its JSON."""

import codecs
import json
import os
import re
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from brain.errors import BrainError
from brain.text.encoding import decode

MAX_BYTES = 200_000_000
MAX_LINES = 2_000_000
MAX_CELLS = 25_000_000
_FENCE = re.compile(r"^```\w*(?=[^\S\n]*$)", re.MULTILINE)
_BETWEEN_VALUES = re.compile(r"[\s,\[\]]*")
# A list, or an object that does not end on its first line.
_SPREAD = re.compile(rb"\s*(?:\[|\{(?![^\r\n]*\},?[ \t]*(?:[\r\n]|\Z)))")
_OBJECT_ON_A_LINE = re.compile(rb"^[ \t]*\{.*\},?[ \t\r]*$", re.MULTILINE)


def check_count(found: int, limit: int, what: str, path: str) -> None:
    if found > limit:
        raise BrainError(f"the file has more than {limit:,} {what}", "split it, or export a shorter period", path)


def read_bytes(path: str | Path, limit: int = MAX_BYTES, stream: BinaryIO | None = None) -> bytes:
    """The file, or else the `stream` that goes by its name."""
    try:
        with nullcontext(stream) if stream else Path(path).expanduser().open("rb") as opened:
            is_over = not stream and os.fstat(opened.fileno()).st_size > limit
            # A pipe has no size until it is read.
            if not is_over and len(data := opened.read(limit + 1)) <= limit:
                return data
    except OSError as error:
        raise BrainError(f"the file cannot be read: {error.strerror}", path=str(path)) from None
    raise BrainError(f"the file is over {limit:,} bytes", "split it up", str(path))


def read_text(data: bytes, path: str) -> str:
    is_wide = data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE))
    text = (data.decode("utf-32", "replace") if is_wide else decode(data, path)[0]).lstrip("\ufeff").rstrip("\x1a")
    # Text copied from a chat or a wiki comes fenced. The lines stay, so that their numbers do.
    return _FENCE.sub("", text) if text.lstrip().startswith("```") else text


def json_values(text: str, path: str) -> Iterator[tuple[int, Any]]:
    """Values that follow one another, each with the line that it starts on. A list stands for its items."""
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


def json_lines(data: bytes, path: str) -> Iterator[tuple[int, bytes]]:
    """Each record by itself, with its line, so that one that is broken or undecodable costs no other."""
    data = data.removeprefix(codecs.BOM_UTF8)
    if b"\0" in data[:4] or data[:100].lstrip().startswith((b"```", codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = read_text(data, path).encode()
    check_count(sum(map(data.count, b",[{")), MAX_CELLS, "values", path)
    if _SPREAD.match(data):
        try:
            values = islice(json_values(read_text(data, path), path), MAX_LINES + 1)
            records = [(line, _on_one_line(value, path, line)) for line, value in values]
        except BrainError:
            if not _OBJECT_ON_A_LINE.search(data):
                raise
        else:
            check_count(len(records), MAX_LINES, "records", path)
            yield from records
            return
    check_count(max(data.count(b"\n"), data.count(b"\r")), MAX_LINES, "lines", path)
    for number, line in enumerate(data.splitlines(), 1):
        with suppress(UnicodeDecodeError):
            line = line.decode("utf-8-sig").strip().encode()
        # A list with one object to a line is JSON Lines but for its brackets and commas.
        if line not in (b"", b"[", b"]", b"\x1a"):
            yield number, line.removesuffix(b",")


def _on_one_line(value: object, path: str, line: int) -> bytes:
    try:
        return json.dumps(value).encode()
    except RecursionError:
        raise BrainError("the JSON is nested too deeply", "export it again", path, line) from None
