"""Import the jobs, the documents that they need and any proposals, in one commit."""

import os
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

from brain.editing.changeset import Changeset, plan_batch
from brain.editing.plan import Built
from brain.editing.writer import WriteTransaction
from brain.importers.jobs.catalogue import Ambiguous, Catalogue
from brain.importers.jobs.changes import AUTHOR, Changes
from brain.importers.jobs.export import Export
from brain.importers.jobs.merging import Merger
from brain.importers.jobs.records import Records
from brain.importers.report import Imported
from brain.index.view import View
from brain.progress import batches
from brain.store import jobs
from brain.store.commits import Message
from brain.store.jobs import Row
from brain.store.transaction import Rewrite
from brain.text.normalize import count

# A correction by hand makes the index read one file again, so none is large.
_ROWS_A_FILE = 10_000
_MAX_WARNINGS = 50


def preview(view: View, export: Export) -> Imported:
    return _planned(view, export)[2]


def run(write: WriteTransaction, export: Export) -> Imported:
    changes, built, report, rows = _planned(write.view, export)
    what = "a directory" if export.listed and not export.orders else count(report.imported, "job")
    subject = f"Import {what}" + (f" and update {report.updated:,}" if report.updated else "")
    message = Message(subject, f"From {Path(export.path).name}", "record", "import", origin="record")
    commit = changes.commit(write, built, message, also=_files(write.view, rows))
    return replace(report, commit=commit, warnings=(*write.warnings, *report.warnings))


def _planned(view: View, export: Export) -> tuple[Changeset, Built, Imported, list[Row]]:
    view.index.rescan()
    changes, built, (report, rows) = plan_batch(view, AUTHOR, lambda changes: _take_all(export, Changes(changes)))
    return changes, built, replace(report, proposals=tuple(proposal.id for proposal in changes.queue.added())), rows


def _take_all(export: Export, changes: Changes) -> tuple[Imported, list[Row]]:
    view, skips = changes.plan.view, deepcopy(export.skips)
    catalogue = Catalogue(changes)
    records = Records(changes, catalogue)
    merger = Merger(view.index, catalogue, records)
    for listed in (item for batch in batches(export.listed, 200, "reading the directory") for item in batch):
        try:
            records.take(listed)
        except Ambiguous as error:
            skips.add(str(error), listed.line)
    records.finish()
    for order in (item for batch in batches(export.orders, 1000, "matching jobs") for item in batch):
        try:
            if reason := merger.take(order):
                skips.add(reason, order.line)
        except Ambiguous as error:
            skips.add(str(error), order.line)
    rows = sorted(merger.rows.values(), key=lambda row: row.on)
    new = [row for row in rows if row.revision == 1 and not row.cancelled]
    reasons = skips.summary()
    report = Imported(
        imported=len(new),
        updated=sum(row.revision > 1 for row in rows),
        entries=records.written,
        skipped=sum(reason.count for reason in reasons),
        reasons=reasons,
        created=tuple(catalogue.created),
        proposals=(),
        warnings=_few([*_about_topics(view, new), *export.warnings, *changes.warnings]),
    )
    return report, rows


def _files(view: View, rows: list[Row]) -> dict[str, Rewrite]:
    name = f"{jobs.FOLDER}/{view.today:%Y-%m/%d}-import-{os.urandom(4).hex()}"
    return {
        f"{name}-{number:02}.csv": Rewrite(None, jobs.HEADER + jobs.to_lines(batch))
        for number, batch in enumerate(batches(rows, _ROWS_A_FILE, "writing jobs"), 1)
    }


def _about_topics(view: View, rows: list[Row]) -> list[str]:
    warnings = []
    if unknown := sorted({row.topic for row in rows} - {"", *view.config.topics.parents}):
        some = ", ".join(unknown[:10]) + (f" and {len(unknown) - 10:,} more" if unknown[10:] else "")
        warnings.append(f"these categories are topics of their own until [topics] in brain.toml places them: {some}")
    if blank := sum(not row.topic for row in rows):
        advice = "add words to [keywords] in brain.toml and import the file again"
        warnings.append(f"no trade could be told for {count(blank, 'job')}, which no lookup will use; {advice}")
    return warnings


def _few(warnings: list[str]) -> tuple[str, ...]:
    distinct = tuple(dict.fromkeys(warnings))
    rest = distinct[_MAX_WARNINGS:]
    return (*distinct[:_MAX_WARNINGS], f"and {count(len(rest), 'more warning')}") if rest else distinct
