"""A real server on loopback, for the other server tests."""

import threading
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import httpx

from brain.server import RATE, tokens
from brain.server.app import build_app
from brain.server.running import Server
from brain.server.tenants import Tenants


@dataclass
class Served:
    url: str
    tenants: Tenants
    stack: ExitStack
    app: object

    def secret(self, ws, **grants):
        return tokens.create(ws.path, self.tenants.clock(), **grants)[0]

    def client(self, ws=None, secret=None, **grants):
        secret = self.secret(ws, **grants) if ws else secret
        headers = {"Authorization": f"Bearer {secret}"} if secret else {}
        client = httpx.Client(base_url=self.url, headers=headers, trust_env=False, verify=False, timeout=60)
        return self.stack.enter_context(client)


@contextmanager
def serving(path, clock, hosts=(), rate=RATE):
    tenants = Tenants(path, clock)
    app = build_app(tenants, hosts, rate)
    server = Server(app, "127.0.0.1", 0)
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        with ExitStack() as stack:
            yield Served(server.url, tenants, stack, app)
    finally:
        server.stop()
        thread.join()
        tenants.close()


def ok(response):
    assert response.status_code == 200, response.text
    return response.json()


def edit(client, *operations, **fields):
    return client.post("/v1/edits", json={"operations": operations, **fields})


def add(doc, text, section="Quirks", **fields):
    return {"op": "add", "doc": doc, "section": section, "text": text, **fields}


def observe(client, text, **fields):
    return client.post("/v1/observations", json={"observations": [{"text": text, **fields}]})
