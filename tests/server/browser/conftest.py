"""One browser and one server for all the walks. Each walk has a workspace and a sign-in of its own."""

import shutil
from contextlib import closing
from dataclasses import replace

import pytest
from playwright.sync_api import sync_playwright
from server_support import serving

from brain.server.tenants import Tenants
from brain.server.web import background
from brain.server.web.sessions import Visitors


@pytest.fixture(scope="package")
def browser():
    found = next(
        filter(None, map(shutil.which, ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"))),
        None,
    )
    if found is None:
        pytest.skip("there is no Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    unused = tmp_path_factory.mktemp("unused")
    (unused / "brain.toml").touch()
    with serving(unused, None) as served:
        yield served


@pytest.fixture
def ws(request, workspace_with):
    return workspace_with(request.module.FILES)


@pytest.fixture
def served(server, ws, clock, monkeypatch):
    monkeypatch.setattr(background, "PATIENCE_SECONDS", 60)
    with closing(Tenants(ws.path, clock)) as tenants:
        server.app.state.tenants, server.app.state.visitors = tenants, Visitors(tenants)
        yield replace(server, tenants=tenants)


@pytest.fixture
def page(request, browser, ws, served):
    options = getattr(request.module, "BROWSER", {})
    with browser.new_context(base_url=served.url, ignore_https_errors=True, **options) as context:
        context.set_default_timeout(60_000)  # The first call to a model loads its SDK.
        # Signed in without the cost of drawing Home.
        context.request.get(f"/signin?key={served.secret(ws, name='Dana', owner=True)}", max_redirects=0)
        yield context.new_page()
