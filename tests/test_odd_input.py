"""One case for each kind of fault that fuzzing, or saving a file another way, has shown in a reader."""

import json
import unicodedata
from datetime import date

import pytest

from brain import BrainError
from brain.checks.file import parse_checks
from brain.config import FILE, load_config
from brain.importers.jobs import parties
from brain.importers.observations import read_observations
from brain.markdown.draft import Draft, Slot
from brain.markdown.markup import refuse_placeholder
from brain.markdown.parse import parse
from brain.markdown.sections import SectionKind
from brain.markdown.splice import splice
from brain.markdown.yaml_text import compose
from brain.rules.grammar import rewrites
from brain.rules.grammar.reader import Reader
from brain.rules.grammar.tokens import vocabulary_of
from brain.scenarios.loading import load
from brain.scenarios.matching import holds
from brain.scenarios.reader import read
from brain.store import jobs
from brain.store.commits import Message
from brain.store.observation import new_observation, stored_observation
from brain.store.proposals import read_proposal
from brain.store.templates import template_files
from brain.text import normalize as texts
from brain.times import parse_time

CONFIG = load_config(template_files("property")[FILE])
ROUTING = Reader(SectionKind.ROUTING, vocabulary_of(CONFIG))
SAID = [{"text": "one", "source": "human"}, {"text": "two", "source": "human"}]


# The input of the next five takes minutes where a reader's time grows with the square of its size, or faster.
@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("---\nname: x\na:\n" + "- b\n# c\n" * 7000 + "---\n- end\n", "end"),
        ("- a" + "\u0301\u0316" * 200_000 + "\n- end\n", "end"),
        ("- a\n" + "\n" * 90_000 + "  b\n- end\n", "end"),
    ],
    ids=["comments in a header", "combining marks", "blank lines in an item"],
)
def test_a_long_run_in_a_document_is_read(text, last):
    assert parse("d", text.encode()).entries[-1].text == last


def test_a_placeholder_is_found_after_a_long_run_of_blank_lines():
    with pytest.raises(BrainError, match=r"^'rest unchanged' is a placeholder"):
        refuse_placeholder("a" + "\n" * 100_000 + "b\n\nrest unchanged")


def test_a_long_run_of_spaces_loses_its_tag():
    assert texts.without_tag("a" + " " * 300_000 + "b #pinned", "pinned").endswith(" b")


@pytest.mark.parametrize(
    "text", ["pest: [[A]]" + ", [[B]] if busy, [[C]]" * 23 + " $5", "pest: " + "<!--" * 100_000], ids=len
)
def test_a_rule_that_could_be_read_many_ways_is_given_up(text):
    assert ROUTING.read(text).flaw


@pytest.mark.slow
def test_a_long_run_of_entries_is_removed_and_many_sections_are_added():
    draft = Draft(parse("d", b"# A\n" + b"- x\n" * 30_000))
    for slot in draft.slots:
        draft.put(slot, None)
    for number in range(5000):
        draft.put(Slot(section := draft.section(f"S{number}"), None, None), draft.entry(section, "y"))
    assert splice(draft).data.decode() == "# A\n" + "".join(f"\n## S{number}\n- y\n" for number in range(5000))


def test_a_line_that_is_too_long_gets_no_rewrite_that_would_lose_its_end():
    assert rewrites.rewrite(ROUTING, "pest: [[A]] -- " + "x" * 2000 + " end", (), lambda _: None) is None


def test_long_text_is_normalised_as_short_text_is():
    text = "Pen\u0303a 한국어 ｶﾞ ① " * 100
    assert texts.normalized("NFKC", text) == unicodedata.normalize("NFKC", text)


def test_a_switch_of_vendor_on_the_last_day_there_is_gets_no_rewrite():
    assert rewrites.rewrite(ROUTING, "pest: [[A]] until 9999-12-31, then back to [[B]]", (), lambda _: None) is None


def test_a_yaml_escape_past_unicode_is_a_problem():
    assert parse_checks(b'- digest: "\\UFFFFFFFF"\n  has: x\n')[1][0].line == 1
    document = parse("d", b'---\nname: "\\UFFFFFFFF"\nref: a:1\n---\n')
    assert (document.ref, document.problems[0].line) == ("a:1", 2)


@pytest.mark.parametrize("text", ["2026-03-14T09.30", "2026-03-14+02:00"])
def test_a_time_that_python_would_misread_is_refused(text):
    with pytest.raises(BrainError, match="time"):
        parse_time(text)


@pytest.mark.parametrize(
    ("cell", "number"), [("1.001E+03", "1001"), ("1.23457E+11", ""), ("１００１", "1001"), ("#REF!", ""), ("####", "")]
)
def test_an_order_number_that_a_spreadsheet_spoilt_is_restored_or_absent(cell, number):
    assert parties.plain_number(cell) == number


def test_a_file_of_jobs_is_read_under_a_title_with_named_months_and_decimal_revisions():
    rows, problems = jobs.read_rows("j.csv", b"Jobs\n\n" + jobs.HEADER + b"4-Mar-26,pest,a,b,,,#1,2.0,c\n, , ,\n")
    assert [(line, row.on, row.revision) for line, row in rows] == [(4, date(2026, 3, 4), 2)] and not problems


@pytest.mark.parametrize(
    ("rows", "cause"),
    [(b'2026-03-04,pest,a,"b\n2026-03-05,pest,a,c\n', "quote"), (b"2026-03-04,pest,a,b,,,#1,two,c\n", "revision")],
)
def test_a_damaged_job_is_reported_and_not_read_as_another(rows, cause):
    found, (problem,) = jobs.read_rows("j.csv", jobs.HEADER + rows)
    assert not found and problem.line == 2 and cause in problem.message


@pytest.mark.parametrize("fields", [{"tags": ["İ" * 150]}, {"id": 10**5000}], ids=["tag", "id"])
def test_what_the_journal_could_not_read_back_is_refused(fields, clock):
    with pytest.raises(BrainError, match="200 characters"):
        new_observation(SAID[0] | fields, clock(), CONFIG.zone)


def test_a_tag_reads_back_from_the_journal(clock):
    observation = new_observation(SAID[0] | {"tags": ["# Roof"]}, clock(), CONFIG.zone)
    assert stored_observation(observation._to_line()).tags == observation.tags == ("roof",)


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(SAID, indent=0),
        "\ufeff" + json.dumps(SAID, indent=2),
        "\n".join(json.dumps(one, indent=2) for one in SAID),
        "```json\n" + "\n".join(map(json.dumps, SAID)) + "\n```\n",
    ],
    ids=["unindented", "bom", "one after another", "fenced"],
)
def test_observations_are_read_in_any_layout(text):
    found = read_observations(text.encode(), "o.json", {})
    assert (found.observations, found.problems) == (SAID, [])


def test_a_bad_record_in_a_list_is_named_by_its_line_and_costs_no_other():
    found = read_observations(json.dumps([SAID[0], {"text": "x"}, SAID[1]], indent=2).encode(), "o.json", {})
    assert found.observations == SAID and [problem.line for problem in found.problems] == [6]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("indent", [None, 2])
def test_observations_are_read_in_any_encoding(encoding, indent):
    said = [{"text": "Peña’s café", "source": "human"}, SAID[1]]
    text = "".join(json.dumps(one, ensure_ascii=False, indent=indent) + "\n" for one in said).replace("\n", "\r\n")
    found = read_observations(text.encode(encoding), "o.jsonl", {})
    assert (found.observations, found.problems) == (said, [])


def test_a_line_in_another_encoding_does_not_garble_the_rest():
    data = '{"text": "ключ", "source": "human"}\n'.encode() + '{"text": "café", "source": "human"}'.encode("cp1252")
    assert [one["text"] for one in read_observations(data, "o.jsonl", {}).observations] == ["ключ", "café"]


def test_a_list_that_is_cut_short_is_refused():
    with pytest.raises(BrainError, match="brackets"):
        read_observations(json.dumps(SAID, indent=2)[:-1].encode(), "o.json", {})


@pytest.mark.parametrize(
    "change", [{"doc": 7}, {"after": []}, {"slot": "\ud800"}, {"sensitivity": "secret"}], ids=ascii
)
def test_a_proposal_with_a_damaged_target_is_refused(change):
    target = {"doc": "d", "section": "s", "slot": "x", "before": None, "after": "t", "sensitivity": "private"}
    fields = {"question": "q", "reasons": [], "operations": [], "origin": "inferred", "at": "2026-03-02", "author": "a"}
    assert read_proposal("p.json", json.dumps(fields | {"targets": [target]}).encode()).targets[0].doc == "d"
    with pytest.raises(BrainError, match="proposal"):
        read_proposal("p.json", json.dumps(fields | {"targets": [target | change]}).encode())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[memory.other]\n", "no setting 'memory.other'"),
        ("format = " + "9" * 5000, "endless number"),
        ('timezone = "' + "a/" * 2000 + 'b"', "time zone"),
        ("[monitor]\nmargin_points = inf", "must be a number"),
        ("[monitor]\nmargin_weeks = 999999", "up to 520"),
        ("[memory]\nkeep_messages_days = 999999", "up to 36,500"),
    ],
    ids=lambda value: value[:20],
)
def test_a_setting_that_would_fail_later_is_refused(text, cause):
    with pytest.raises(BrainError, match=cause):
        load_config(text.encode())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_yaml_from_a_word_processor_is_read_as_meant(encoding, tmp_path):
    (check,), problems = parse_checks(
        "-\xa0digest:\xa0terms\n\xa0\xa0lacks: [“net 30”,\xa0‘C.O.D.’]\n".encode(encoding)
    )
    assert (check.subject, check.lacks, problems) == ("terms", ("net 30", "C.O.D."), [])
    (file := tmp_path / "s.yaml").write_text("about:\xa0“Peña”\nsteps:\n- recalled: {query: a, has: b}\n", encoding)
    assert load(file).about == "Peña"
    assert holds("Marlow's\nPlumbing", "Marlow’s\xa0plumbing")


@pytest.mark.parametrize(
    ("text", "said"),
    [("a: [“b, c”]", "curly"), ("a: b #pinned", "comment"), ('a: "\\ud800"', "escape"), ("a:\n\tb: c", "not tabs")],
)
def test_yaml_that_would_be_read_as_something_else_is_refused(text, said):
    with pytest.raises(BrainError) as refusal:
        read(dict[str, tuple[str, ...]], compose(text.encode()))
    assert said in refusal.value.message + refusal.value.hint


def test_an_id_that_a_table_made_a_decimal_is_the_same_id(clock):
    assert new_observation(SAID[0] | {"id": 7.0}, clock(), CONFIG.zone).id == "7"


def test_a_transcript_saved_another_way_adds_nothing(workspace_with, brain_cli, tmp_path):
    turns = [{"type": "snapshot"}, *({"role": "user", "content": text} for text in ("yes", "Ines's kiln", "yes"))]
    turns[1]["timestamp"] = "2026-03-01T09:00:00Z"
    (file := tmp_path / "chat.json").write_text("\n".join(map(json.dumps, turns)))
    ws = workspace_with()
    assert json.loads(brain_cli("-w", ws.path, "import", file, "--json").stdout)["imported"] == 3
    file.write_text(json.dumps(turns, indent=2).replace("'", "’").replace("T09:00:00Z", " 10:00+01"), "utf-16")
    assert ws.import_memory(file).imported == 0


@pytest.mark.parametrize("record", [{"text": "The kiln", "source": "human", "kind": "fact"}, {"memory": "The kiln"}])
def test_no_record_of_an_untrusted_import_is_trusted(record, workspace_with, tmp_path):
    (file := tmp_path / "m.jsonl").write_text(json.dumps(record))
    ws = workspace_with()
    ws.import_memory(file, source="untrusted")
    assert [hit.origin for hit in ws.search("kiln")] == ["untrusted"]


def test_lint_names_a_date_that_does_not_date_a_note(workspace_with):
    notes = [
        "(until 31/08/2027)",
        "(through Aug 31, 2027)",
        "(until 2027-08-31)",
        "(from 12 Elm St)",
        "(from 1773480600)",
    ]
    text = (
        "## Notes\n"
        + "".join(f"- Tent {note}\n" for note in notes)
        + "## Vendors\n- pest: [[A]] (until Aug 31, 2027)\n"
    )
    problems = workspace_with({"a.md": text}).lint()
    assert [problem.line for problem in problems if "no effect on a note" in problem.message] == [2, 3]


def test_a_word_that_only_starts_like_a_month_is_none():
    assert ROUTING.read("pest: [[A]] (until Sept. 3, 2027)").rules[0].end == date(2027, 9, 3)
    assert ROUTING.read("pest: [[A]] (until Decking 3, 2027)").flaw


@pytest.mark.parametrize(
    "fields",
    [
        "name: a\nsensitivty: sensitive",
        "name: a\n sensitivity: sensitive",
        "name: a\nSensitivity = sensitive",
        "  name: a\n  sensitivity: sensitive",
    ],
)
def test_a_slip_in_the_header_does_not_expose_a_sensitive_document(fields):
    document = parse("d", f"---\n{fields}\n---\n- Gate code: 4471\n".encode())
    assert {entry.sensitivity for entry in document.entries} == {"sensitive"}
    assert document.problems[-1].line == 3


@pytest.mark.parametrize("change", [{"strength": [10**400]}, {"strength": [float("inf")]}, {"doc": "\ud800"}])
def test_a_commit_whose_trailers_the_index_could_not_hold_counts_as_a_persons(change):
    claim = {"id": "i", "doc": "Peña", "print": "p", "origin": "stated", "at": "2026-03-02", "strength": [1, 14]}
    opening = "Add\n\nBrain-Source: agent\nBrain-Wrote: "
    assert Message.parse(opening + json.dumps(claim)).wrote[0].doc == "Peña"
    assert Message.parse(opening + json.dumps(claim | change)) == Message("Add")
