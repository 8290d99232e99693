"""Importing job history and directories into a workspace."""

import json

import pytest
from support import FILES, commits, git, hand_edit, texts

from brain import Add, BrainError, Merge, Rename

GROUPED = """Work Order Number,Job Description,Instructions,Status,Unit,Primary Resident,Created At,Vendor

"-> Fir House - West - 9 Fir St Salem, OR 97301",,,,,,,
71-1,"Toilet runs
all night",,Completed,02,"Quill, Una",03/04/2025,"Tapp Plumbing, Inc"
72-1,,No hay luz en la cocina,Work Done,2,,03/05/2025,"Volta, Ines"
73-1,Faucet drips,,Canceled,2,,03/06/2025,Drip Bros
74-1,Bulb out,,New,,,03/07/2025,
,,,,,,,
Total,,,,,,,
"""
HEADER = "Job Number,Date,Property,Category,Vendor,Status\n"


@pytest.fixture
def ws(workspace_with):
    return workspace_with()


@pytest.fixture
def load(tmp_path):
    def run(ws, content, **options):
        file = tmp_path / "export"
        file.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
        return ws.import_jobs(file, **options)

    return run


def reasons(result):
    return {skipped.reason: skipped.lines for skipped in result.reasons}


def ids(ws, type):
    return [listing.id for listing in ws.documents(type)]


def stored(ws):
    return "".join(file.read_text("utf-8") for file in sorted(ws.path.glob("_jobs/*/*.csv")))


def test_a_grouped_export_gives_jobs_and_documents_in_one_commit(ws, load):
    before = commits(ws)
    result = load(ws, GROUPED)
    assert (result.imported, result.skipped, commits(ws)) == (2, 2, before + 1)
    assert reasons(result) == {"cancelled": (7,), "no vendor": (8,)}
    assert [d.name for d in ws.documents("vendor")] == ["Ines Volta", "Tapp Plumbing, Inc"]
    assert ids(ws, "unit") == ["units/fir-house-west/02", "units/fir-house-west/2"]
    assert "2025-03-05,electrical,units/fir-house-west/2,vendors/ines-volta," in stored(ws)
    assert git(ws, "status", "--porcelain") == ""


def test_residents_and_request_text_stay_out_of_git(ws, load):
    load(ws, GROUPED)
    history = git(ws, "log", "-p")
    assert "Tapp" in history
    assert [word for word in ("Quill", "all night", "cocina") if word in history] == []


def test_a_dry_run_reports_the_same_and_changes_nothing(ws, load):
    before = commits(ws)
    preview = load(ws, GROUPED, dry_run=True)
    assert (commits(ws), ids(ws, "property"), stored(ws)) == (before, [], "")
    result = load(ws, GROUPED)
    assert (preview.imported, preview.reasons, preview.created) == (result.imported, result.reasons, result.created)


def test_a_later_export_cancels_and_reassigns_and_an_older_one_does_not_take_that_back(ws, load):
    load(ws, GROUPED)
    later = load(ws, GROUPED.replace("Work Done", "Canceled").replace('"Tapp Plumbing, Inc"', "Piper"))
    assert (later.imported, later.updated) == (0, 2)
    again = load(ws, GROUPED)
    assert (again.imported, again.updated, again.commit) == (0, 0, None)


def test_rows_without_a_number_count_once_each_however_exports_overlap(ws, load):
    header, row = "date,place,trade,vendor\n", "2025-03-04,Fir,plumbing,Tapp\n"
    assert load(ws, header + row * 2).imported == 2
    assert load(ws, header + "2025-03-01,Fir,pest,Tapp\n" + row * 3).imported == 2


def test_two_spreadsheets_may_number_their_rows_alike(ws, load):
    header = "id,date,place,trade,vendor\n"
    results = [load(ws, f"{header}1,2025-03-{day},Fir,plumbing,Tapp\n").imported for day in ("04", "20", "20")]
    assert results == [1, 1, 0]


def test_a_purchase_order_of_many_lines_is_one_job(ws, load):
    result = load(
        ws,
        "Purchase Order Number,Property,Description,GL Account,Vendor,Approval Status,Created At\n"
        "5,Fir,Labour,6100 - Repairs,Tapp,Approved,03/04/2025\n"
        "5,Fir,Parts,6142 - Plumbing,Tapp,Approved,03/04/2025\n",
    )
    assert (result.imported, reasons(result)) == (1, {"another line of the same order": (3,)})
    assert ",plumbing," in stored(ws)


def test_a_logged_job_is_not_imported_again(workspace_with, load):
    ws = workspace_with(FILES)
    ws.log_job("plumbing", "Alder", "Tapp", id="17")
    result = load(ws, HEADER + "17,2026-03-01,Alder Court,plumbing,Tapp,Completed\n")
    assert (result.imported, result.updated) == (0, 0)


def test_a_row_corrected_by_hand_outlasts_the_export(ws, load):
    export = HEADER + "1,2025-03-04,Fir,plumbing,Tapp,\n"
    load(ws, export)
    (file,) = ws.path.glob("_jobs/*/*.csv")
    file.write_text(file.read_text().replace("vendors/tapp", "Piper"))
    assert load(ws, export).updated == 0
    assert "vendors/tapp" not in stored(ws)


def test_near_names_and_namesakes_at_other_addresses_stay_apart(ws, load):
    export = HEADER + (
        '1,2025-03-04,"Oak - 1 Oak St Salem, OR 97301",pest,Tigran Pest,\n'
        '2,2025-03-04,"Oak - 7 Elm St Bend, OR 97701",pest,Tigrane Pest,\n'
    )
    assert len(load(ws, export).created) == 4
    header, *rows = export.splitlines(keepends=True)
    assert load(ws, header + "".join(reversed(rows))).commit is None
    assert "merge the two" in load(ws, HEADER + "3,2025-03-04,Fir,pest,Tigran Pests,\n").warnings[0]


def test_a_ref_finds_its_document_under_any_name(workspace_with, load):
    ws = workspace_with(FILES)
    order = {"work_order_number": "1", "created_at": "2025-03-04T10:00:00Z", "vendor_trade": "Plumbing"}
    order |= {"property_name": "The Alders", "property_id": 1042, "vendor": "Tapp", "vendor_id": 1042}
    result = load(ws, {"results": [order], "next_page_url": "/page/2"})
    assert result.created == ("vendors/tapp",)
    assert "one page of several" in result.warnings[0]
    assert ws.read("appfolio:1042").id == "properties/alder"
    assert load(ws, [order | {"work_order_number": "2", "vendor": "Tapp & Co"}]).created == ()
    assert len(load(ws, [order | {"work_order_number": "3", "vendor_id": 7}]).created) == 1


def test_renamed_and_merged_documents_are_not_made_again(ws, load):
    export = HEADER + "1,2025-03-04,Fir,plumbing,Tapp,\n2,2025-03-04,Fir,plumbing,Tap Co,\n"
    load(ws, export)
    ws.edit([Rename("Fir", "Fir House"), Merge("Tap Co", "Tapp")], source="human")
    assert load(ws, export).commit is None


def test_a_document_that_a_person_deleted_stays_deleted(ws, load):
    load(ws, HEADER + "1,2025-03-04,Fir,plumbing,Tapp,\n")
    (ws.path / "vendors/tapp.md").unlink()
    result = load(ws, HEADER + "1,2025-03-04,Fir,plumbing,Tapp,\n2,2025-03-05,Fir,plumbing,Tapp,\n")
    assert (result.imported, result.updated, ids(ws, "vendor")) == (1, 0, [])


def test_propertyware_orders_take_their_trade_from_the_description(ws, load):
    order = {"id": 9, "number": 31, "buildingID": 55, "portfolioID": 4, "unitIDs": [], "location": "LUND | Fir House"}
    order |= {"category": "General Maintenance", "type": "Service Request", "description": "Sink is clogged"}
    order |= {"assignedVendors": [{"id": 8, "name": "Tapp"}], "createdDateTime": "2025-03-04T10:00:00Z"}
    assert load(ws, [order, order | {"id": 10, "number": 32, "assignedVendors": []}]).imported == 1
    assert [(d.name, d.ref, d.parent) for d in ws.documents("property")] == [
        ("Fir House", "propertyware:55", "owners/portfolio-4")
    ]
    assert ",drains," in stored(ws)


def directory(limit, owner="Okafor, Ada"):
    return [{"property_name": "Fir", "property_id": 3, "owners": owner, "maintenance_limit": limit}]


def test_a_property_directory_gives_owners_and_limits_as_records(ws, load):
    load(ws, directory("1500.00"))
    assert [(e.text, e.origin) for e in ws.read("Fir").entries] == [("default: over $1,500", "record")]
    assert ws.documents("property")[0].parent == "owners/ada-okafor"
    assert load(ws, directory("1500.00")).commit is None
    load(ws, directory("250.50", "Lund, LLC"))
    assert (texts(ws, "Fir"), ws.documents("property")[0].parent) == (["default: over $250.50"], "owners/lund-llc")


@pytest.mark.parametrize("limit", ["0.00", "1.500", "lots"])
def test_a_limit_that_is_unset_or_unclear_gives_a_warning_and_no_rule(ws, load, limit):
    assert len(load(ws, directory(limit)).warnings) == 1
    assert texts(ws, "Fir") == []


def test_a_directory_asks_before_it_changes_a_persons_limit(ws, load):
    load(ws, directory(None))
    ws.edit([Add("Fir", "Approvals", "default: over $100")], source="human")
    assert len(load(ws, directory("900")).proposals) == 1
    assert texts(ws, "Fir") == ["default: over $100"]


def test_the_same_directory_does_not_undo_what_was_stated_since(ws, load, clock):
    load(ws, directory("900"))
    clock.advance(days=1)
    said = ws.observe("Fir's limit is 100 now", source="human")
    ws.edit([Add("Fir", "Approvals", "default: over $100")], evidence=said)
    clock.advance(days=1)
    load(ws, directory("900"))
    assert texts(ws, "Fir") == ["default: over $100"]


VENDORS = "Company Name,Vendor Trades,Do Not Use For Work Order,Liability Ins Expires\nTapp,Plumbing,Yes,01/02/2025\n"


def test_a_vendor_directory_bans_and_lifts_its_own_ban(ws, load):
    load(ws, VENDORS)
    assert texts(ws, "workspace") == ["never [[Tapp]] -- marked do not use in the vendor directory"]
    assert texts(ws, "Tapp") == ["Trades: Plumbing", "Liability insurance expires: 2025-01-02"]
    load(ws, VENDORS.replace("Yes", "No"))
    assert texts(ws, "workspace") == []


def test_a_ban_that_a_person_removed_stays_out(ws, load):
    load(ws, VENDORS)
    hand_edit(ws, "- never [[Tapp]] -- marked do not use in the vendor directory\n", "", "workspace")
    assert (load(ws, VENDORS).proposals, texts(ws, "workspace")) == ((), [])


def test_names_cannot_become_formulas_or_paths(ws, load):
    load(ws, HEADER + "=1+1,2025-03-04,../Con,pest,=HYPERLINK(1),Canceled\n2,2025-03-04,Con,pest,Aux,\n")
    assert "'=HYPERLINK(1)" in stored(ws)
    assert ",=" not in stored(ws)
    assert ids(ws, "vendor") == ["vendors/aux-vendor"]


def test_undo_takes_an_import_back(ws, load):
    ws.undo(load(ws, GROUPED).commit)
    assert (stored(ws), ids(ws, "vendor")) == ("", [])


def test_a_workspace_without_types_or_topics_can_import(workspace_with, load):
    result = load(workspace_with(template="general"), HEADER + "1,2025-03-04,Fir,Moss Removal,Tapp,\n")
    assert result.created == ("properties/fir", "vendors/tapp")
    assert "moss-removal" in result.warnings[0]


def test_a_view_cannot_import(ws, load):
    with pytest.raises(BrainError, match="a view cannot import"):
        load(ws.view(), GROUPED)


def test_the_command_maps_columns_and_names_the_flag_for_dates(ws, tmp_path, brain_cli):
    (file := tmp_path / "odd.csv").write_text("Date;Property;Trade;Who\n03/04/2025;Fir;pest;Tapp\n")
    command = ("-w", ws.path, "import", file)
    assert '--map "vendor=HEADER"' in brain_cli(*command).stderr
    assert "--dates dmy" in brain_cli(*command, "--map", "vendor=Who").stderr
    assert json.loads(brain_cli(*command, "--map", "vendor=Who", "--dates", "dmy", "--json").stdout)["imported"] == 1
    assert "2025-04-03" in stored(ws)
