"""Tokens: one file each in the workspace's local folder, named by the token's hash.

A token is 256 random bits, so a fast hash is enough. Nothing is cached, so a revocation holds from the next request.
"""

import base64
import hashlib
import json
import os
import re
import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from brain.editing.handle import plain_errors
from brain.errors import BrainError, NotFound
from brain.index.access import OWNER
from brain.store import files
from brain.store.observation import SOURCES
from brain.text.normalize import DEFAULT_SENSITIVITIES, SENSITIVITIES, one_line
from brain.validation import check_fields, check_known
from brain.workspace import Workspace

_FOLDER = f"{files.LOCAL}/tokens"
_SECRET = re.compile(r"brain\.([\w-]{2,400})\.[0-9a-f]{64}", re.ASCII)
_ID_CHARS = 10
_MAX_NAME_CHARS = 100


@dataclass(frozen=True)
class Token:
    """What a token's holder is and may see. An `owner` sees every user's memory."""

    id: str
    name: str
    source: str
    user: str | None
    sensitivities: tuple[str, ...]
    owner: bool
    created: datetime

    def limit(self, workspace: Workspace) -> Workspace:
        """Return the workspace as the holder may see it."""
        return workspace if self.owner else workspace.view(self.user, self.sensitivities)


def create(
    root: Path,
    now: datetime,
    name: str | None = None,
    source: str | None = None,
    user: str | None = None,
    sensitivities: Iterable[str] = (),
    owner: bool = False,
) -> tuple[str, Token]:
    """Create a token. Return its secret, which is stored nowhere, and what it grants."""
    wanted = tuple(sensitivities)
    if owner and (user is not None or wanted or source not in (None, "human")):
        raise BrainError(
            "an owner token is a person's, and has no limits", "leave out the source, user and sensitivity"
        )
    source = source or ("human" if owner else "agent")
    check_known(source, SOURCES, "{} is not a source")
    allowed = OWNER.narrowed(None, SENSITIVITIES if owner else wanted or DEFAULT_SENSITIVITIES).sensitivities
    user = None if user is None else _checked("user", user)
    name = _checked("name", name or user or ("owner" if owner else source))
    # The folder's name tells a server of many where to look, so a copied workspace opens to no token of the original.
    place = base64.urlsafe_b64encode(os.fsencode(root.name)).decode().rstrip("=")
    secret = f"brain.{place}.{secrets.token_hex(32)}"
    file = _file(root, secret)
    token = Token(
        file.stem[:_ID_CHARS], name, source, user, tuple(s for s in SENSITIVITIES if s in allowed), owner, now
    )
    stored = {field: value for field, value in vars(token).items() if field != "id"} | {"created": now.isoformat()}
    with plain_errors():
        files.local_folder(root)
        file.parent.mkdir(mode=0o700, exist_ok=True)
        files.write_synced(file, json.dumps(stored).encode() + b"\n")
        files.sync_folder(file.parent)
    return secret, token


def listed(root: Path) -> list[Token]:
    with plain_errors():
        found = filter(None, map(_read, files.inside(root, _FOLDER).glob("*.json")))
        return sorted(found, key=lambda token: (token.created, token.id))


def revoke(root: Path, id: str) -> Token:
    with plain_errors():
        for file in files.inside(root, _FOLDER).glob("*.json"):
            if (token := _read(file)) and token.id == id:
                file.unlink()
                files.sync_folder(file.parent)
                return token
    raise NotFound(f"there is no token {id[:_ID_CHARS]!r}", "`brain token list` shows the ids")


def ever_made(root: Path) -> bool:
    return (root / _FOLDER).exists()


def find(root: Path, secret: str) -> Token | None:
    return _read(_file(root, secret)) if _SECRET.fullmatch(secret) else None


def folder_name(secret: str) -> str | None:
    """The name of the folder that the token claims to be for. It is never a path."""
    if not (found := _SECRET.fullmatch(secret)):
        return None
    try:
        name = os.fsdecode(base64.urlsafe_b64decode(found[1] + "=="))
    except ValueError:
        return None
    return name if name.isprintable() and name == Path(name).name and name not in ("", "..") else None


def _checked(what: str, text: str) -> str:
    if not 0 < len(text) <= _MAX_NAME_CHARS or one_line(text) != text or not text.isprintable():
        raise BrainError(f"a token's {what} must be one plain line of 1 to {_MAX_NAME_CHARS} characters")
    return text


def _file(root: Path, secret: str) -> Path:
    return files.inside(root, _FOLDER) / f"{hashlib.sha256(secret.encode()).hexdigest()}.json"


def _read(file: Path) -> Token | None:
    """Read a token's file. A damaged one grants nothing."""
    data = files.read(file) or b""
    try:
        stored = json.loads(data)
        name, source, user, allowed = stored["name"], stored["source"], stored["user"], tuple(stored["sensitivities"])
        created = datetime.fromisoformat(stored["created"])
        return check_fields(Token(file.stem[:_ID_CHARS], name, source, user, allowed, stored["owner"] is True, created))
    except (ValueError, KeyError, TypeError, BrainError):
        return None
