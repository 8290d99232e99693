"""Keep the job history in CSV files under `_jobs/`, which people may open in a spreadsheet and correct."""

import csv
import io
import os
import re
import socket
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, date
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from brain.errors import BrainError, Problem
from brain.markdown.ids import is_hidden
from brain.store import files
from brain.text.dates import day_readings
from brain.text.encoding import decode
from brain.text.normalize import short_hash

FOLDER = "_jobs"
_COLUMNS = ("date", "topic", "place", "vendor", "status", "source", "id", "revision", "check")
HEADER = (",".join(_COLUMNS) + "\n").encode()
# A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
_FORMULA = ("=", "+", "-", "@", "'")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)")
_REVISION = re.compile(r"(\d{1,9})(?:[.,]0*)?(?:[eE]\+?0+)?|")
# A line of a cell that starts as a row does. A person's own column may hold a note of several lines.
_SWALLOWED_ROW = re.compile(r"[\r\n]\d[\d./-]{5,9}[,;\t]")
_HEADER_WITHIN = 20
_MAX_PROBLEMS = 20


class Row(NamedTuple):
    """One version of a job. Of the rows with one id, the highest revision counts."""

    id: str
    on: date
    topic: str
    place: str
    vendor: str
    cancelled: bool = False
    logged: bool = False
    revision: int = 1
    # The fingerprint that a machine wrote. Where it no longer fits, a person has corrected the row.
    check: str = ""

    @property
    def fingerprint(self) -> str:
        return "c" + short_hash(self.on.isoformat(), self.topic, self.place, self.vendor, str(self.cancelled))[:7]


def is_job_file(path: str) -> bool:
    return path.startswith(FOLDER + "/") and path.endswith(".csv") and not is_hidden(path.rpartition("/")[2])


def job_files(root: Path, folder: str = FOLDER) -> Iterator[str]:
    with suppress(OSError, BrainError), os.scandir(files.inside(root, folder)) as children:
        for child in children:
            path = f"{folder}/{child.name}"
            if child.is_dir(follow_symlinks=False):
                yield from job_files(root, path)
            elif is_job_file(path) and path.isprintable():
                yield path


def machine(root: Path) -> str:
    """Name this copy of the workspace. Containers share host names and paths, and a copy takes the salt along."""
    file = files.local_folder(root) / "machine"
    if not (salt := files.read(file)):
        files.write_synced(file, salt := os.urandom(8).hex().encode())
    return short_hash(socket.gethostname(), str(root), salt.hex())


def is_as_written(data: bytes) -> bool:
    """Tell whether a row may be appended: the file has our columns, separator and encoding."""
    return data.startswith(HEADER) and data.endswith(b"\n") and data.decode(errors="ignore").encode() == data


def to_lines(rows: Iterable[Row]) -> bytes:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    for row in rows:
        names = ("'" + name if name.startswith(_FORMULA) else name for name in (row.topic, row.place, row.vendor))
        marks = ("cancelled" if row.cancelled else "", "log" if row.logged else "import")
        # The sign keeps a spreadsheet from turning 007 into 7, or 12-1 into a date.
        writer.writerow((row.on, *names, *marks, "#" + row.id, row.revision, row.check or row.fingerprint))
    return out.getvalue().encode()


def read_rows(path: str, data: bytes) -> tuple[list[tuple[int, Row]], list[Problem]]:
    """Read the rows with their lines, and a problem for each that cannot be read."""
    try:
        records = _records(path, data)
    except BrainError as error:
        return [], [error._as_problem(path)]
    days = _days({cells[0] for _, cells in records})
    rows, problems = [], []
    for line, (day, topic, place, vendor, status, source, id, revision, check) in records:
        if day not in days:
            problems.append(Problem(path, line, f"I can't tell which day {day[:40]!r} is", "write it like 2026-03-14"))
        elif not place or not vendor:
            problems.append(Problem(path, line, "a job needs a place and a vendor", "fill them in, or delete the row"))
        elif not (number := _REVISION.fullmatch(revision)):
            problems.append(Problem(path, line, f"{revision[:40]!r} is not a revision", "write a whole number"))
        else:
            id = id.removeprefix("#") or short_hash(path, str(line))
            marks = status.lower().startswith(("cancel", "void")), source.lower() == "log"
            rows.append((line, Row(id, days[day], topic, place, vendor, *marks, int(number[1] or 1), check)))
    if len(problems) > _MAX_PROBLEMS:
        rest = problems[_MAX_PROBLEMS:]
        problems[_MAX_PROBLEMS:] = [Problem(path, rest[0].line, f"{len(rest):,} more rows cannot be read")]
    return rows, problems


def _records(path: str, data: bytes) -> list[tuple[int, list[str]]]:
    """Read the cells in our order of columns, whatever order and separator a spreadsheet saved them with."""
    stream = io.StringIO(decode(data, path)[0], newline="")
    opening = [line.lower() for line in islice(stream, _HEADER_WITHIN)] or [""]
    # A person may have put a title above the header.
    skipped = next((n for n, line in enumerate(opening) if all(name in line for name in _COLUMNS[:4])), 0)
    stream.seek(0)
    reader = csv.reader(islice(stream, skipped, None), delimiter=max(",;\t", key=opening[skipped].count))
    records, line = [], skipped + 1
    try:
        header = [name.strip().lower() for name in next(reader, _COLUMNS)]
        if missing := [name for name in _COLUMNS[:4] if name not in header]:
            hint = f"it should be {','.join(_COLUMNS)}"
            raise BrainError(f"the header has no column {missing[0]!r}", hint, path, line)
        order = [header.index(name) if name in header else -1 for name in _COLUMNS]
        line = skipped + reader.line_num + 1
        for cells in reader:
            if skipped + reader.line_num > line and any(map(_SWALLOWED_ROW.search, cells)):
                raise csv.Error("a quote is not closed")
            if any(picked := _pick(cells, order)):
                records.append((line, picked))
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise BrainError(f"not valid CSV: {error}", "look for an unclosed quote", path, line) from None
    return records


def _pick(cells: Sequence[str], order: Sequence[int]) -> list[str]:
    size = len(cells)
    return [cells[n].strip().removeprefix("'").lstrip() if 0 <= n < size else "" for n in order]


def _days(texts: set[str]) -> dict[str, date]:
    """Parse the dates. Those in a spreadsheet's own order count only if the file shows which order that is."""
    days, readings = {}, {}
    for text in texts:
        if found := _YEAR_FIRST.match(text):
            with suppress(ValueError):
                days[text] = date(*map(int, found.groups()))
        else:
            readings[text] = day_readings(text, UTC)
    day_first = any(dmy and not mdy for dmy, mdy in readings.values())
    month_first = any(mdy and not dmy for dmy, mdy in readings.values())
    for text, (dmy, mdy) in readings.items():
        if (day := dmy if day_first else mdy) and (dmy == mdy or day_first != month_first):
            days[text] = day
    return days
