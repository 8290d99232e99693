"""Import memory kept elsewhere: folders of notes, instruction files, transcripts and exports."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from brain.editing import edit, observing
from brain.editing.handle import Handle, plain_errors
from brain.editing.plan import Plan
from brain.editing.provenance import find_provenance
from brain.editing.resolve import apply_all
from brain.errors import BrainError
from brain.importers import transcripts
from brain.importers.files import json_lines, read_bytes, read_text
from brain.importers.jobs import run
from brain.importers.jobs.export import Export, read_export
from brain.importers.notes import Filer, is_firm
from brain.importers.report import Imported, Skips, combined
from brain.importers.wrapping import wrapped
from brain.index.access import OWNER
from brain.index.view import View
from brain.markdown.ids import WORKSPACE, is_hidden, new_id
from brain.markdown.model import Document
from brain.markdown.operations import Add, Operation, Overwrite
from brain.markdown.parse import MAX_DOCUMENT_BYTES, parse
from brain.progress import batches
from brain.store.observation import Observation
from brain.text.encoding import decode

_RECORDS_SAMPLED = 20
_NOTES = (".md", ".markdown", ".txt")
# Where the memory tool of Anthropic's SDK keeps a model's files.
_TOOL_FOLDER = "memories"
_TABLES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".json", ".txt")
# Files of instructions for coding agents, which apply everywhere whatever they mention.
_INSTRUCTIONS = ("claude", "agents", "gemini", "copilot-instructions")


def is_memory(path: Path) -> bool:
    """Whether `brain import` should take it for memory, and not for job history."""
    if path.is_dir() or path.suffix.lower() in _NOTES[:2]:
        return True
    with suppress(OSError, BrainError):
        if path.suffix.lower() == ".txt":
            return not _has_columns(path)
        if path.suffix.lower() in (".json", ".jsonl", ".ndjson"):
            # A transcript may open with records of bookkeeping.
            for _, given in islice(json_lines(read_bytes(path), str(path)), _RECORDS_SAMPLED):
                if any(map(transcripts.is_memory, (given, *islice(transcripts.records_in(given), _RECORDS_SAMPLED)))):
                    return True
    return False


def _has_columns(path: Path) -> bool:
    """Whether a text file is a table: most of its first lines have equally many of one separator, and several."""
    lines = [line for line in read_text(read_bytes(path), str(path))[:20_000].splitlines() if line.strip()]
    counts = (Counter(line.count(separator) for line in lines).most_common(1) for separator in ",\t;|")
    return any(number >= 2 and 2 * times > len(lines) for found in counts for number, times in found)


def import_memory(handle: Handle, path: Path, source: str, dry_run: bool) -> Imported:
    if source not in ("human", "untrusted"):
        raise BrainError("the source of an import is human or untrusted")
    with plain_errors():
        if not path.is_dir() and path.suffix.lower() not in _NOTES[:2] and not _is_text_note(path):
            return _observations(handle, path, source, dry_run)
        if (path / _TOOL_FOLDER).is_dir() and len(os.listdir(path)) == 1:
            path /= _TOOL_FOLDER
        if path.is_dir() and path.resolve().is_relative_to(handle.index.root):
            raise BrainError(f"{path} is inside the workspace", "its markdown files are documents already")
        is_models = path.name == _TOOL_FOLDER and path.is_dir()
        warnings: list[str] = []
        if not path.is_dir():
            return _file(handle, path, source, dry_run)
        if not is_models and source == "human" and handle.read(OWNER, is_firm) and (tables := _tables(handle, path)):
            return _onboard(handle, path, tables, dry_run)
        operations = list(_notes(path, is_models, warnings))
        return _documents(handle, operations, "agent" if is_models and source == "human" else source, warnings, dry_run)


def _is_text_note(path: Path) -> bool:
    return path.suffix.lower() == ".txt" and not read_text(read_bytes(path), str(path)).lstrip().startswith(("{", "[{"))


def _file(handle: Handle, file: Path, source: str, dry_run: bool) -> Imported:
    document = parse(file.stem, read_bytes(file, MAX_DOCUMENT_BYTES))
    if not document._whole:
        fault = document.problems[-1]
        raise BrainError(fault.message, fault.hint, str(file), fault.line)

    def additions(view: View) -> tuple[list[Operation], list[str]]:
        remarks: list[str] = []
        if file.stem.lower().partition(".")[0] in _INSTRUCTIONS or not is_firm(view):
            return list(_instructions(document)), remarks
        return list(Filer(view, file.name, remarks).file(document)), remarks

    operations, remarks = handle.read(OWNER, additions)
    result = _documents(handle, operations, source, [], dry_run)
    return replace(result, warnings=(*result.warnings, *remarks))


def _files_in(folder: Path) -> Iterator[Path]:
    for top, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not is_hidden(name) and name != "node_modules")
        yield from (Path(top, name) for name in sorted(names) if not is_hidden(name))


def _tables(handle: Handle, folder: Path) -> dict[Path, Export | BrainError]:
    """Read a folder's spreadsheets. Empty unless one of them is a directory or a job history."""
    config = handle.read(OWNER, lambda view: view.config)
    found: dict[Path, Export | BrainError] = {}
    for file in _files_in(folder):
        if file.is_file() and not file.is_symlink() and file.suffix.lower() in _TABLES and not is_memory(file):
            try:
                found[file] = read_export(file, config, None, None)
            except BrainError as error:
                found[file] = error
    return found if any(isinstance(one, Export) and (one.listed or one.orders) for one in found.values()) else {}


def _onboard(handle: Handle, folder: Path, tables: dict[Path, Export | BrainError], dry_run: bool) -> Imported:
    """Import directories, then jobs, then notes, since each finds the documents of those before it."""
    exports = {file: export for file, export in tables.items() if isinstance(export, Export)}
    results, left_out = {}, []
    for file, export in sorted(exports.items(), key=lambda item: not item[1].listed):
        name = str(file.relative_to(folder))
        if dry_run:
            results[name] = handle.read(OWNER, partial(run.preview, export=export))
        else:
            results[name] = handle.write(OWNER, partial(run.run, export=export))
    for file in (file for file in _files_in(folder) if file not in exports):
        try:
            if isinstance(fault := tables.get(file), BrainError):
                raise fault
            if file.is_symlink() or not file.is_file() or file.suffix.lower() not in _NOTES:
                raise BrainError("it is neither a note nor a spreadsheet")
            results[str(file.relative_to(folder))] = _file(handle, file, "human", dry_run)
        except BrainError as error:
            left_out.append(f"{file.relative_to(folder)} was left out: {error.message}")
    total = combined(results, left_out)
    caveat = "a dry run reads each file without the documents that the others would create"
    return replace(total, warnings=(*total.warnings, caveat)) if dry_run else total


def _notes(folder: Path, is_models: bool, warnings: list[str]) -> Iterator[Operation]:
    """Turn each file into the document of the same path."""
    for file in _files_in(folder):
        suffix, relative = file.suffix.lower(), file.relative_to(folder)
        try:
            if file.is_symlink() or not file.is_file() or not (is_models or suffix in _NOTES):
                raise BrainError("it is not a note")
            text = decode(read_bytes(file, MAX_DOCUMENT_BYTES), str(relative))[0]
            is_markdown = suffix == ".md" or not is_models
            doc = new_id((relative.with_suffix("") if is_markdown else relative).as_posix())
            yield Overwrite(doc, text if is_markdown else wrapped(text), None)
        except BrainError as error:
            warnings.append(f"{relative} was left out: {error.message}")


def _instructions(document: Document) -> Iterator[Operation]:
    """Add the entries of one file, such as CLAUDE.md, to the workspace's document, since they apply everywhere."""
    for entry in document.entries:
        is_under_title = entry._headings in ((), (document.name,))
        lacks_tag = entry.sensitivity == "sensitive" and "#sensitive" not in entry.text
        text = f"{entry.text} #sensitive" if lacks_tag else entry.text
        yield Add(WORKSPACE, "Notes" if is_under_title else entry.section, text)


def _usable(view: View, operations: list[Operation], source: str, warnings: list[str]) -> tuple[list[Operation], Plan]:
    """Keep the operations that change something and can be applied; one bad file does not hold up the rest."""
    plan, provenance, usable = Plan(view), find_provenance(view, source, ()), []
    for operation in (operation for batch in batches(operations, 200, "reading notes") for operation in batch):
        done = len(plan.effects)
        try:
            if not isinstance(operation, Overwrite) or not view.has_file(operation.doc):
                apply_all(plan, [operation], provenance)
            elif view.unfiltered.load(operation.doc)[1].text != operation.text:
                raise BrainError("the workspace has another document of that name")
        except BrainError as error:
            warnings.append(f"{getattr(operation, 'doc', '')} was left out: {error}")
        usable += [operation] if len(plan.effects) > done else []
    return usable, plan


def _documents(
    handle: Handle, operations: list[Operation], source: str, warnings: list[str], dry_run: bool
) -> Imported:
    usable, plan = handle.read(OWNER, lambda view: _usable(view, operations, source, warnings))
    created = tuple(effect.open.doc for effect in plan.effects if effect.action == "create")
    added = sum(effect.action == "add" for effect in plan.effects)
    result = Imported(added, 0, 0, len(warnings), (), created, (), tuple(warnings))
    if dry_run or not usable:
        return result
    change = handle.write(OWNER, lambda write: edit.edit(write, usable, source, (), None, "Imported."))
    if change.status == "proposed" and change.proposal:
        return replace(result, imported=0, created=(), proposals=(change.proposal,))
    return replace(result, commit=change.commit)


def _observations(handle: Handle, file: Path, source: str, dry_run: bool) -> Imported:
    skips, found, said = Skips(), list[Observation](), Counter[str]()
    for number, given in json_lines(read_bytes(file), str(file)):
        for record in _records(given, number, skips):
            try:
                fields = transcripts.observation_of(record, file.stem, said, source)
                found.append(observing.prepare(handle, OWNER, fields))
            except (transcripts.Skip, BrainError) as error:
                skips.add(str(error), number)
    if dry_run:
        added = handle.read(OWNER, lambda view: len({o.id for o in found if not view.observations.get(o.id)}))
    else:
        added = observing.record(handle, found, may_repeat=True).added
    reasons = skips.summary()
    if not found:
        cause = f": {reasons[0].reason}" if reasons else ""
        raise BrainError(f"it holds no turn of a chat and no memory{cause}", path=str(file))
    return Imported(added, 0, 0, sum(reason.count for reason in reasons) + len(found) - added, reasons, (), (), ())


def _records(given: Any, number: int, skips: Skips) -> Iterator[Any]:
    if isinstance(given, BrainError):
        skips.add("it is not valid JSON" if "JSON" in given.message else given.message, number)
    else:
        yield from transcripts.records_in(given)
