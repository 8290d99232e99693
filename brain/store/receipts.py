"""Receipts: which lines a caller was given, and when. They hold ids and no text, and stay on this machine."""

import json
import os
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

from brain.documents.text import short_hash
from brain.store import files

FOLDER = f"{files.LOCAL}/receipts"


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
