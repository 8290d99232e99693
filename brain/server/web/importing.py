"""Importing an export or a file of notes: a preview, then the import."""

import os
import re
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Literal

from fastapi import Request, Response
from starlette.datastructures import UploadFile

from brain.errors import BrainError
from brain.importers.memories import is_memory
from brain.importers.report import Imported
from brain.index.view import View
from brain.markdown.sections import RULE_KINDS
from brain.rules.rulebook import Rulebook
from brain.server.web.faults import explain, is_technical
from brain.server.web.frame import Visit
from brain.server.web.requests import page
from brain.server.web.wording import sentence
from brain.store.proposals import Target
from brain.workspace import read_view

MAX_UPLOAD_BYTES = 50 * 1024 * 1024
_FIELDS = {
    "date": "Date",
    "property": "Property",
    "unit": "Unit",
    "vendor": "Vendor",
    "category": "Trade or category",
    "description": "Description",
    "status": "Status",
    "id": "Order number",
    "owner": "Owner",
    "units": "List of units",
    "limit": "Spending limit",
}
_DATES: dict[str, Literal["dmy", "mdy"]] = {"dmy": "dmy", "mdy": "mdy"}
_SHOWN_LINES = 300


@page("GET", "/import")
def form(visit: Visit) -> Response:
    visit.visitor.upload = None
    return visit.render("import", name=None, most=MAX_UPLOAD_BYTES // 2**20)


@page("POST", "/import")
def upload(visit: Visit) -> Response:
    file, visitor = visit.form.get("file"), visit.visitor
    if isinstance(file, UploadFile) and file.filename:
        visitor.upload = file.filename, file.file.read()
    is_done = visit.text("action") == "import"
    # A second tab may have previewed another file since.
    if visitor.upload is None or ((is_done or visit.text("mark")) and visit.text("mark") != str(hash(visitor.upload))):
        raise BrainError("that file is not here any more", "choose it again")
    name, data = visitor.upload
    shown: dict[str, object] = {
        "name": name,
        "mark": str(hash(visitor.upload)),
        "fields": _FIELDS,
        "most": MAX_UPLOAD_BYTES // 2**20,
    }
    # The file names residents, so it never lies in the workspace, and on disk only while it is read.
    with tempfile.TemporaryDirectory() as folder:
        # Its name is the commit's reason, and names the document that notes become.
        path = Path(folder, re.sub(r"[^\w .-]", "-", name)[-60:].strip(". ") or "upload")
        path.write_bytes(data)
        try:
            is_notes, result = _import(visit, path, dry_run=not is_done)
        except BrainError as error:
            return visit.render("import", 400, error=error, facts=error._facts, why=_why(error, path), **shown)
    visitor.upload = None if is_done else visitor.upload
    result = replace(result, warnings=tuple(filter(None, (_plain(warning, path) for warning in result.warnings))))
    shown["unclear"] = read_view(visit.workspace, _unclear, result)
    visit.coming = result._names
    shown |= {"places": _places(result, are_proposed=False), "proposed": _places(result, are_proposed=True)}
    return visit.render("import", 200, result=result, is_notes=is_notes, error=None, is_done=is_done, **shown)


def _import(visit: Visit, file: Path, dry_run: bool) -> tuple[bool, Imported]:
    columns = {field: header for field in _FIELDS if (header := visit.text(f"map-{field}").strip())}
    if not columns and (visit.text("notes") or is_memory(file)):
        return True, visit.workspace.import_memory(file, dry_run=dry_run, author=visit.visitor.name)
    return False, visit.workspace.import_jobs(
        file, columns, _DATES.get(visit.text("dates")), dry_run, visit.visitor.name
    )


def _why(error: BrainError, file: Path) -> str:
    """Explain a fault of the file by its line, and any other as every page does."""
    if not (error.path or "").startswith(str(file)):
        return explain(error)
    return f"{_plain(str(error), file)} {_plain(error.hint, file)}".strip()


def _plain(message: str, file: Path) -> str:
    """Leave out where the file lay, and the clauses that advise somebody at a command line."""
    place = rf"(?:{re.escape(f'{file.parent}{os.sep}')})?{re.escape(file.name)}(?:\[([^\]]*)\])?(?::(\d+))?: "

    def in_words(found: re.Match[str]) -> str:
        parts = [f"{noun} {value}" for noun, value in zip(("sheet", "line"), found.groups(), strict=True) if value]
        return ", ".join(parts) + ": " if parts else ""

    message = re.sub(place, in_words, message).replace(f"{file.parent}{os.sep}", "")
    return sentence("; ".join(clause for clause in message.split("; ") if not is_technical(clause)))


def _places(result: Imported, are_proposed: bool) -> dict[str, list[Target]]:
    """Group the first of the lines that are written, or proposed, by the document that they go to."""
    places, proposals = defaultdict(list), set(result.proposals)
    for line in [line for line in result._lines if (line.slot in proposals) == are_proposed][:_SHOWN_LINES]:
        places[line.doc].append(line)
    return places


def _unclear(view: View, result: Imported) -> list[Target]:
    """List the lines that go among the rules and are not understood as one."""
    book = Rulebook(view)
    written = (line for line in result._lines[:_SHOWN_LINES] if line.after)
    kinds = ((line, view.config.section_kind(line.section)) for line in written)
    return [line for line, kind in kinds if kind in RULE_KINDS and book.reader(kind).read(line.after or "").flaw]


def upload_limit(request: Request) -> int | None:
    """Raise the size limit for a person who is signed in and sends an export or a long document."""
    is_large = request.method == "POST" and request.url.path.startswith(("/import", "/docs/"))
    return MAX_UPLOAD_BYTES if is_large and request.app.state.visitors.of(request) else None
