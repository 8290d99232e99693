"""Logging jobs, and what the history suggests."""

import json
import shutil
from datetime import date

import pytest
from support import git

from brain import BrainError, Merge, Rename, SetField, Workspace
from brain.rules.job_history import known_topic, recent_jobs, suggest

PLACES = {
    "owners/lund.md": "# Lund\n",
    "properties/fir.md": "---\nname: Fir\nparent: Lund\n---\n",
    "properties/oak.md": "---\nname: Oak\nparent: owners/lund\n---\n",
    "properties/elm.md": "# Elm\n",
    "units/fir/1.md": "---\nparent: properties/fir\n---\n",
    "units/fir/2.md": "---\nparent: properties/fir\n---\n",
    "vendors/tapp.md": "---\nname: Tapp\n---\n",
    "vendors/piper.md": "---\nname: Piper\n---\n",
}
FILE = "_jobs/typed.csv"


@pytest.fixture
def with_jobs(workspace_with):
    return lambda *rows: workspace_with(PLACES | {FILE: "\n".join(("date,topic,place,vendor", *rows))})


def ask(ws, topic="plumbing", at="Fir", banned=(), on=None):
    def work(snapshot):
        chain = snapshot.names.chain(snapshot.names.resolve(at))[0]
        return suggest(snapshot, topic, chain, lambda vendor: vendor.name not in banned, on or snapshot.today)

    return ws._read(work)


def names(suggestion):
    return [vendor.name for vendor in suggestion.ranked]


def test_it_backs_off_from_the_property_to_its_owner_to_the_workspace(with_jobs):
    ws = with_jobs("2026-01-05,plumbing,units/fir/1,Tapp", "2026-02-05,plumbing,units/fir/2,Piper")
    found = [ask(ws, at=at) for at in ("units/fir/1", "Oak", "Elm")]
    assert [(s.scope, s.is_guess) for s in found] == [
        ("properties/fir", False),
        ("owners/lund", True),
        ("workspace", True),
    ]
    assert found[0].sentence == "From job history: Piper did 1 of 2 plumbing jobs at Fir (50%), the last on 2026-02-05."
    assert found[1].sentence.startswith("A guess from other places")


def test_subtopics_come_before_the_parent_and_siblings_never(with_jobs):
    ws = with_jobs("2026-01-05,boiler,Elm,Tapp", "2026-01-05,hvac,Fir,Piper", "2026-01-05,drains,Fir,Piper")
    assert names(ask(ws, "furnace")) == ["Tapp"]
    assert (names(ask(ws, "cooling")), ask(ws, "cooling").topic) == (["Piper"], "hvac")
    assert ask(ws, "water-heater") is None
    assert [ws._read(known_topic, topic) for topic in ("Boilers", "pest")] == [True, False]


@pytest.mark.parametrize(("day", "first"), [("2025-11-01", "Piper"), ("2025-11-02", "Piper"), ("2025-11-03", "Tapp")])
def test_two_jobs_weigh_as_much_as_one_ninety_days_later_and_then_the_latest_wins(with_jobs, day, first):
    ws = with_jobs(*[f"{day},plumbing,Fir,Tapp"] * 2, "2026-01-31,plumbing,Fir,Piper")
    assert names(ask(ws))[0] == first


def test_banned_vendors_and_later_jobs_are_left_out(with_jobs):
    ws = with_jobs("2026-01-05,plumbing,Elm,Tapp", "2026-02-05,plumbing,Fir,Piper")
    for found in (ask(ws, banned=["Piper"]), ask(ws, on=date(2026, 2, 4))):
        assert (names(found), found.total, found.scope) == (["Tapp"], 1, "workspace")


def test_jobs_follow_renames_merges_and_a_new_owner(with_jobs):
    ws = with_jobs("2026-01-05,plumbing,properties/fir,vendors/tapp", "2026-02-05,plumbing,units/fir/1,vendors/piper")
    assert ask(ws).jobs == 1
    ws.edit([Merge("Piper", "Tapp"), Rename("Fir", "Fir House")], source="human")
    (ws.path / "vendors/tapp.md").rename(ws.path / "vendors/t.md")
    found = ask(ws)
    assert (found.ranked[0].id, found.jobs, found.scope) == ("vendors/t", 2, "properties/fir-house")
    ws.edit([SetField("Fir", "parent", None)], source="human")
    assert ask(ws, at="Oak").scope == "workspace"


def test_a_logged_job_counts_at_once_once_and_in_a_clone(with_jobs, tmp_path, clock):
    ws = with_jobs()
    assert ask(ws) is None
    for _ in range(2):
        job = ws.log_job("plumber", "units/fir/1", "Newcomer", id="7", on="2026-02-01")
    assert ws._read(recent_jobs, date(2026, 2, 1)) == [job]
    assert (job.topic, ask(ws).jobs, ask(ws).ranked[0].id) == ("plumbing", 1, None)
    git(tmp_path, "clone", "-q", str(ws.path), "clone")
    with Workspace.open(tmp_path / "clone", clock) as clone:
        assert ask(clone) == ask(ws)


def test_two_copies_of_a_workspace_log_to_different_files_and_merge(with_jobs, tmp_path, clock):
    ws = with_jobs()
    ws.log_job("plumbing", "Fir", "Tapp")
    shutil.copytree(ws.path, tmp_path / "copy")
    with Workspace.open(tmp_path / "copy", clock) as copy:
        copy.log_job("plumbing", "Fir", "Tapp")
    ws.log_job("plumbing", "Fir", "Tapp")
    git(ws, "pull", "-q", "--no-rebase", "--no-edit", str(tmp_path / "copy"))
    assert ask(ws).jobs == 3


def test_a_file_saved_by_a_spreadsheet_is_read_and_not_appended_to(with_jobs):
    ws = with_jobs()
    ws.log_job("plumbing", "Fir", "Tapp", on="2026-01-25")
    (file,) = ws.path.glob("_jobs/*/log-*.csv")
    saved = file.read_text().replace(",", ";").replace("2026-01-25", "25/01/2026").replace("vendors/tapp", "Piper")
    file.write_text(saved, encoding="utf-8-sig")
    ws.log_job("plumbing", "Fir", "Tapp")
    assert (names(ask(ws)), file.read_text("utf-8-sig")) == (["Tapp", "Piper"], saved)


def test_the_highest_revision_counts_until_its_file_goes(with_jobs):
    ws = with_jobs()
    ws.log_job("plumbing", "Fir", "Tapp", id="7")
    (ws.path / FILE).write_text("date,topic,place,vendor,status,id,revision\n2026-03-02,plumbing,Fir,Tapp,Canceled,7,2")
    assert ask(ws) is None
    (ws.path / FILE).unlink()
    assert names(ask(ws)) == ["Tapp"]


def test_lint_names_a_row_that_cannot_be_read(with_jobs):
    ws = with_jobs("2026-01-05,plumbing,Fir,Tapp", "01/02/2026,plumbing,Fir,Piper")
    assert [problem.line for problem in ws.lint() if problem.path == FILE] == [3]
    assert names(ask(ws)) == ["Tapp"]


def test_the_past_and_a_rebuilt_index_give_the_same_answer(with_jobs):
    ws = with_jobs("2026-01-05,plumbing,Fir,Tapp")
    then, commit = ask(ws), git(ws, "rev-parse", "HEAD")
    ws.log_job("plumbing", "Fir", "Piper")
    now = ask(ws)
    shutil.rmtree(ws.path / ".brain/cache")
    assert (ask(ws), ask(ws.as_of(commit))) == (now, then) != (then, then)


def test_a_view_gets_no_vendor_that_it_may_not_see(with_jobs):
    ws = with_jobs("2026-01-05,plumbing,Fir,Tapp", "2026-02-05,plumbing,Fir,Piper")
    ws.edit([SetField("Piper", "sensitivity", "sensitive")], source="human")
    assert (names(ask(ws)), names(ask(ws.view()))) == (["Piper", "Tapp"], ["Tapp"])
    assert ws.view(sensitivities=["public"])._read(recent_jobs, date.min, False) == []


@pytest.mark.parametrize("job", [("", "Fir", "Tapp"), ("pest", "Firr", "Tapp"), ("pest", "Fir", None)])
def test_a_job_needs_a_topic_a_known_place_and_a_vendor(with_jobs, job):
    with pytest.raises(BrainError):
        with_jobs().log_job(*job)


def test_the_back_test_predicts_each_day_from_earlier_days_only(tmp_path, brain_cli, monkeypatch):
    old = [f"2024-01-0{day},Fir,pest,Tapp" for day in range(1, 8)]
    new = ["2025-06-01,Fir,pest,Piper"] * 2 + ["2025-06-02,Fir,pest,Piper"]
    (tmp_path / "jobs.csv").write_text("\n".join(["date,property,category,vendor", *new, *old]))
    monkeypatch.chdir(tmp_path)
    result = json.loads(brain_cli("backtest", "jobs.csv", "--json").stdout)
    assert (result["tested"], [score["correct"] for score in result["methods"]]) == (3, [0, 1, 0, 1])


def test_a_job_is_logged_with_the_names_that_a_lookup_takes(workspace_with):
    ws = workspace_with(PLACES | {"vendors/rivas.md": "# Rivas Plumbing\n"})
    job = ws.log_job("plumbing", "Fir unit 2", "Rivas")
    assert (job.place, job.vendor) == ("units/fir/2", "vendors/rivas")
