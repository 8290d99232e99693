"""Record which lines a caller was given, and when. Receipts hold ids and no text, and stay on this machine."""

import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from brain.store import files
from brain.text.normalize import short_hash

FOLDER = f"{files.LOCAL}/receipts"
_DAY = re.compile(r"\d{8}\.jsonl")
_LABEL = re.compile(r"~[a-z2-7]{10}")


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
        for receipt in _read(file, holding) if file.stem >= first else ():
            if since is None or receipt.at >= since:
                yield receipt


def _read(file: Path, holding: str = "") -> Iterator[Record]:
    for line in (files.read(file) or b"").splitlines():
        try:
            if holding.encode() not in line:
                continue
            fields = json.loads(line)
            receipt = Record(**fields | {"at": datetime.fromisoformat(fields["at"])})
        except (ValueError, TypeError, KeyError):
            continue
        yield receipt


def keep_only_counts(root: Path) -> None:
    """Reduce each receipt to its time, kind, counts and flags, and delete all else in the folder.

    Ids, users and turns become labels that still tell which receipts belong together. The labels' key is deleted
    last, so a run that is cut short can be repeated.
    """
    folder = root / FOLDER
    if not folder.is_dir() or folder.is_symlink():
        folder.unlink(missing_ok=True)
        return
    key_file = folder / "key"
    if not (key := (files.read(key_file) or b"").hex()):
        files.write_synced(key_file, os.urandom(16))
        key = key_file.read_bytes().hex()
    for path in sorted(set(folder.iterdir()) - {key_file}):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        elif not _DAY.fullmatch(path.name):
            path.unlink(missing_ok=True)
        elif (counts := b"".join(_counts(receipt, key) for receipt in _read(path))) != files.read(path):
            files.write_synced(path, counts, like=path)
    key_file.unlink()


def _counts(receipt: Record, key: str) -> bytes:
    def label(name: object) -> object:
        return name if not name or _LABEL.fullmatch(str(name)) else f"~{short_hash(key, str(name))}"

    given = receipt.facts if isinstance(receipt.facts, dict) else {}
    facts: dict[str, object] = {
        name: value for name, value in given.items() if value is None or isinstance(value, int | float)
    }
    facts |= {"on": label(given["on"])} if "on" in given else {}
    names = {"id": label(receipt.id), "user": label(receipt.user), "turn": label(receipt.turn)}
    fields = {**names, "at": receipt.at.isoformat(), "kind": receipt.kind, "commit": None, "lines": {}, "facts": facts}
    return b"\n" + json.dumps(fields, separators=(",", ":")).encode()


def beyond_counts(root: Path) -> Iterator[str | bytes]:
    """Yield the names in each receipt, and the bytes of every other file. Times and counts are left out."""
    for path in (root / FOLDER).rglob("*"):
        if _DAY.fullmatch(path.name):
            yield from (str(name) for r in _read(path) for name in (r.user, r.turn, *r.lines) if name)
        else:
            yield files.read(path) or b""
