"""Import memory kept elsewhere: folders of notes, instruction files, transcripts and exports."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path

from brain.editing import describe, edit, observing
from brain.editing.handle import Handle, plain_errors
from brain.editing.plan import Plan
from brain.editing.provenance import find_provenance
from brain.editing.resolve import apply_all, effects_of
from brain.editing.writer import WriteTransaction
from brain.errors import BrainError
from brain.importers import archives, folders, graph, mem0, merging, sources, transcripts
from brain.importers.chats import Skip
from brain.importers.files import KINDS, json_lines, read_bytes, read_text
from brain.importers.folders import NOTES, files_in, refuse_link
from brain.importers.instructions import Instructions, is_instructions, read_note
from brain.importers.jobs import run
from brain.importers.jobs.columns import read_header
from brain.importers.jobs.export import Export, read_export
from brain.importers.notes import Filer, is_firm
from brain.importers.report import Imported, Skips, combined
from brain.importers.rule_files import rules_folder
from brain.index.access import OWNER
from brain.index.view import View
from brain.markdown.model import HEADER, Entry
from brain.markdown.operations import Add, Operation, Overwrite
from brain.progress import batches
from brain.store.commits import IMPORTED
from brain.store.observation import Observation
from brain.store.proposals import Target
from brain.text.normalize import count, plain
from brain.text.secrets import looks_secret

_RECORDS_SAMPLED = 20
# Where the memory tool of Anthropic's SDK keeps a model's files.
_TOOL_FOLDER = "memories"
_TABLES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".json", ".txt")
# Makes the operations of an import, and adds its remarks to a list.
_Maker = Callable[[View, list[str]], Iterable[Operation]]


def is_memory(path: Path) -> bool:
    """Whether `brain import` should take it for memory, and not for job history."""
    if path.is_dir() or path.suffix.lower() in NOTES[:2] or is_instructions(path) or _is_zip(path):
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


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and archives.is_zipped(path)


def _has_columns(path: Path) -> bool:
    """Whether a text file is a table: most of its first lines have equally many of one separator, and several.

    Sentences have commas too, so a comma with a space after it counts only under a header that is recognised.
    """
    lines = [line for line in read_text(read_bytes(path), str(path))[:20_000].splitlines() if line.strip()]
    for separator in ",\t;|" if lines[1:] else "":
        number, times = Counter(line.count(separator) for line in lines).most_common(1)[0]
        if number >= 2 and 2 * times > len(lines):
            first = next(line for line in lines if line.count(separator) == number)
            is_prose = separator in ",;" and first.count(separator + " ") == number
            if not is_prose or len(read_header(first.split(separator), {}).at) >= 2:
                return True
    return False


def _is_text_note(path: Path) -> bool:
    return path.suffix.lower() == ".txt" and not read_text(read_bytes(path), str(path)).lstrip().startswith(("{", "[{"))


@dataclass(frozen=True)
class MemoryImport:
    handle: Handle
    source: str
    dry_run: bool
    author: str | None

    @property
    def _as_model(self) -> "MemoryImport":
        """What a model wrote is not a person's word, whoever imports it."""
        return replace(self, source="agent") if self.source == "human" else self

    def run(self, path: Path) -> Imported:
        if self.source not in ("human", "untrusted"):
            raise BrainError("the source of an import is human or untrusted")
        with plain_errors():
            if path.is_dir() and path.resolve().is_relative_to(self.handle.index.root):
                raise BrainError(f"{path} is inside the workspace", "its markdown files are documents already")
            left_out: list[str] = []
            if folder := folders.claude_code_memory(path):
                if folder.parent == path.absolute() and any(path.glob("*.jsonl")):
                    left_out.append("the transcripts beside the memory folder were left out; import each by its name")
                texts = folders.claude_code_notes(folder, left_out)
                return self._as_model._documents(
                    lambda view, said: folders.models_documents(view, texts, said), left_out
                )
            if _is_zip(path) or archives.is_unpacked(path):
                members = archives.members(path, left_out)
                results = {name: self._records(path / name, data, True) for name, data in members}
                return combined(results, left_out)
            if path.is_dir() and rules_folder(path.resolve()):
                return combined(self._each_note(path, files_in(path), left_out), left_out)
            if path.is_dir():
                return self._folder(path)
            if path.suffix.lower() in NOTES[:2] or is_instructions(path) or _is_text_note(path):
                return self._file(path)
            return self._records(path, read_bytes(path))

    def _folder(self, path: Path) -> Imported:
        if (path / _TOOL_FOLDER).is_dir() and len(os.listdir(path)) == 1:
            path /= _TOOL_FOLDER
        is_models, left_out = path.name == _TOOL_FOLDER, list[str]()
        if (
            not is_models
            and self.source == "human"
            and self.handle.read(OWNER, is_firm)
            and (tables := self._tables(path))
        ):
            return self._onboard(path, tables)
        operations = [Overwrite(doc, text, None) for doc, text in folders.notes(path, is_models, left_out).items()]
        importer = self._as_model if is_models else self

        def notes(view: View, _: list[str]) -> Iterator[Operation]:
            for note in operations:
                yield note
                if view.has_file(note.doc) and (known := view.unfiltered.load(note.doc)[1]).text == note.text:
                    yield from importer._adoptions(view, note.doc, known.entries)

        return importer._documents(notes, left_out)

    def _adoptions(self, view: View, doc: str, lines: Iterable[Entry]) -> Iterator[Add]:
        """Add again the lines of a person's file that a machine has written already, which makes them the person's."""
        if self.source != "human" or not view.has_file(doc):
            return
        plan, provenance, said = Plan(view), find_provenance(view, self.source, ()), {plain(e.text) for e in lines}
        for entry in view.unfiltered.load(doc)[1].entries:
            if entry.origin != "hand" and plain(entry.text) in said:
                addition = Add(doc, entry.section, entry.text)
                with suppress(BrainError):
                    if [effect.action for effect in effects_of(plan, addition, provenance)] == ["confirm"]:
                        yield addition

    def _file(self, file: Path) -> Imported:
        if not is_instructions(file) and self.handle.read(OWNER, is_firm):
            document = read_note(file)
            return self._documents(lambda view, said: Filer(view, file.name, said).file(document))
        found = Instructions(file)
        doc, source = self.handle.read(OWNER, partial(sources.placed, file=found))

        def merged(view: View, remarks: list[str]) -> Iterable[Operation]:
            remarks += found.warnings
            lines = [passage.entry for node in found.root.walk() for passage in node.passages]
            return [*merging.merged(view, found, doc, source, remarks), *self._adoptions(view, doc, lines)]

        return self._documents(merged, (), source.reason)

    def _tables(self, folder: Path) -> dict[Path, Export | BrainError]:
        """Read a folder's spreadsheets. Empty unless one of them is a directory or a job history."""
        config = self.handle.read(OWNER, lambda view: view.config)
        found: dict[Path, Export | BrainError] = {}
        for file in files_in(folder):
            if file.is_file() and not file.is_symlink() and file.suffix.lower() in _TABLES and not is_memory(file):
                try:
                    found[file] = read_export(file, config, None, None)
                except BrainError as error:
                    found[file] = error
        return found if any(isinstance(one, Export) and (one.listed or one.orders) for one in found.values()) else {}

    def _onboard(self, folder: Path, tables: dict[Path, Export | BrainError]) -> Imported:
        """Import directories, then jobs, then notes, since each finds the documents of those before it."""
        exports = {file: export for file, export in tables.items() if isinstance(export, Export)}
        results = {}
        for file, export in sorted(exports.items(), key=lambda item: not item[1].listed):
            name = str(file.relative_to(folder))
            if self.dry_run:
                results[name] = self.handle.read(OWNER, partial(run.preview, export=export))
            else:
                results[name] = self.handle.write(OWNER, partial(run.run, export=export, author=self.author))
        left_out = [
            f"{f.relative_to(folder)} was left out: {e.message}" for f, e in tables.items() if isinstance(e, BrainError)
        ]
        others = (file for file in files_in(folder) if file not in tables)
        results |= self._each_note(folder, others, left_out)
        total = combined(results, left_out)
        caveat = "a dry run reads each file without the documents that the others would create"
        return replace(total, warnings=(*total.warnings, caveat)) if self.dry_run else total

    def _each_note(self, folder: Path, files: Iterable[Path], left_out: list[str]) -> dict[str, Imported]:
        """Import files of a folder one by one, and name in `left_out` those that cannot be."""
        results = {}
        for file in files:
            try:
                refuse_link(file)
                if not file.is_file() or not (file.suffix.lower() in NOTES or is_instructions(file)):
                    raise BrainError("it is neither a note nor a spreadsheet")
                results[str(file.relative_to(folder))] = self._file(file)
            except BrainError as error:
                left_out.append(f"{file.relative_to(folder)} was left out: {error.message}")
        return results

    def _documents(self, make: _Maker, left_out: Iterable[str] = (), reason: str = IMPORTED) -> Imported:
        def planned(view: View) -> tuple[list[Operation], Imported]:
            skipped, remarks = list(left_out), list[str]()
            usable, plan = _usable(view, list(make(view, remarks)), self.source, skipped)
            created = tuple(effect.open.doc for effect in plan.effects if effect.action == "create")
            done = Counter(effect.action for effect in plan.effects)
            lines = tuple(line for line in describe.targets(plan.effects) if line.section != HEADER)
            warnings = (*skipped, *remarks, *_exposed(lines))
            result = Imported(done["add"], done["replace"], 0, len(skipped), (), created, (), warnings)
            return usable, replace(result, _lines=lines)

        def applied(write: WriteTransaction) -> Imported:
            usable, result = planned(write.view)
            change = edit.edit(write, usable, self.source, (), self.author, reason)
            if change.status == "proposed" and change.proposal:
                return replace(result, imported=0, updated=0, created=(), proposals=(change.proposal,), _lines=())
            return replace(result, commit=change.commit)

        return self.handle.read(OWNER, planned)[1] if self.dry_run else self.handle.write(OWNER, applied)

    def _records(self, file: Path, data: bytes, may_be_empty: bool = False) -> Imported:
        """Import a JSON file: turns and mem0's memories as observations, a graph and Claude's memory as documents."""
        skips, found, said = Skips(), list[Observation](), Counter[str]()
        pages, parts, texts = [], [], dict[str, str]()
        for number, given in json_lines(data, str(file)):
            if isinstance(given, BrainError):
                skips.add("it is not valid JSON" if "JSON" in given.message else given.message, number)
                continue
            pages += [given] if mem0.is_page(given) else []
            for record in transcripts.records_in(given):
                try:
                    if graph.is_part(record):
                        parts.append(record)
                    elif folders.is_claudes_memory(record):
                        texts |= folders.claudes_notes(record)
                    else:
                        fields = transcripts.observation_of(record, file.stem, said, self.source)
                        found.append(observing.prepare(self.handle, OWNER, fields))
                except (Skip, BrainError) as error:
                    skips.add(str(error), number)
        reasons = skips.summary()
        if not (found or parts or texts or (may_be_empty and all("JSON" not in skip.reason for skip in reasons))):
            cause = f": {reasons[0].reason}" if reasons else ""
            raise BrainError(f"it holds no turn of a chat and no memory{cause}", KINDS, str(file), kind="no_export")
        if self.dry_run or not found:
            added = self.handle.read(OWNER, lambda view: len({o.id for o in found if not view.observations.get(o.id)}))
        else:
            added = observing.record(self.handle, found, may_repeat=True).added
        result = Imported(added, 0, 0, 0, (), (), (), ())
        if parts or texts:

            def documents(view: View, remarks: list[str]) -> Iterable[Operation]:
                return (*graph.operations(view, parts), *folders.models_documents(view, texts, remarks))

            result = self._as_model._documents(documents)
            result = replace(result, imported=result.imported + added)
        skipped = result.skipped + sum(reason.count for reason in reasons) + len(found) - added
        return replace(
            result, skipped=skipped, reasons=reasons, warnings=(*result.warnings, *mem0.missing_pages(pages))
        )


def _exposed(lines: Iterable[Target]) -> list[str]:
    docs = Counter(line.doc for line in lines if line.sensitivity != "sensitive" and looks_secret(line.after or ""))
    hint = "any digest may hold it until it is marked sensitive"
    return [f"a secret seems to stand in {count(number, 'line')} of {doc}; {hint}" for doc, number in docs.items()]


def _usable(view: View, operations: list[Operation], source: str, warnings: list[str]) -> tuple[list[Operation], Plan]:
    """Keep the operations that change something and can be applied; one bad file does not hold up the rest."""
    plan, provenance, usable = Plan(view), find_provenance(view, source, ()), []
    was_removed = view.unfiltered.was_removed
    for operation in (operation for batch in batches(operations, 200, "reading notes") for operation in batch):
        done = len(plan.effects)
        try:
            # The gate would hold back the whole import for it.
            if isinstance(operation, Add) and source == "agent" and was_removed(operation.doc, operation.text):
                warnings.append(f"a person removed one of the lines of {operation.doc}, so that stays out")
            elif not isinstance(operation, Overwrite) or operation.seen or not view.has_file(operation.doc):
                apply_all(plan, [operation], provenance)
            elif view.unfiltered.load(operation.doc)[1].text != operation.text:
                raise BrainError("the workspace has another document of that name")
        except BrainError as error:
            warnings.append(f"{getattr(operation, 'doc', getattr(operation, 'id', ''))} was left out: {error}")
        usable += [operation] if len(plan.effects) > done else []
    return usable, plan
