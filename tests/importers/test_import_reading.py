"""Reading exports as systems and spreadsheets write them."""

from datetime import date, datetime

import openpyxl
import pytest

from brain import BrainError
from brain.config import FILE, load_config
from brain.importers.jobs import formats, parties
from brain.importers.jobs.export import read_export
from brain.importers.jobs.trades import Trades
from brain.store.templates import template_files

CONFIG = load_config(template_files("property")[FILE].replace(b'"UTC"', b'"America/Chicago"'))
HEADER = "Date,Property,Trade,Vendor\n"


@pytest.fixture
def read(tmp_path):
    def run(content):
        (file := tmp_path / "jobs.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_export(file, CONFIG, None, None)

    return run


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_any_separator_and_encoding_under_a_title(read, separator, encoding):
    table = "WO #,Fecha,Propiedad,Trade,Proveedor\r\n1001.0,2025-03-04,Peña,Plumber,José\r\n".replace(",", separator)
    (order,) = read(f"Repairs, by date; 2025\r\n\r\n{table}".encode(encoding)).orders
    assert (order.line, order.id, order.topic) == (4, "1001", "plumbing")
    assert (order.property.name, order.vendor.name) == ("Peña", "José")


@pytest.mark.parametrize(
    "text",
    [
        *("2025-03-14", "2025/3/14", "20250314", "14.03.2025", "3/14/25 4:05 PM", "14-Mar-25", "45730"),
        *("Friday, March 14th, 2025", "14 de marzo de 2025", "2025-03-15T02:00:00Z", "2025-03-14T00:00:00Z"),
    ],
)
def test_date_spellings(read, text):
    assert read(f'{HEADER}"{text}",Fir,pest,Tapp\n').orders[0].on == date(2025, 3, 14)


def test_one_clear_date_settles_the_order_for_all(read):
    assert read(f"{HEADER}03/04/2025,Fir,pest,A\n25/04/2025,Fir,pest,A\n").orders[0].on == date(2025, 4, 3)


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (f"{HEADER}03/04/2025,Fir,pest,A\n", r"jobs.csv:2: day and month are ambiguous.*--dates"),
        (f"{HEADER}25/04/2025,Fir,pest,A\n04/25/2025,Fir,pest,A\n", r":2: .* on line 3 has the month first"),
        (f'{HEADER}2025-03-04,"Fir,pest,A\n2025-03-05,Fir,pest,A\n', ":2: a quote is not closed"),
        ("Date,Trade,Vendor\n2025-03-04,pest,A\n", ":1: .* holds the property"),
        ("Date,Property,Owner,Trade,Who\n2025-03-04,Fir,Lund,pest,A\n", ":1: .* holds the vendor"),
        ('[\n{"vendor": }]', ":2: not valid JSON"),
        (b"PK\x03\x04 and no more", "not a readable XLSX"),
        ("", "empty"),
    ],
)
def test_a_refusal_names_its_place_and_cause(read, content, fault):
    with pytest.raises(BrainError, match=fault):
        read(content)


def test_too_many_rows_are_refused(read, monkeypatch):
    monkeypatch.setattr(formats, "MAX_ROWS", 3)
    with pytest.raises(BrainError, match="more than 3 rows"):
        read(HEADER + "2025-03-04,Fir,pest,A\n" * 4)


def test_bad_rows_are_counted_and_the_rest_is_read(read):
    rows = ("soon,Fir,pest,A", ",Fir,pest,A", "2025-03-04,,pest,A", "2025-03-04,Fir,pest,A, Inc", HEADER.strip())
    export = read(HEADER + "\n".join(rows) + "\n2025-03-04,Total Care Homes,pest,A\n")
    assert [order.property.name for order in export.orders] == ["Total Care Homes"]
    assert {skipped.reason: skipped.lines for skipped in export.skips.summary()} == {
        "a date that cannot be read": (2,),
        "no date": (3,),
        "no property": (4,),
        "more cells than the header has": (5,),
    }


def test_a_workbook_with_a_cover_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Repairs of 2025"])
    sheet = book.create_sheet("Jobs")
    sheet.append(["Date", "Property", "Unit", "Trade", "Vendor"])
    sheet.append([datetime.fromisoformat("2025-03-04"), "Fir", 101.0, "pest", "Tapp"])
    book.save(tmp_path / "jobs.xlsx")
    export = read_export(tmp_path / "jobs.xlsx", CONFIG, None, None)
    assert [(order.on, order.unit.name) for order in export.orders] == [(date(2025, 3, 4), "101")]
    assert "the sheet was left out" in export.warnings[0]


@pytest.mark.parametrize(
    ("cell", "name"),
    [
        ("Fir - 9 Fir St Salem, OR 97301", "Fir"),
        ("Fir - East - 9 Fir St Salem, OR 97301-1234", "Fir - East"),
        ("Fir - 9 - 11 Fir St Salem, OR 97301", "Fir"),
        ("9 Fir St - 9 Fir St Salem, OR 97301", "9 Fir St"),
        ("Fir - East", "Fir - East"),
    ],
)
def test_a_property_cell(cell, name):
    assert parties.property_of(cell, "", "appfolio", "").name == name


@pytest.mark.parametrize("name", ["Tapp, Inc.", "Tapp, L.L.C.", "Tapp, Piper & Sons", "Ed Tapp, Jr."])
def test_a_firms_name_is_not_flipped(name):
    assert parties.vendor_of(name, "appfolio", "").name == name


@pytest.mark.parametrize(
    ("category", "text", "topic"),
    [
        ("", "Leak under the cabinet by the sink", "plumbing"),
        ("", "Leaking dishwasher", "appliance"),
        ("", "Leak in the roof", "roofing"),
        ("", "Water heater is out", "water-heater"),
        ("", "Water heater", "water-heater"),
        ("", "El aire acondicionado no enfría", "cooling"),
        ("", "Hay cucarachas", "pest"),
        ("", "Please call", ""),
        ("Other", "Outlet is dead", "electrical"),
        ("Moss Removal", "On the roof", "moss-removal"),
    ],
)
def test_the_trade(category, text, topic):
    assert Trades(CONFIG.topics).topic(category, [text]) == topic
