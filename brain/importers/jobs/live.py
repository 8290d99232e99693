"""Logging a job as it is given out."""

import os
from datetime import date, datetime

from brain.editing.writer import AGENT, WriteTransaction
from brain.errors import BrainError
from brain.index.job_queries import versions
from brain.index.view import View
from brain.rules.job_history import Job
from brain.rules.places import find_place
from brain.rules.vendors import Vendors
from brain.store import files, jobs
from brain.store.commits import Message
from brain.store.jobs import Row
from brain.store.transaction import Rewrite
from brain.text.normalize import links, one_line, words
from brain.times import parse_time

_MAX_CHARS = 200
# Each job commits its whole file anew, so the file stays small.
_FILE_BYTES = 32_000


def log_job(
    write: WriteTransaction, topic: str, at: str, vendor: str, id: str | None, on: date | datetime | str | None
) -> Job:
    view = write.view
    if not view.allows("private", None):
        raise BrainError("a view of public lines cannot log a job", "use the workspace itself")
    zone, vendor = view.config.zone, _checked("vendor", vendor)
    listing = view.names.find(vendor)
    # A rule may call a firm by its short name, and must find the jobs that were logged so.
    known = listing.id if listing else Vendors(view).called(vendor).id
    row = Row(
        id=os.urandom(6).hex() if id is None else _checked("id", str(id)),
        on=view.today if on is None else parse_time(on, zone).astimezone(zone).date(),
        topic=view.config.topics.name(_checked("topic", topic)),
        place=find_place(view, _checked("place", at)).listing.id,
        vendor=known or next(iter(links(vendor)), vendor),
        logged=True,
    )
    if not versions(view.index, row.id):
        path, before = _file(view)
        # The subject names nobody: the log is shown to readers who may not see the place or the vendor.
        message = Message("Log a job", source="record", action="job")
        write.commit({path: Rewrite(before, (before or jobs.HEADER) + jobs.to_lines([row]))}, message, AGENT)
    return Job(row.id, row.topic, row.place, row.vendor, row.on)


def _checked(name: str, value: object) -> str:
    if not isinstance(value, str) or not words(value) or len(value) > _MAX_CHARS:
        raise BrainError(f"a job's {name} must be text of 1 to {_MAX_CHARS} characters")
    return one_line(value)


def _file(view: View) -> tuple[str, bytes | None]:
    """This machine's file for the month. One that a spreadsheet has saved in its own way is left as it is."""
    root = view.index.root
    name = f"{jobs.FOLDER}/{view.today:%Y-%m}/log-{jobs.machine(root)}"
    number = 1
    while (root / f"{name}-{number + 1:03}.csv").exists():
        number += 1
    data = files.read(files.inside(root, f"{name}-{number:03}.csv"))
    if data is None or (len(data) < _FILE_BYTES and jobs.is_as_written(data)):
        return f"{name}-{number:03}.csv", data
    return f"{name}-{number + 1:03}.csv", None
