"""Onboarding a firm from its spreadsheets and notes. Every name is invented."""

from datetime import date

import openpyxl
import pytest
from support import texts

from brain import Add, Create, Remove, Workspace
from brain.config import FILE, load_config
from brain.importers.jobs.export import read_export
from brain.importers.jobs.units import unit_names
from brain.store.templates import template_files
from brain.text.secrets import looks_secret, may_hold_a_code

CONFIG = load_config(template_files("property")[FILE])
RENT_ROLL = """Building|Street Address|City|Apt #|Tenant|Phone|Landlord|Cell|Owner E-mail|NTE|Comments|Lockbox
Heron House|41 Tern Ave|Dunmere|1F|Una Quill|555-0190|Ibarra, Noor|555-0141|noor@example.invalid|$350|slate roof|7310
Heron House|41 Tern Ave|Dunmere|2R|Ole Brack|555-0191|Ibarra, Noor|555-0141|noor@example.invalid|$350|slate roof|7311
Larch Row|6 Fenn St|Dunmere|1|||Ibarra, Noor|555-0141||350|new stove|
|||2
12 Weir Rd|12 Weir Rd|||||Piet Vandal|555-0142||900
18 Weir Rd|18 Weir Rd|||||Piet Vandal|555-0142||600"""
SHEETS = {
    "Rent roll": [[int(cell) if cell.isdigit() else cell for cell in row.split("|")] for row in RENT_ROLL.splitlines()],
    "Subs": [
        ["Contractor", "Specialty", "Tel.", "COI good through", "Workers comp expires"],
        ["Tapp Plumbing", "plumbing", "555-0161", date(2031, 4, 5), date(2030, 1, 2)],
        ["Ostler Plumbing", "plumbing, drains", "555-0162", "", ""],
        ["Zinc Electric", "electrical", "555-0163", "", ""],
    ],
}
NOTES = """# Office binder

## Who to call
### Plumbing
- Tapp
- Ostler

## Approvals
- default: over $200
- Larch Row: roofing: always ask
- painting: over $50 at Heron House
- weir rd: never ask

## Heron House
Bins go out on Monday.
Side gate 5582#

### Vendors
- plumbing: Ostler

### Apt 2R
- skylight sticks

## Kestrel Yard
### Vendors
- electrical: Zinc

## Odds and ends
- Vandal
  - prefers email
  - never use Tapp
- Heron House and Larch Row share a dumpster
- Zinc bills monthly
- Office closes at four
- 12 Weir: roof: $9,000

Larch Row

- crawlspace floods

## Alarm codes
| Building | Front |
|---|---|
| 18 Weir Rd | 90417 |
"""


@pytest.fixture(scope="module")
def firm(tmp_path_factory):
    folder, book = tmp_path_factory.mktemp("brought"), openpyxl.Workbook()
    for title, rows in SHEETS.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(folder / "portfolio.xlsx")
    (folder / "binder.md").write_text(NOTES)
    (folder / "larch-row.txt").write_text("Meters are behind the shed\nPark on the street\n")
    (folder / "logo.png").write_bytes(b"\0")
    with Workspace.create(tmp_path_factory.mktemp("firm") / "w", template="property") as ws:
        yield ws, ws.import_memory(folder), folder


@pytest.mark.slow
@pytest.mark.parametrize(
    ("doc", "lines"),
    [
        ("Noor Ibarra", ["default: over $350", "Cell: 555-0141", "Email: noor@example.invalid"]),
        ("Piet Vandal", ["Cell: 555-0142", "Odds and ends: prefers email", "never use Tapp"]),
        ("units/heron-house/2r", ["Lockbox: 7311 #sensitive", "skylight sticks"]),
        ("units/larch-row/1", ["Comments: new stove"]),
        ("units/larch-row/2", []),
        ("18 Weir Rd", ["default: over $600", "Alarm codes: Front: 90417 #sensitive"]),
        ("Zinc Electric", ["Trades: electrical", "Phone: 555-0163", "Odds and ends: Zinc bills monthly"]),
        ("Tapp Plumbing", ["Trades: plumbing", "Liability insurance expires: 2031-04-05", "Phone: 555-0161"]),
    ],
)
def test_each_line_is_on_the_document_that_it_is_about(firm, doc, lines):
    assert sorted(texts(firm[0], doc)) == sorted(lines)


@pytest.mark.slow
def test_headings_lead_ins_and_file_names_say_where_notes_go(firm):
    heron, larch = texts(firm[0], "41 Tern Ave"), texts(firm[0], "6 Fenn St")
    assert {"Comments: slate roof", "Bins go out on Monday.", "Side gate 5582# #sensitive"} <= set(heron)
    assert {"Odds and ends: crawlspace floods", "Meters are behind the shed", "Park on the street"} <= set(larch)
    assert all("share a dumpster" in " ".join(lines) for lines in (heron, larch))


@pytest.mark.slow
def test_a_rule_holds_only_where_it_was_meant_to(firm):
    ws = firm[0]
    places = ("Larch Row", "Heron House", "12 Weir Rd")
    assert [vendor.name for vendor in ws.route("plumbing").ranked] == ["Tapp Plumbing", "Ostler Plumbing"]
    assert [ws.route("plumbing", at=at).choice.name[:4] for at in places] == ["Tapp", "Ostl", "Ostl"]
    assert ws.route("electrical").choice is None
    assert [ws.approval("roofing", at=at, amount=100).answer == "required" for at in places] == [True, False, False]
    assert [ws.approval("painting", at=at, amount=100).answer == "required" for at in places] == [False, True, False]
    assert ws.approval("roofing", at="12 Weir Rd", amount=5000).answer == "required"


@pytest.mark.slow
def test_what_is_in_doubt_or_not_used_is_named_and_residents_stay_out(firm):
    ws, result, _ = firm
    unsorted = [entry.text for entry in ws.read("workspace").entries if entry.section == "Unsorted"]
    assert unsorted == ["Approvals: weir rd: never ask", "Kestrel Yard: Vendors: electrical: Zinc"]
    said = "\n".join(result.warnings)
    expected = ("'Tenant', 'Phone'", "'Workers comp expires'", "binder.md:12", "Kestrel", "several doc", "logo.png")
    assert [part for part in expected if part not in said] == []
    everything = "".join(ws.read(listing.id).text for listing in ws.documents())
    assert [word for word in ("Quill", "555-0190", "closes at four") if word in everything] == ["closes at four"]


@pytest.mark.slow
def test_importing_the_folder_again_changes_nothing(firm):
    ws, _, folder = firm
    again = ws.import_memory(folder)
    assert (again.commit, again.proposals, again.created) == (None, (), ())


@pytest.fixture
def load(workspace_with, tmp_path):
    ws = workspace_with()

    def run(content, name="list.csv"):
        (tmp_path / name).write_text(content)
        return (ws.import_jobs if name.endswith(".csv") else ws.import_memory)(tmp_path / name)

    return ws, run


def directory(fir, oak, phone="555-0101"):
    return f"Property,Owner,Owner Phone,Maintenance Limit\nFir,Ada Lund,{phone},{fir}\nOak,Ada Lund,{phone},{oak}\n"


@pytest.mark.slow
def test_a_changed_directory_moves_its_limits_and_updates_its_lines(load):
    ws, run = load
    apart = [["Phone: 555-0101"], ["default: over $300"], ["default: over $450"]]
    shared = [["default: over $500", "Phone: 555-0102"], [], []]
    for content, expected in ((directory(300, 450), apart), (directory(500, 500, "555-0102"), shared)) * 2:
        assert run(content).proposals == ()
        assert [texts(ws, doc) for doc in ("Ada Lund", "Fir", "Oak")] == expected


@pytest.mark.slow
def test_a_limit_stays_off_an_owner_who_has_a_building_that_the_file_leaves_out(load):
    ws, run = load
    run("Property,Owner\nElm,Ada Lund\n")
    run(directory(500, 500))
    assert ws.approval("pest", at="Elm", amount=100).answer == "unknown"


@pytest.mark.slow
def test_a_directory_does_not_loosen_what_an_owner_has_said(load, clock):
    ws, run = load
    run(directory(300, 450))
    clock.advance(days=1)
    said = ws.observe("Lund wants a call above 200", source="human")
    ws.edit([Add("Ada Lund", "Approvals", "default: over $200"), Remove(ws.read("Fir").entries[0].id)], evidence=said)
    assert run(directory(300, 450)).commit is None
    assert ws.approval("pest", at="Fir", amount=250).answer == "required"


@pytest.mark.slow
@pytest.mark.parametrize("said", ["default: always ask", "pest: always ask"])
def test_a_new_owners_limit_waits_with_the_move(load, said):
    ws, run = load
    owned = [Create(f"properties/{name.lower()}", name, parent="Ada Lund") for name in ("Fir", "Oak")]
    ws.edit([Create("owners/lund", "Ada Lund"), Add("Ada Lund", "Approvals", said), *owned], "human")
    sold = "Property,Owner,Limit\nFir,Bo Vance,5000\nOak,Bo Vance,5000\n"
    assert len(run(sold).proposals) == 4
    for move in [proposal for proposal in ws.proposals() if "parent" in proposal.question]:
        ws.reject(move.id)
    run(sold)
    assert [texts(ws, doc) for doc in ("Ada Lund", "Bo Vance", "Fir", "Oak")] == [[said], [], [], []]


def buildings(ws):
    found = (ws.read(listing.id) for listing in ws.documents("property"))
    units = ws.documents("unit")
    return sorted((ws.read(b.parent).name, *b.aliases, *(u.name for u in units if u.parent == b.id)) for b in found)


@pytest.mark.slow
def test_namesakes_with_another_owner_and_another_street_are_two_buildings(load):
    ws, run = load
    rows = ["Cedar Row,Ada Lund,1 Cedar St,A\n,,,B\n", "Cedar Row,Bo Vance,90 Elm Ave,C\nCedar Row,,,D\n"]
    co_owner = "Cedar Row,Cy Dunn,1 Cedar St,\n"
    run("Property,Owner,Address,Unit\n" + "".join(rows) + co_owner)
    assert buildings(ws) == [("Ada Lund", "1 Cedar St", "A", "B"), ("Bo Vance", "90 Elm Ave", "C", "D")]
    assert run("Property,Owner,Address,Unit\n" + "".join(reversed(rows))).commit is None
    orders = "Date,Property,Owner,Vendor,Trade\n2026-01-20,Cedar Row,Bo Vance,A,pest\n2026-01-21,Cedar Row,,A,pest\n"
    assert ((done := run(orders)).imported, done.skipped) == (1, 1)
    assert run("Property,Owner,Address\nCedar Row,Cy Dunn,90 N Elm Avenue\n").created == ()
    assert [building[0] for building in buildings(ws)] == ["Ada Lund", "Cy Dunn"]


@pytest.mark.slow
def test_a_namesake_leaves_a_building_its_owner_and_its_units(load):
    ws, run = load
    ws.edit([Create("owners/lund", "Ada Lund"), Create("properties/c", "Cedar Row", None, "Ada Lund", ["1 Cedar St"])])
    (ws.path / "units").mkdir(exist_ok=True)
    (ws.path / "units/a.md").write_text("---\nparent: Cedar Row\n---\n# A\n")
    table = "Property,Owner,Address\nCedar Row,Bo Vance,90 Elm Ave\n"
    assert (run(table).proposals, run(table).commit) == ((), None)
    assert (buildings(ws), ws.lint()) == ([("Ada Lund", "1 Cedar St"), ("Bo Vance", "90 Elm Ave")], [])


@pytest.mark.slow
def test_notes_name_the_buildings_where_an_owners_limit_does_not_count(load):
    _, run = load
    run(directory(300, 450))
    warnings = run("## Approvals\n- Lund: over $100\n", "notes.md").warnings
    assert sorted(warning.split()[1] for warning in warnings) == ["properties/fir", "properties/oak"]


@pytest.mark.slow
def test_a_line_is_not_captured_by_the_place_above_it(load):
    ws, run = load
    run("Property,Owner\nFir Court,Ada Lund\nOak Row,Bo Vance\n")
    ws.edit([Create("vendors/tapp", "Tapp Plumbing")], "human")
    listed = "- bins on Monday\n- never use Tapp Plumbing at Oak Row\n- shares a drive with Oak Row\n"
    apart = "Oak Row has a new gate\nVance hates phone calls\nTapp Plumbing is away in May\nthe roof is slate\n"
    warnings = run(f"Fir Court\n{listed}\n{apart}", "notes.txt").warnings
    assert texts(ws, "Fir Court") == ["bins on Monday", "shares a drive with Oak Row", "the roof is slate"]
    assert texts(ws, "Oak Row") == ["never use Tapp Plumbing", "Oak Row has a new gate"]
    assert len(texts(ws, "Bo Vance")) == len(texts(ws, "Tapp Plumbing")) == 1
    assert [warning.split(":")[1] for warning in warnings] == ["3", "4", "9"]


@pytest.mark.slow
def test_a_heading_that_names_a_section_is_not_put_in_front_of_its_lines(load):
    ws, run = load
    ws.edit([Create("properties/fir", "Fir Court"), Add("Fir Court", "Access", "Ring twice")], "human")
    run("# Fir Court\n\n## Quirks\n- Parking: Lot Q\n\n## Access\n- By the side\n\n## Attic\n- Low beams\n", "notes.md")
    assert [(entry.section, entry.text) for entry in ws.read("Fir Court").entries] == [
        ("Quirks", "Parking: Lot Q"),
        ("Quirks", "Attic: Low beams"),
        ("Access", "Ring twice"),
        ("Access", "By the side"),
    ]


@pytest.mark.slow
def test_old_notes_do_not_undo_a_persons_change(load):
    ws, run = load
    run("## Approvals\n- default: over $900\n", "notes.md")
    ws.edit([Add("workspace", "Approvals", "default: over $100")], source="human")
    assert run("## Approvals\n- default: over $900\n", "notes.md").commit is None


@pytest.mark.slow
@pytest.mark.parametrize("line", ["over $900 -- only for the annex", "over $900 -- not at Fir", "9 Weir Rd: over $900"])
def test_a_rule_with_an_unclear_scope_is_no_rule(load, line):
    ws, run = load
    run("Property,Owner\nFir,Ada Lund\n")
    assert "Unsorted" in run(f"## Approvals\n- {line}\n", "notes.md").warnings[0]
    assert ws.approval("pest", at="Fir", amount=100).answer == "unknown"


@pytest.mark.slow
def test_an_agents_instructions_stay_whole_whatever_they_mention(load):
    ws, run = load
    run(directory(1, 2))
    run("## Testing\n- Ada Lund reviews the fixtures\n", "CLAUDE.md")
    assert texts(ws, "workspace") == ["Ada Lund reviews the fixtures"]


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        *(("1;2;3", "1 2 3"), ("1A, 1B", "1A 1B"), ("101-103", "101 102 103"), ("A–C", "A B C"), ("2B", "2B")),
        *(("Apt 1, 2 and 3", "1 2 3"), ("08-10; B1 to B2", "08 09 10 B1 B2"), ("Upper/Lower", "Upper Lower")),
        *(("1 2", "1 2"), ("4", ""), ("4.0", ""), ("12 units", ""), ("duplex", ""), ("2031-01-04", "")),
        *(("101-304", ""), ("1-99999999", ""), ("", "")),
    ],
)
def test_lists_of_units(cell, names):
    assert unit_names(cell) == names.split()


@pytest.mark.parametrize("closed", ["Completed Date", "Date Closed", "WO Completion Date"])
@pytest.mark.parametrize("opened", ["Opened Date", "submitted_on", "dateReceived", "Date of Call", "Ticket Open Date"])
def test_a_job_is_dated_by_its_opening(tmp_path, opened, closed):
    rows = "2026-02-09,2026-01-02,Fir,Tapp,pest\n,2026-01-03,Fir,Tapp,pest\n"
    (file := tmp_path / "jobs.csv").write_text(f"{closed},{opened},Property,Vendor,Category\n{rows}")
    assert [order.on.day for order in read_export(file, CONFIG, None, None).orders] == [2, 3]


def test_dating_jobs_by_their_completion_beside_an_unknown_date_is_reported(tmp_path):
    (file := tmp_path / "jobs.csv").write_text(
        "Intake Date,Closed,Site,Vendor,Trade\n2026-01-02,2026-02-09,Fir,A,pest\n"
    )
    assert "date=Intake Date" in read_export(file, CONFIG, None, None).warnings[0]


@pytest.mark.parametrize(
    "text",
    [
        *("boiler rm code 2290", "Gate #2290", "alarm: 2290", "code for the back door is 2290", "combo 12-24-36"),
        *("lockbox on the rail, 0229", "LB 2290", "2290 opens the garage", "front door: 2290", "code is A2290"),
    ],
)
def test_codes_as_people_write_them(text):
    assert may_hold_a_code(text)


@pytest.mark.parametrize(
    "text",
    ["zip code 97301", "alarm company 555-0100", "gate: $1200", "furnace shows error code 3301", "gate fixed in 2024"],
)
def test_other_numbers_are_no_codes(text):
    assert not may_hold_a_code(text)


def test_a_programs_codes_are_no_secrets():
    assert not any(map(looks_secret, ("exit code 137", "the status code is 404", "code for the parser is in 2048.py")))
