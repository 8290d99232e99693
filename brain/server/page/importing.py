"""Importing an export: a preview, then the import."""

import tempfile
from pathlib import Path
from typing import Literal

from fastapi import Response
from starlette.datastructures import UploadFile

from brain.errors import BrainError
from brain.importers.memories import is_memory
from brain.importers.report import Imported
from brain.server.page.frame import Visit, page

MAX_UPLOAD_BYTES = 50 * 1024 * 1024
_DATES: dict[str, Literal["dmy", "mdy"]] = {"dmy": "dmy", "mdy": "mdy"}


@page("GET", "/import")
def form(visit: Visit) -> Response:
    visit.visitor.upload = None
    return visit.render("import", name=None, result=None, error=None, is_done=False, mark="")


@page("POST", "/import")
def upload(visit: Visit) -> Response:
    file, visitor = visit.form.get("file"), visit.visitor
    if isinstance(file, UploadFile) and file.filename:
        visitor.upload = file.filename, file.file.read()
    is_done = visit.text("action") == "import"
    # A second tab may have previewed another file since.
    if visitor.upload is None or (is_done and visit.text("mark") != str(hash(visitor.upload))):
        raise BrainError("there is no file to import", "choose it again")
    name, mark = visitor.upload[0], str(hash(visitor.upload))
    try:
        result = _import(visit, *visitor.upload, dry_run=not is_done)
    except BrainError as error:
        return visit.render("import", 400, name=name, result=None, error=error, is_done=False, mark=mark)
    visitor.upload = None if is_done else visitor.upload
    return visit.render("import", name=name, result=result, error=None, is_done=is_done, mark=mark)


def _import(visit: Visit, name: str, data: bytes, dry_run: bool) -> Imported:
    """The file names residents, so it never lies in the workspace, and on disk only while it is read."""
    suffix = Path(name).suffix.lower()
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "upload" + (suffix if suffix[1:].isalnum() and len(suffix) < 10 else ""))
        file.write_bytes(data)
        pairs = (line.partition("=") for line in visit.text("map").splitlines() if "=" in line)
        columns = {field.strip(): header.strip() for field, _, header in pairs}
        if not columns and is_memory(file):
            return visit.workspace.import_memory(file, dry_run=dry_run)
        return visit.workspace.import_jobs(file, columns, _DATES.get(visit.text("dates")), dry_run)
