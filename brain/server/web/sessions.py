"""Who is at the page: signing in, the cookie, and the guard against forms from other sites."""

import hashlib
import hmac
import secrets
from dataclasses import dataclass, field
from pathlib import Path

from fastapi import Request

from brain.server.tenants import Tenants
from brain.server.web.background import Waiting
from brain.server.web.submissions import Note, Submissions
from brain.store.git import Git
from brain.workspace import Workspace


@dataclass
class Visitor:
    """`notes` wait for the next page; `upload` is a file between its preview and its import.

    `orders` are the last that were tried. They name residents, so an address holds only their key.

    `past` is the last date looked at, with what it was opened for: opening one costs as much as indexing.
    """

    root: Path
    name: str
    form_token: str
    notes: list[Note] = field(default_factory=list)
    upload: tuple[str, bytes] | None = None
    orders: dict[str, str] = field(default_factory=dict)
    past: tuple[object, Workspace] | None = None
    waiting: Waiting = field(default_factory=Waiting)
    submissions: Submissions = field(default_factory=Submissions)


class Visitors:
    """A key is an owner's token, or one that this run of the server made for its link and keeps only in memory."""

    def __init__(self, tenants: Tenants) -> None:
        self._tenants = tenants
        self._salt = secrets.token_bytes(32)
        self._links: dict[str, Path] = {}
        self._known: dict[str, Visitor] = {}

    def link(self, url: str, root: Path) -> str:
        key = secrets.token_urlsafe(32)
        self._links[self._digest(key)] = root
        return f"{url}/signin?key={key}"

    def find(self, key: str) -> Visitor | None:
        digest = self._digest(key)
        found = None if digest in self._links else self._tenants.find(key)
        if digest not in self._links and not (found and found[1].owner):
            return None
        if digest not in self._known:
            root = found[0] if found else self._links[digest]
            name = found[1].name if found else Git(root).person().name
            self._known[digest] = Visitor(root, name, _form_token(key))
        return self._known[digest]

    def of(self, request: Request) -> Visitor | None:
        return self.find(request.cookies.get(cookie_name(request), ""))

    def forget(self, request: Request) -> None:
        """Drop what is kept for the person who signs out, such as an uploaded file."""
        self._known.pop(self._digest(request.cookies.get(cookie_name(request), "")), None)

    def _digest(self, text: str) -> str:
        return hmac.new(self._salt, text.encode(errors="replace"), hashlib.sha256).hexdigest()


def _form_token(key: str) -> str:
    """Only the key's holder can work it out, and it lasts as long as the key, so a restart spoils no open form."""
    return hmac.new(key.encode(errors="replace"), b"form", hashlib.sha256).hexdigest()


def cookie_name(request: Request) -> str:
    """Browsers share cookies between ports, and two servers on one machine must not sign each other out."""
    return f"brain-{request.url.port or 80}"
