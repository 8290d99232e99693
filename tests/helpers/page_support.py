"""A person who is signed in to the page, over plain HTTP."""

import html
import re
from contextlib import contextmanager

from server_support import serving

from brain.server.web import background


class Person:
    def __init__(self, client):
        self.client = client
        self.token = field(client.get("/erase").text, "token")

    def get(self, path, **query):
        return self.client.get(path, params=query)

    def post(self, path, files=None, **fields):
        return self.client.post(path, data={"token": self.token, **fields}, files=files)


def field(page, name):
    return html.unescape(re.search(rf'name="{name}" value="([^"]*)"', page)[1])


def words(response, without=None):
    text = re.sub(rf"(?s)<({without})\b.*?</\1>", "", response.text) if without else response.text
    return " ".join(html.unescape(re.sub("<[^>]+>", "", text)).split())


@contextmanager
def signed_in(ws, clock, monkeypatch):
    monkeypatch.setattr(background, "PATIENCE_SECONDS", 60)
    with serving(ws.path, clock) as served:
        client = served.client()
        client.follow_redirects = True
        client.get("/signin", params={"key": served.secret(ws, name="Dana", owner=True)})
        yield Person(client)
