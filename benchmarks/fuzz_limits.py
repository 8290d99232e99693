"""Input just past each limit of docs/limits.md. `fuzz.py limits` times the refusals, and the tests read them."""

import io
import json
import resource
import tempfile
import time
import zipfile
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from fuzz_targets import CONFIG, SHEET, saved, workbook

from brain import Add, BrainError, Create, Workspace
from brain.checks.file import parse_checks
from brain.config import load_config
from brain.errors import Problem
from brain.importers.observations import read_observations
from brain.markdown.parse import parse
from brain.markdown.sections import SectionKind
from brain.rules.grammar.reader import Reader
from brain.rules.grammar.tokens import vocabulary_of
from brain.scenarios.loading import load

Read = Callable[[Workspace, Any], object]


class Case(NamedTuple):
    read: Read
    make: Callable[[], object]
    refusal: str


def _raise_first(problems: Sequence[Problem]) -> None:
    if problems:
        raise BrainError(problems[0].message)


def document(_: Workspace, text: str) -> None:
    _raise_first(parse("d", text.encode()).problems)


def rule(_: Workspace, text: str) -> None:
    if flaw := Reader(SectionKind.ROUTING, vocabulary_of(CONFIG)).read(text).flaw:
        raise BrainError(flaw)


def settings(_: Workspace, text: str) -> None:
    load_config(text.encode())


def checks(_: Workspace, text: str) -> None:
    _raise_first(parse_checks(text.encode())[1])


def scenario(_: Workspace, text: str) -> None:
    load(saved(text.encode()))


def edit(ws: Workspace, operations: Any) -> None:
    ws.edit(operations, source="human")


def observe(ws: Workspace, fields: dict[str, Any]) -> None:
    ws.observe_many([{"text": "a", "source": "human"} | fields])


def observations(_: Workspace, text: str) -> None:
    _raise_first(read_observations(text.encode(), "o.jsonl", {}).problems)


def export(ws: Workspace, content: str | bytes) -> None:
    ws.import_jobs(saved(content.encode() if isinstance(content, str) else content))


def _of_size(size: int) -> str:
    with (file := saved(b"", "large.json")).open("wb") as stream:
        stream.truncate(size)
    return str(file)


def _claiming(name: str, size: int) -> bytes:
    """A workbook whose directory says that a part unpacks to this size."""
    with zipfile.ZipFile(packed := io.BytesIO(workbook(SHEET.encode())), "a") as archive:
        archive.writestr("padding", bytes(300_000))
        archive.getinfo(name).file_size = size
    return packed.getvalue()


def _aliases(levels: int) -> str:
    return "[&a0 [x, x], " + ", ".join(f"&a{n + 1} [*a{n}, *a{n}]" for n in range(levels)) + "]"


_JOBS = "Date,Property,Trade,Vendor\n"
_PROBE = "- recalled: {has: a}\n"
_STEPS = "about: a\nsteps:\n" + _PROBE
CASES = {
    "document: bytes": Case(document, lambda: "x" * (4 * 2**20 + 1), "over 4 MiB"),
    "document: lines": Case(document, lambda: "- x\n" * 100_001, "over 100,000 lines"),
    "document: lists": Case(document, lambda: "- " * 51 + "x", "more than 50 levels"),
    "document: quotations": Case(document, lambda: ">" * 90 + " a\n" + "b\n" * 50_000, "too intricate"),
    "document: table": Case(document, lambda: "|a" * 900 + "\n" + "|-" * 900 + "\n" + "b\n" * 50_000, "too intricate"),
    "document: heading": Case(document, lambda: "# " + "x" * 2001, "over 2,000 characters"),
    "document: repeats": Case(document, lambda: f"---\nname: {'x' * 20_000}\n---\n" + "- a\n" * 1001, "20,000,000"),
    "document: header": Case(document, lambda: f"---\na: {'x' * 65_536}\n---\n", "over 65,536 characters"),
    "document: header's nesting": Case(document, lambda: f"---\na: {'[' * 12}{']' * 12}\n---\n", "over 12 deep"),
    "document: header's aliases": Case(document, lambda: f"---\na: {_aliases(40)}\n---\n", "aliases repeat"),
    "rule: characters": Case(rule, lambda: "pest: [[A]] -- " + "x" * 2000, "over 2,000 characters"),
    "rule: parts": Case(rule, lambda: "never " + ", ".join(f"[[V{n}]]" for n in range(61)), "over 120 words"),
    "rule: vendors": Case(rule, lambda: "pest: " + ", ".join(f"[[V{n}]]" for n in range(21)), "routing rule"),
    "edit: aliases": Case(edit, lambda: Create("a", aliases=["x" * 10_001]), "too long for a header"),
    "edit: entry": Case(edit, lambda: Add("workspace", "Notes", "x" * 20_001), "20,000 characters"),
    "edit: heading": Case(edit, lambda: Add("workspace", "x" * 201, "x"), "200 characters"),
    "edit: field": Case(edit, lambda: Create("a", name="x" * 1001), "too long for a header"),
    "edit: folders": Case(edit, lambda: Create("a/" * 16 + "b"), "16 folders"),
    "edit: file's name": Case(edit, lambda: Create("x" * 201), "200 bytes"),
    "edit: operations": Case(edit, lambda: [Add("workspace", "Notes", "x")] * 100_001, "100,000 operations"),
    "edit: reason": Case(lambda ws, why: ws.edit([], source="human", reason=why), lambda: "x" * 10_001, "10,000"),
    "observation: message": Case(observe, lambda: {"text": "x" * 200_001}, "200,000 characters"),
    "observation: fact": Case(observe, lambda: {"text": "x" * 19_001, "kind": "fact"}, "19,000 characters"),
    "observation: name": Case(observe, lambda: {"speaker": "x" * 201}, "200 characters"),
    "observation: tags": Case(observe, lambda: {"tags": ["a"] * 101}, "100 words"),
    "observation: line": Case(observations, lambda: json.dumps({"text": "x" * 2_000_000}), "2,000,000 bytes"),
    "observation: nesting": Case(observations, lambda: '{"a":' * 100_000, "nested too deeply"),
    "observation: lines": Case(observations, lambda: "1\n" * 2_000_001, "2,000,000 lines"),
    "observation: values": Case(observations, lambda: "[" + "1," * 25_000_000, "25,000,000 values"),
    "job: field": Case(lambda ws, name: ws.log_job("pest", "workspace", name), lambda: "x" * 201, "200 characters"),
    "settings: bytes": Case(settings, lambda: "#" * 256_001, "over 256,000 bytes"),
    "settings: dots": Case(settings, lambda: "a" + ".a" * 100_000 + " = 1", "over 200 dots"),
    "settings: nesting": Case(settings, lambda: "a = " + "[" * 100_000, "nested too deeply"),
    "settings: topics": Case(
        settings, lambda: "[topics]\n" + "".join(f't{n}.parent = "t{n + 1}"\n' for n in range(9000)), "over 12 deep"
    ),
    "checks: bytes": Case(checks, lambda: "#" * 256_001, "over 256,000 bytes"),
    "checks: nesting": Case(checks, lambda: "[" * 100_000, "over 12 deep"),
    "checks: aliases": Case(checks, lambda: _aliases(40), "aliases repeat"),
    "scenario: bytes": Case(scenario, lambda: "#" * 256_001, "over 256,000 bytes"),
    "scenario: nesting": Case(scenario, lambda: "- " * 100_000, "over 12 deep"),
    "scenario: steps": Case(scenario, lambda: _STEPS + "- consolidate\n" * 1000, "over 1,000 steps"),
    "scenario: workspaces": Case(
        scenario, lambda: _STEPS + "workspaces:\n" + "".join(f"  w{n}: {{}}\n" for n in range(10)), "over 10 workspaces"
    ),
    "transcript: bytes": Case(Workspace.import_memory, lambda: _of_size(200_000_001), "over 200,000,000 bytes"),
    "export: bytes": Case(Workspace.import_jobs, lambda: _of_size(200_000_001), "over 200,000,000 bytes"),
    "export: lines": Case(export, lambda: _JOBS + "\n" * 2_000_000, "2,000,000 lines"),
    "export: rows": Case(export, lambda: _JOBS + "a\n" * 500_001, "500,000 rows"),
    "export: cells": Case(export, lambda: _JOBS + ("," * 1000 + "\n") * 25_000, "25,000,000 cells"),
    "export: cell": Case(export, lambda: _JOBS + "x" * 131_073, "a cell is too long"),
    "export: nesting": Case(export, lambda: '{"a":' * 100_000, "nested too deeply"),
    "workbook: unpacked": Case(export, lambda: _claiming("padding", 500_000_001), "more than 500 MB"),
    "workbook: ratio": Case(export, lambda: workbook(b" " * 5_000_000), "100 times its size"),
    "workbook: tree": Case(export, lambda: _claiming("xl/workbook.xml", 20_000_001), "more than 20 MB"),
    "workbook: last row": Case(export, lambda: workbook(b'<row r="999999999"><c><v>1</v></c></row>'), "row 1,048,576"),
    "workbook: characters": Case(
        export,
        lambda: workbook(b'<row><c t="s"><v>0</v></c></row>' * 201, b"<si><t>%s</t></si>" % (b"x" * 10**6)),
        "200,000,000 characters",
    ),
}


def refusal_of(case: Case, ws: Workspace, given: object) -> str:
    try:
        case.read(ws, given)
    except BrainError as error:
        return error.message
    return "NOT REFUSED"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Workspace.create(folder, "property") as ws:
        for name, case in CASES.items():
            given, started = case.make(), time.process_time()
            message = refusal_of(case, ws, given)
            print(f"{name:28} {1000 * (time.process_time() - started):7.0f} ms  {message[-80:]}", flush=True)
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MiB")
