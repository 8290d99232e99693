"""Searching the job history. All names are invented."""

import pytest

from brain import BrainError

FILES = {
    "owners/okafor.md": "# Ada Okafor\n",
    "properties/birchwood.md": "---\nname: Birchwood\nparent: owners/okafor\n---\n"
    + "".join(f"- Birchwood gate {n} sticks\n" for n in range(12)),
    "units/birchwood/2b.md": "---\nname: 2B\nparent: properties/birchwood\n---\n",
    "properties/alder.md": "# Alder Court\n",
    "vendors/marlow.md": "# Marlow Plumbing\n",
    "vendors/hush.md": "---\nname: Hush Pest\nsensitivity: sensitive\n---\n",
}
JOBS = [
    ("plumbing", "2B", "Marlow Plumbing", "WO-1", "2026-01-10"),
    ("drains", "Alder Court", "Marlow Plumbing", "WO-2", "2026-02-10"),
    ("roofing", "Birchwood", "Tophat Roofing", "WO-3", "2026-02-20"),
    ("pests", "Birchwood", "Hush Pest", "WO-4", "2026-02-25"),
]


@pytest.fixture
def ws(workspace_with):
    ws = workspace_with(FILES)
    for job in JOBS:
        ws.log_job(*job)
    return ws


def jobs(hits):
    return [hit.id[-1] for hit in hits if hit.kind == "jobs"]


def test_jobs_are_found_by_place_vendor_topic_period_and_id_newest_first(ws):
    expected = {
        "who did we send to birchwood": "31",
        "marlow plumbing jobs": "21",
        "marlow": "21",
        "plumbing jobs": "21",
        "who fixed the toilet at birchwood 2B?": "1",
        "Okafor's work orders in January": "1",
        "when did tophat last come out": "3",
        "recent jobs": "321",
        "what was WO-2?": "2",
        "birchwood gate": "",
        "plumbing jobs at nowhere": "",
        "hush pest jobs": "",
    }
    assert {query: "".join(jobs(ws.search(query))) for query in expected} == expected


def test_jobs_share_the_hits_with_lines_and_obey_the_filters_and_the_view(ws):
    hits = ws.search("who did we send to birchwood", k=2)
    assert [hit.kind for hit in hits] == ["jobs", "notes"]
    assert hits[0].text == "Job WO-3: sent Tophat Roofing for roofing at Birchwood (properties/birchwood) on 2026-02-20"
    assert jobs(ws.search("birchwood jobs", k=1, sensitivities=("private", "sensitive"))) == ["4"]
    assert jobs(ws.search("", kinds=["jobs"], since="2026-02-01", until="2026-02-10")) == ["2"]
    assert jobs(ws.search("birchwood jobs", kinds=["notes"])) == []
    assert ws.view(sensitivities=["public"]).search("recent jobs") == []
    with pytest.raises(BrainError, match="not a kind"):
        ws.digest("birchwood", kinds=["jobs"])
