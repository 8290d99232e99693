"""Walks through a document's page in a real browser, on which no line may be lost. Every name is invented."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect
from support import texts

from brain import Add, Remove, Replace
from brain.server.web.sessions import Visitors

from .steps import press

pytestmark = pytest.mark.slow

DOC = "properties/alder"
ALDER = """---
name: Alder Court
parent: owners/lund
---
# Alder Court

## Vendors
- plumbing: [[Rapid Rooter]], then [[Drip Stop]]
- roofing: [[vendors/rooter]]

## Approvals
- default: over $500

## Access
- Front door code: 1234
- Back door code: 5678
- Safe: 9082K #sensitive #pinned
- Alarm: 7171Q #sensitive
- Dog in the yard

## Meters
| Unit | Meter | Where |
|---|---|---|
| 1A | 4410 | cellar |
| 2 | 4411 | hall |
"""
FILES = {
    f"{DOC}.md": ALDER,
    "owners/lund.md": "# Ada Lund\n",
    "owners/okoro.md": "# Tomas Okoro\n",
    "vendors/rooter.md": "---\naliases: [Rooter]\n---\n# Rapid Rooter\n\n- Phone: 555-0100\n",
    "vendors/drip.md": "# Drip Stop\n\n- Cash only\n",
    "properties/cedar-row.md": "---\nparent: owners/lund\n---\n# Cedar Row\n",
    **{f"units/cedar-row/{name.lower()}.md": f"---\nparent: Cedar Row\n---\n# {name}\n" for name in ("10", "2", "1A")},
}


def id_of(ws, start):
    return next(entry.id for entry in ws.read(DOC).entries if entry.text.startswith(start))


def retype(page, start, text):
    page.get_by_label(f"Edit: {start}").press("Enter")
    page.keyboard.press("Tab")
    page.locator("textarea:focus").fill(text)


def add(page, section, text):
    page.get_by_label(f"A new line for {section}").fill(text)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def unfold(page, summary):
    page.get_by_text(summary, exact=True).first.press("Enter")


def says(page, text):
    expect(page.locator("main")).to_contain_text(text)


def test_no_line_is_replaced_unseen(page, ws):
    page.goto(f"/docs/{DOC}")
    retype(page, "default", "default: over $900")
    ws.edit([Replace(id_of(ws, "default"), "default: over $200")], "human")
    press(page, "Save", exact=True)
    press(page, "Keep both", exact=True)
    says(page, "Only one can stand")
    assert "default: over $200" in texts(ws, DOC)
    # What was agreed to is that line, and not one that took its place since.
    ws.edit([Replace(id_of(ws, "default"), "default: over $300")], "human")
    press(page, "Replace", exact=True)
    says(page, "default: over $300")
    press(page, "Replace", exact=True)
    says(page, "Replaced 1 line")
    assert "default: over $300" in press(page, "Undo") and page.url.endswith(DOC)
    retype(page, "default", "default: over $900")
    press(page, "Save", exact=True)

    add(page, "Vendors", "Plumber: [[Ace Rooter]]")
    says(page, "plumbing: Rapid Rooter, then Drip Stop")
    page.get_by_role("link", name="Keep what is there").click()

    retype(page, "Front door", "Front door code: 4321")
    ws.edit([Remove(id_of(ws, "Front door"))], "human", author="Omar")
    press(page, "Save", exact=True)
    says(page, "this line was removed from Alder Court by Omar")
    assert "Back door" not in page.content()
    press(page, "Add mine", exact=True)

    retype(page, "Dog", "Dog in the shed")
    ws.edit([Replace(id_of(ws, "Dog"), "No pets any more")], "human")
    press(page, "Save", exact=True)
    says(page, "No pets any more")
    press(page, "Use mine", exact=True)
    assert [text for text in texts(ws, DOC) if "|" not in text and "#" not in text] == [
        "plumbing: [[Rapid Rooter]], then [[Drip Stop]]",
        "roofing: [[vendors/rooter]]",
        "default: over $900",
        "Back door code: 5678",
        "Dog in the shed",
        "Front door code: 4321",
    ]


def test_a_secret_is_shown_alone_and_keeps_its_tags_and_a_table_its_header(page, ws):
    page.goto(f"/docs/{DOC}")
    assert "9082K" not in page.content() and "7171Q" not in page.content()
    page.locator("li", has_text="Safe:").get_by_role("link", name="Show").press("Enter")
    says(page, "9082K")
    assert "7171Q" not in page.content()
    expect(page.locator("li:target textarea")).to_have_value("Safe: 9082K")
    retype(page, "Safe", "Safe: 5150K")
    press(page, "Save", exact=True)
    assert "Safe: 5150K #pinned #sensitive" in texts(ws, DOC) and "5150K" not in page.content()

    expect(page.get_by_role("columnheader")).to_have_text(["Unit", "Meter", "Where"])
    retype(page, "2 | 4411", "2 | 4499 | hall")
    press(page, "Save", exact=True)
    expect(page.locator("tbody:target").get_by_role("cell").nth(1)).to_have_text("4499")

    ws.edit([Add("owners/lund", "Notes", f"Remark number {number}") for number in range(310)], "human")
    last = ws.read("owners/lund").entries[-1]
    page.goto(f"/docs/owners/lund?line={last.line}#line-{last.line}")
    expect(page.locator("li:target")).to_contain_text(last.text)


def test_documents_are_renamed_created_merged_archived_and_deleted(page, ws):
    page.goto("/docs/vendors/rooter")
    unfold(page, "Rename")
    page.get_by_label("New name").fill("Swift Drains")
    press(page, "Rename", exact=True)
    assert page.get_by_role("heading").all_inner_texts() == ["Swift Drains"]
    assert "# Swift Drains\n" in ws.read("Rooter").text
    page.goto(f"/docs/{DOC}")
    assert page.locator(".lines .text a").all_inner_texts()[:3] == ["Swift Drains", "Drip Stop", "Swift Drains"]

    for said in ("Created.", "exists already"):
        page.goto("/")
        unfold(page, "New document")
        page.get_by_label("Name", exact=True).fill("Cedar Row")
        page.get_by_label("Type").select_option("properties")
        page.get_by_label("Belongs to").fill("Tomas Okoro")
        press(page, "Create", exact=True)
        says(page, said)
    assert {doc.parent for doc in ws.documents() if doc.name == "Cedar Row"} == {
        "owners/lund",
        "owners/okoro",
    }
    assert ws.read("units/cedar-row/2").parent == "properties/cedar-row"
    unfold(page, "Delete")
    press(page, "Delete this document…", exact=True)
    press(page, "Delete", exact=True)
    assert [doc.id for doc in ws.documents() if doc.id.startswith("properties")] == [DOC, "properties/cedar-row"]

    page.goto("/docs/properties/cedar-row")
    expect(page.locator(".chips a")).to_have_text(["1A", "2", "10"])
    unfold(page, "Delete")
    press(page, "Delete this document…", exact=True)
    says(page, "cannot be deleted while other documents are below it")
    page.goto("/docs/properties/cedar-row")
    unfold(page, "Archive")
    press(page, "Archive", exact=True)
    assert ws.read("units/cedar-row/2").archived

    page.goto("/docs/vendors/drip")
    unfold(page, "Merge into another")
    page.get_by_label("takes over its lines").fill("Swift Drains")
    press(page, "Preview the merge", exact=True)
    assert ws.read("Drip Stop").id == "vendors/drip"
    press(page, "Merge", exact=True)
    assert texts(ws, "Drip Stop") == ["Phone: 555-0100", "Cash only"]


def send_twice(page, button):
    """Send a form as a double tap does, but wait for the first answer, which is the harder case."""
    with page.expect_request(lambda request: request.method == "POST") as sent:
        press(page, button, exact=True)
    first = sent.value
    again = page.request.post(first.url, data=first.post_data, headers={"Content-Type": first.headers["content-type"]})
    return again.text()


def test_a_form_that_is_sent_twice_has_its_first_outcome(page, ws):
    ws.edit([Replace(id_of(ws, "Dog"), "Cat in the yard")])
    page.goto("/review")
    assert "Approved 1 proposal" in send_twice(page, "Approve")
    for button, said in (("Pin", "Pinned."), ("Save", "Saved.")):
        page.goto(f"/docs/{DOC}")
        retype(page, "Cat", f"Cat at {button}")
        commits = len(ws.log())
        assert said in send_twice(page, button) and len(ws.log()) == commits + 1
    page.goto("/history")
    assert "Undone." in send_twice(page, "Undo") and "Cat at Pin #pinned" in texts(ws, DOC)

    export = b"Work Order,Property,Vendor,Category,Created\n1,Heron Flats,Drip Stop,Plumbing,2026-01-05\n"
    page.goto("/import")
    page.set_input_files("input[type=file]", {"name": "jobs.csv", "mimeType": "text/csv", "buffer": export})
    press(page, "Preview", exact=True)
    press(page, "Import", exact=True)
    first = page.locator("main section").all_inner_texts()
    page.reload()
    assert page.locator("main section").all_inner_texts() == first and "Imported" in first[0]


def test_typed_text_outlives_a_restart_and_a_sign_in(page, ws, served):
    def restart():
        served.app.state.visitors = Visitors(served.tenants)

    page.goto(f"/docs/{DOC}")
    restart()
    add(page, "Access", "Bins on Sunday")
    assert "Bins on Sunday" in texts(ws, DOC)

    page.goto(served.app.state.visitors.link(served.url, ws.path))
    page.goto(f"/docs/{DOC}")
    restart()
    add(page, "Access", "Mail on Monday")
    says(page, "You are not signed in")
    expect(page.get_by_label("What you typed")).to_have_value("Mail on Monday")
    page.context.new_page().goto(served.app.state.visitors.link(served.url, ws.path))
    press(page, "Send it again", exact=True)
    assert "Mail on Monday" not in texts(ws, DOC)
    press(page, "Send it again", exact=True)
    assert "Mail on Monday" in texts(ws, DOC)

    forged = {"action": "add", "section": "Access", "text": "Forged"}
    for headers in ({}, {"Origin": "null"}):
        reply = page.request.post(f"/docs/{DOC}", form=forged, headers=headers)
        assert (reply.status, "<form" in reply.text(), "Forged" in texts(ws, DOC)) == (403, False, False)

    press(page, "Sign out", exact=True)
    says(page, "You are signed out")
    assert page.goto("/").status == 401


NGINX = """daemon off; master_process off; pid {folder}/pid; events {{}}
http {{
  access_log off;
  client_body_temp_path {folder}; proxy_temp_path {folder}; fastcgi_temp_path {folder};
  uwsgi_temp_path {folder}; scgi_temp_path {folder};
  server {{
    listen 127.0.0.1:{port} ssl;
    ssl_certificate {folder}/cert.pem; ssl_certificate_key {folder}/key.pem;
    location / {{
      proxy_pass {upstream};
      proxy_set_header Host $http_host;
      proxy_set_header X-Forwarded-Proto $scheme;
      client_max_body_size 50m;
    }}
  }}
}}
"""


@contextmanager
def tls_proxy(folder, upstream):
    nginx = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    if not (nginx and shutil.which("openssl")):
        pytest.skip("nginx and openssl are not both installed")
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    subprocess.run([*request.split(), "-keyout", "key.pem", "-out", "cert.pem"], cwd=folder, check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (folder / "nginx.conf").write_text(NGINX.format(folder=folder, port=port, upstream=upstream))
    with subprocess.Popen([nginx, "-e", "stderr", "-c", folder / "nginx.conf"]) as process:
        try:
            # It writes its id once it listens.
            while not (folder / "pid").exists():
                assert process.poll() is None
                time.sleep(0.02)
            yield f"https://127.0.0.1:{port}"
        finally:
            process.terminate()


def test_a_person_signs_in_and_out_through_a_tls_proxy(page, ws, served, tmp_path_factory):
    with tls_proxy(tmp_path_factory.mktemp("proxy"), served.url) as address:
        page.context.clear_cookies()
        page.goto(f"{address}/signin?key={served.secret(ws, name='Ines', owner=True)}")
        (cookie,) = page.context.cookies()
        assert (page.url, cookie["secure"], cookie["httpOnly"]) == (f"{address}/", True, True)
        page.goto(f"{address}/docs/{DOC}")
        add(page, "Access", "Bins on Sunday")
        assert page.url.startswith(address) and ws.log()[0].author == "Ines"
        press(page, "Sign out", exact=True)
        assert page.context.cookies() == []
