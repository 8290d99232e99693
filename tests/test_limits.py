"""Input past a limit of docs/limits.md is refused with an error that names the limit, and nothing is written."""

import pytest
from anthropic.tools import ToolError
from fuzz_limits import CASES, refusal_of
from fuzz_targets import TARGETS
from server_support import serving
from support import commits, git

from brain import BrainError
from brain.importers.jobs import catalogue
from brain.integrations.anthropic import MemoryTool
from brain.markdown.parse import parse


@pytest.mark.slow
@pytest.mark.parametrize("kind", dict.fromkeys(name.partition(":")[0] for name in CASES))
def test_input_past_a_limit_is_refused(kind, workspace_with):
    ws = workspace_with()
    before = commits(ws)
    for name, case in CASES.items():
        if name.startswith(kind):
            assert case.refusal in refusal_of(case, ws, case.make()), name
    assert (commits(ws), git(ws, "status", "--porcelain")) == (before, "")


@pytest.mark.parametrize(
    "text", ["x" * 4 * 2**20, "\n" * 99_999 + "- x\n", "- " * 50 + "x", f"# {'x' * 2000}\n- x"], ids=len
)
def test_a_document_at_a_limit_is_read(text):
    document = parse("d", text.encode())
    assert (len(document.entries), document.problems) == (1, ())


def test_an_import_that_would_create_too_many_documents_creates_none(workspace_with, tmp_path, monkeypatch):
    monkeypatch.setattr(catalogue, "_MAX_NEW", 2)
    (file := tmp_path / "vendors.csv").write_text("Vendor,Trades\nMarlow,pest\nVolta,pest\nOkoro,pest\n")
    ws = workspace_with()
    with pytest.raises(BrainError, match="more than 2 documents"):
        ws.import_jobs(file)
    assert not (ws.path / "vendors").exists()


def test_a_file_of_the_memory_tool_is_bounded(workspace_with):
    with pytest.raises(ToolError, match="100,000 characters"):
        MemoryTool(workspace_with()).call({"command": "create", "path": "/memories/a.md", "file_text": "x" * 100_001})


def test_a_batch_over_http_is_bounded(workspace_with, clock):
    ws = workspace_with()
    with serving(ws.path, clock) as served:
        answer = served.client(ws).post("/v1/observations", json={"observations": [{"text": "a"}] * 1001})
    assert answer.status_code == 422 and "1000" in answer.text


def test_the_fuzzer_still_fits_the_readers():
    """Each target asserts for itself that what it reads can be written and read back."""
    for name, (read, seeds) in TARGETS.items():
        refused = 0
        for seed in seeds:
            try:
                read(seed.encode())
            except BrainError:
                refused += 1
        assert refused < len(seeds), name
