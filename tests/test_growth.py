"""No call's work grows with the square of what it is given. Work is counted, and never timed."""

import subprocess
from functools import partial

import pytest
from support import git
from work import assert_linear, bullets, sentences

from brain import Add, Remove

pytestmark = pytest.mark.slow
DOC = "properties/alder"


def facts(texts, **fields):
    return [{"text": text, "source": "agent", "kind": "fact", "about": DOC, **fields} for text in texts]


def keyed(n):
    keys = sentences(n, "keys", words=1)
    lines = [f"{key}: old" + " #sensitive" * (number % 2) for number, key in enumerate(keys)]
    return "## Notes\n" + bullets(lines), [fact for key in keys for fact in facts(["new"], key=key)]


def codes(n):
    old, new = ([f"Door code for unit {unit}: {first + unit}" for unit in range(n)] for first in (4000, 7000))
    return "## Notes\n" + bullets(old), facts(new)


def additions(n):
    """An inference may not add a limit unasked."""
    limits = [f"plumbing: over ${900 + day} (from {2030 + day}-01-01)" for day in range(n)]
    return "## Notes\n" + bullets(sentences(n)), facts(limits, section="Approvals")


@pytest.mark.parametrize("disputes", [keyed, codes, additions])
def test_proposals_on_one_document(workspace_with, disputes):
    def prepare(n):
        text, pending = disputes(n)
        ws = workspace_with({f"{DOC}.md": text})
        ws.observe_many(pending)

        def propose_and_read():
            assert len(ws.consolidate().proposals) == n
            assert [proposal.stale for proposal in ws.proposals()] == [False] * n
            assert ws.consolidate().commit is None
            ws.view().proposals()
            ws.inspect(DOC)

        return propose_and_read

    assert_linear(prepare)


def test_a_lookup_beside_proposals(workspace_with):
    def prepare(n):
        days = [f"(until {2030 + number}-01-01)" for number in range(n)]
        limits = bullets(f"plumbing: over $700 {day}" for day in days)
        ws = workspace_with({f"{DOC}.md": f"## Approvals\n{limits}"})
        ws.observe_many(facts((f"plumbing: over $800 {day}" for day in days), source="human", section="Approvals"))
        assert len(ws.consolidate().proposals) == n
        assert ws.approval("plumbing", DOC, 50).answer == "not_required"
        return partial(ws.approval, "plumbing", DOC, 50)

    assert_linear(prepare)


def numbered(n, seed):
    first = 0 if seed == "old" else 1000
    return [f"The boiler in unit {first + number} was serviced" for number in range(n)]


@pytest.mark.parametrize("lines", [sentences, numbered])
def test_facts_against_earlier_removals(workspace_with, lines):
    def prepare(n):
        ws = workspace_with({f"{DOC}.md": "## Notes\n" + bullets(lines(n, "old"))})
        (ws.path / f"{DOC}.md").write_text("## Notes\n")
        git(ws, "commit", "-am", "Tidy up")
        ws.observe_many(facts([*lines(n, "new"), lines(n, "old")[-1] + " again"]))

        def consolidate():
            done = ws.consolidate()
            assert (done.applied, len(done.proposals)) == (n, 1)

        return consolidate

    assert_linear(prepare)


def test_an_import_against_earlier_removals(workspace_with, tmp_path):
    def prepare(n):
        ws, notes = workspace_with(), tmp_path / "CLAUDE.md"
        notes.write_text(bullets(sentences(8 * n, "old")))
        ws.import_memory(notes)
        ws.edit([Remove(entry.id) for entry in ws.read("workspace").entries], "human")
        notes.write_text(bullets([*sentences(n, "new"), sentences(8 * n, "old")[0]]))

        def import_again():
            ws.import_memory(notes)
            assert [entry.text for entry in ws.read("workspace").entries] == sentences(n, "new")

        return import_again

    assert_linear(prepare, size=8)


def test_lookups_over_conflicting_rules(workspace_with):
    def rules(first, n):
        limits = bullets(f"plumbing: over ${first + number}" for number in range(n))
        vendors = bullets(f"plumbing: [[{name}]]" for name in sentences(n, first, words=1))
        return f"## Approvals\n{limits}\n## Vendors\n{vendors}"

    def prepare(n):
        place = f"---\nparent: owners/okafor\n---\n{rules(5000, n)}"
        ws = workspace_with({"owners/okafor.md": rules(100, n), f"{DOC}.md": place})

        def ask():
            assert ws.approval("plumbing", DOC, 800).limit == 5000
            assert len(ws.route("plumbing", DOC).ranked) == 2 * n
            ws.lint()

        return ask

    assert_linear(prepare)


def test_many_rules_in_one_edit(workspace_with):
    def prepare(n):
        ws = workspace_with({f"{DOC}.md": "## Notes\n" + bullets(sentences(n))})
        return partial(ws.edit, [Add(DOC, "Vendors", f"never [[{name}]]") for name in sentences(n, words=1)], "human")

    assert_linear(prepare)


def test_a_documents_versions_are_not_each_parsed_whole(workspace_with):
    """The calls read the log of a file to which a person added a line in each commit, and the first has no index."""

    def prepare(n):
        ws = workspace_with({"workspace.md": "## Approvals\n- plumbing: over $100\n"})
        text = "## Approvals\n- plumbing: over $900\n\n## Notes\n- Alarm 7731 #sensitive\n" + bullets(sentences(40))
        stream = ""
        for number, line in enumerate(sentences(n, "added")):
            text += f"- {line}\n"
            stream += f"commit refs/heads/main\ncommitter Pat <pat@example.com> {1772442000 + number} +0000\ndata 0\n"
            stream += (
                "from refs/heads/main^0\n" * (number == 0) + f"M 100644 inline {DOC}.md\ndata {len(text)}\n{text}\n"
            )
        subprocess.run(["git", "fast-import", "--quiet"], cwd=ws.path, input=stream.encode(), check=True)
        git(ws, "reset", "--hard")

        def read_the_log():
            assert ws.why(ws.read(DOC).entries[1].id).author == "Pat"
            assert len(ws.view().log(DOC)) == n
            assert ws.approval("plumbing", DOC, 500).answer == "not_required"

        return read_the_log

    assert_linear(prepare, size=30)


def test_a_digest_of_pending_facts_beside_removals(workspace_with):
    def prepare(n):
        ws = workspace_with({f"{DOC}.md": "## Notes\n" + bullets(sentences(n, "old"))})
        (ws.path / f"{DOC}.md").write_text("## Notes\n" + bullets(sentences(n, "kept")))
        git(ws, "commit", "-am", "Tidy up")
        ws.observe_many(fact for key in sentences(n, words=1) for fact in facts(["the boiler"], key=key))
        assert "boiler" in ws.digest("boiler", DOC).text
        return partial(ws.digest, "boiler", DOC, budget=100_000)

    assert_linear(prepare)


def test_many_fixes_in_one_document(workspace_with):
    def prepare(n):
        typos = bullets(f"plumbng: over $300 (until {2030 + number}-01-01)" for number in range(n))
        ws = workspace_with({f"{DOC}.md": f"## Approvals\n{typos}"})
        problems = [problem for problem in ws.lint() if problem.fix]
        assert len(problems) == n
        return partial(ws.fix, problems)

    assert_linear(prepare, size=8)
