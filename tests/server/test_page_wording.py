"""The page says what an import would do, and names no path, id or line number. Every name is invented."""

import re

import pytest
from page_support import field, signed_in, words

from brain import Add, Replace, SetField

DOC = "properties/alder"
MACHINERY = re.compile(
    r"\b(?:properties|owners|vendors|units|_review)/|\.md\b|\.json|\b[Ll]ine \d+\b(?! gives)|header|parent:|\[\[vend"
)


@pytest.fixture
def ws(workspace_with):
    return workspace_with(
        {
            "workspace.md": "# Firm\n\n## Vendors\n- plumbing: [[Marlow]]\n",
            "owners/lund.md": "# Ada Lund\n\n## Approvals\n- default: always ask\n",
            "owners/vance.md": "# Bo Vance\n",
            f"{DOC}.md": "---\nparent: owners/lund\n---\n# Alder Court\n\n## Vendors\n- plumbing: [[Rivas]]\n"
            "- roofing: [[vendors/a-1]]\n\n## Quirks\n- Parking: Lot A\n- Parking: Lot B\n"
            "- Spare key: blue pot #sensitive\n- Spare key: red bucket\n",
            "vendors/a-1.md": '---\nname: "A#1 Roofing"\n---\n',
        }
    )


@pytest.fixture
def dana(ws, clock, monkeypatch):
    with signed_in(ws, clock, monkeypatch) as person:
        yield person


def said(response):
    """Return the page's words, without a line as it is stored and the exact prompt."""
    text = words(response, without="textarea|pre")
    assert not MACHINERY.search(text), text
    return text


def entry(ws, doc, start):
    return next(entry for entry in ws.read(doc).entries if entry.text.startswith(start))


def test_a_flag_quotes_the_line_that_it_means_unless_that_is_sensitive(dana, ws, clock):
    clock.advance(days=1)
    ws.edit([Replace(entry(ws, "workspace", "plumbing").id, "plumbing: [[Tapp]]")], "human")
    assert "nearer line decides: “plumbing: Rivas” in Alder Court" in said(dana.get("/docs/workspace"))
    for page in (said(dana.get(f"/docs/{DOC}")), said(dana.get("/"))):
        assert "“Parking: Lot A” has the same" in page and "A sensitive line has the same" in page
        assert "blue pot" not in page


@pytest.mark.slow
def test_a_proposal_is_worded_with_names_wherever_it_is_shown(dana, ws):
    ws.edit([SetField(DOC, "parent", "owners/vance")])
    ws.edit([Add(DOC, "Vendors", "plumbing: [[vendors/a-1]]")])
    review = said(dana.get("/review"))
    assert 'change "belongs to: Ada Lund" to "belongs to: Bo Vance"' in review and "send A#1 Roofing, then" in review
    said(dana.get("/history"))
    assert "a proposal: In Alder Court" in said(dana.post("/erase", by="text", value="Rivas"))
    said(dana.post("/erase", by="doc", value="Bo Vance"))


def test_a_vendor_whose_name_fits_no_link_is_named_in_the_rule_form(dana, ws):
    rule = {"at": DOC, "trade": "gutters", "verb": "send", "vendor": "A#1 Roofing"}
    assert "Gutters: send A#1 Roofing" in said(dana.post("/rules/form", **rule))
    assert (
        field(dana.get("/rules/form", id=entry(ws, DOC, "roofing").id).text, 'vendor" list="vendors') == "A#1 Roofing"
    )
    for page in (dana.get("/rules", at=DOC), dana.post("/try", order="the roof at alder court has lost shingles")):
        assert "A#1 Roofing" in said(page)


def test_the_preview_of_a_directory_shows_its_lines_and_its_proposals(dana, ws):
    table = "Property,Owner,Limit,Gate code\nAlder Court,Cy Dunn,5000,\nFir Row,Cy Dunn,300,7712\nFir Row,Bo Vance,,\n"
    shown = said(dana.post("/import", {"file": ("list.csv", table)}))
    waiting, at_once = shown.split("wait for your yes in Review")[1].split("What changes at once")
    assert "belongs to: Cy Dunn" in waiting and "default: over $5,000" in waiting
    assert "Fir Row (new) · details belongs to: Cy Dunn" in at_once and "default: over $300" in at_once
    assert "gives Fir Row a second owner" in shown and "7712" not in shown and ws.proposals() == []


def test_the_preview_shows_a_ban_that_a_directory_lifts(dana, ws, tmp_path):
    (tmp_path / "list.csv").write_text("Vendor,Do not use\nTapp,yes\n")
    ws.import_jobs(tmp_path / "list.csv")
    shown = dana.post("/import", {"file": ("list.csv", "Vendor,Do not use\nTapp,no\n")})
    assert "<del>never" in shown.text and "not understood" not in said(shown)
