"""Import the jobs, the documents that they need and any proposals, in one commit."""

import os
from collections import defaultdict
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

from brain.editing import describe
from brain.editing.changeset import Changeset, plan_batch
from brain.editing.plan import Built
from brain.editing.writer import WriteTransaction
from brain.errors import BrainError
from brain.importers.jobs.catalogue import Ambiguous, Catalogue
from brain.importers.jobs.changes import AUTHOR, Changes
from brain.importers.jobs.export import Export
from brain.importers.jobs.merging import Merger
from brain.importers.jobs.records import Records
from brain.importers.report import Imported
from brain.index.gaps import SHALLOW, is_shallow
from brain.index.view import View
from brain.markdown.model import HEADER
from brain.progress import batches
from brain.store import jobs
from brain.store.commits import Message
from brain.store.git import Identity
from brain.store.jobs import Row
from brain.store.proposals import Target
from brain.store.transaction import Rewrite
from brain.text.normalize import count

# A correction by hand makes the index read one file again, so none is large.
_ROWS_A_FILE = 10_000
_MAX_WARNINGS = 50


def preview(view: View, export: Export) -> Imported:
    changes, built, report, _ = _planned(view, export)
    return replace(report, _lines=tuple(_lines(changes, built, report, export)))


def _lines(changes: Changeset, built: Built, report: Imported, export: Export) -> Iterator[Target]:
    """List what would be proposed, each with its proposal's id as its `slot`; then what would be written.

    The documents that exist come before the new ones, of which a directory's buildings show their owners.
    """
    for proposal in changes.queue.added():
        yield from (replace(target, slot=proposal.id) for target in proposal.targets)
    created = set(report.created)
    written = describe.targets([effect for effect in changes.plan.effects if effect.action != "create"])
    yield from (target for target in written if target.doc not in created)
    lines = defaultdict(list)
    for target in written:
        lines[target.doc].append(target)
    for doc in report.created if export.listed else ():
        if (document := built.documents[doc]).parent and document.type != "unit":
            yield Target(doc, HEADER, doc, after=f"parent: {document.parent}")
        yield from lines[doc]


def run(write: WriteTransaction, export: Export, author: str | None = None) -> Imported:
    changes, built, report, rows = _planned(write.view, export, Identity.of(author) if author else AUTHOR)
    what = "a directory" if export.listed and not export.orders else count(report.imported, "job")
    subject = f"Import {what}" + (f" and update {report.updated:,}" if report.updated else "")
    message = Message(subject, f"From {Path(export.path).name}", "record", "import", origin="record")
    commit = changes.commit(write, built, message, also=_files(write.view, rows))
    return replace(report, commit=commit, warnings=(*write.warnings, *report.warnings))


def _planned(view: View, export: Export, author: Identity = AUTHOR) -> tuple[Changeset, Built, Imported, list[Row]]:
    if is_shallow(view.index):
        raise BrainError("an import needs the whole history, and this clone is shallow", SHALLOW.hint)
    view.index.rescan()
    changes, built, (report, rows) = plan_batch(view, author, lambda changes: _take_all(export, Changes(changes)))
    proposals = tuple(proposal.id for proposal in changes.queue.added())
    names = {doc: document.name for doc, document in built.documents.items()}
    return changes, built, replace(report, proposals=proposals, _names=names), rows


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
        warnings.append(f"these categories count as trades of their own: {some}; [topics] in brain.toml can place them")
    if blank := sum(not row.topic for row in rows):
        advice = "add words to [keywords] in brain.toml and import the file again"
        warnings.append(f"no trade could be told for {count(blank, 'job')}, which no lookup will use; {advice}")
    return warnings


def _few(warnings: list[str]) -> tuple[str, ...]:
    distinct = tuple(dict.fromkeys(warnings))
    rest = distinct[_MAX_WARNINGS:]
    return (*distinct[:_MAX_WARNINGS], f"and {count(len(rest), 'more warning')}") if rest else distinct
