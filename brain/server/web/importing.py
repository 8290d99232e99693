"""Importing an export: a preview, then the import."""

import re
import tempfile
from pathlib import Path
from typing import Literal

from fastapi import Request, Response
from starlette.datastructures import UploadFile

from brain.errors import BrainError
from brain.importers.memories import is_memory
from brain.importers.report import Imported
from brain.server.web.frame import Visit
from brain.server.web.requests import page

MAX_UPLOAD_BYTES = 50 * 1024 * 1024
_FIELDS = ("date", "property", "unit", "vendor", "category", "description", "status", "id", "owner", "units", "limit")
_DATES: dict[str, Literal["dmy", "mdy"]] = {"dmy": "dmy", "mdy": "mdy"}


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
    if visitor.upload is None or (is_done and visit.text("mark") != str(hash(visitor.upload))):
        raise BrainError("there is no file to import", "choose it again")
    name, mark = visitor.upload[0], str(hash(visitor.upload))
    try:
        noun, result = _import(visit, *visitor.upload, dry_run=not is_done)
    except BrainError as error:
        # The rest of such a hint speaks of the command line.
        headers = error.hint.partition("the headers are ")[2]
        hint = f"its headers are {headers}" if headers else "" if "--" in error.hint else error.hint
        return visit.render("import", 400, name=name, error=error, hint=hint, fields=_FIELDS)
    visitor.upload = None if is_done else visitor.upload
    return visit.render(
        "import", name=name, result=result, noun=noun, error=None, is_done=is_done, mark=mark, fields=_FIELDS
    )


def _import(visit: Visit, name: str, data: bytes, dry_run: bool) -> tuple[str, Imported]:
    """The file names residents, so it never lies in the workspace, and on disk only while it is read."""
    with tempfile.TemporaryDirectory() as folder:
        # Its name is the commit's reason, and names the document that notes become.
        file = Path(folder, re.sub(r"[^\w .-]", "-", name)[-60:].strip(". ") or "upload")
        file.write_bytes(data)
        columns = {field: header for field in _FIELDS if (header := visit.text(f"map-{field}").strip())}
        if not columns and is_memory(file):
            return "line", visit.workspace.import_memory(file, dry_run=dry_run)
        return "job", visit.workspace.import_jobs(file, columns, _DATES.get(visit.text("dates")), dry_run)


def upload_limit(request: Request) -> int | None:
    """Raise the size limit for a person who is signed in and sends an export or a long document."""
    is_large = request.method == "POST" and request.url.path.startswith(("/import", "/docs/"))
    return MAX_UPLOAD_BYTES if is_large and request.app.state.visitors.of(request) else None
