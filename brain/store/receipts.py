"""Record which lines a caller was given, and when. Receipts hold ids and no text, and stay on this machine."""

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from brain.store import files
from brain.text.normalize import short_hash

FOLDER = f"{files.LOCAL}/receipts"


@dataclass(frozen=True)
class Record:
    """A stored receipt. `lines` has the ids given from each document; observations stand under the empty id.

    `facts` are counts, flags and ids that depend on its kind.
    """

    id: str
    at: datetime
    kind: str
    commit: str | None
    user: str | None
    turn: str | None
    lines: Mapping[str, list[str]]
    facts: Mapping[str, Any] = field(default_factory=dict)


def write_receipt(root: Path, at: datetime, fields: Mapping[str, object]) -> str:
    """Append a receipt, without a sync, and return its id. The same call at the same time gives the same id."""
    day = f"{at.astimezone(UTC):%Y%m%d}"
    body = json.dumps({"at": at.isoformat(), **fields}, separators=(",", ":"))
    id = f"r{day}-{short_hash(body)}"
    path, flags = f"{root}/{FOLDER}/{day}.jsonl", os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)
    try:
        descriptor = os.open(path, flags, 0o600)
    except FileNotFoundError:
        (files.local_folder(root) / "receipts").mkdir(exist_ok=True)
        descriptor = os.open(path, flags, 0o600)
    try:
        # The line starts with a line end, so that a torn one cannot spoil the next.
        os.write(descriptor, f'\n{{"id":"{id}",{body[1:]}'.encode())
    finally:
        os.close(descriptor)
    return id


def read_receipts(root: Path, since: datetime | None = None, holding: str = "") -> Iterator[Record]:
    """Yield receipts, oldest day first; with `holding`, only those that mention that id. A torn line is skipped."""
    first = f"{since.astimezone(UTC):%Y%m%d}" if since else ""
    for file in sorted((root / FOLDER).glob("*.jsonl")):
        for line in (files.read(file) or b"").splitlines() if file.stem >= first else ():
            try:
                if holding.encode() not in line:
                    continue
                fields = json.loads(line)
                receipt = Record(**fields | {"at": datetime.fromisoformat(fields["at"])})
            except (ValueError, TypeError, KeyError):
                continue
            if since is None or receipt.at >= since:
                yield receipt
