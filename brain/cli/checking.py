"""Commands that test the memory: against `checks.yaml`, and against its own records."""

from typing import Annotated

import typer

from brain import BrainError, Checked, Culprit, Swept
from brain.cli.common import JsonFlag, emit, open_workspace, report, say, warn
from brain.cli.history import show_changes
from brain.cli.observing import BaseUrlOption, ModelOption, NoModelFlag, chosen_model
from brain.text.normalize import count, one_line

_MAX_SHOWN = 20


def check(ctx: typer.Context, as_json: JsonFlag = False) -> None:
    """Ask the questions of checks.yaml. Exits with 1 if one gets another answer."""
    results = open_workspace(ctx).check()
    emit(results, as_json, _show_checks, failed=not all(result.passed for result in results))


def _show_checks(results: list[Checked]) -> None:
    for result in results:
        if result.passed:
            say(f"pass  {result.name}", "green")
        else:
            say(f"FAIL  {result.name} (checks.yaml:{result.line})", "red")
            say(f"      {result.detail}")
    if failed := sum(not result.passed for result in results):
        say(f"{failed} of {count(len(results), 'check')} failed; `brain bisect NAME` finds the cause.", "bold")
    else:
        say(f"{count(len(results), 'check')} passed." if results else "There are no checks: list them in checks.yaml.")


def bisect(
    ctx: typer.Context,
    name: Annotated[str | None, typer.Argument(help="A check; by default the first that fails.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Find the commit that broke a check, with its author and evidence. No file is touched."""
    emit(open_workspace(ctx).bisect(name), as_json, _show_culprit)


def _show_culprit(culprit: Culprit) -> None:
    say(f"{culprit.check}: {culprit.detail}")
    if culprit.commit:
        say(f"{culprit.commit[:8]}  {culprit.at:%Y-%m-%d %H:%M}  {culprit.author}: {culprit.subject}", "bold")
    show_changes(culprit.changes, _MAX_SHOWN)
    for said in culprit.evidence[:_MAX_SHOWN]:
        say(f'    evidence: {said.speaker or said.source} on {said.at.date()}: "{one_line(said.text)[:300]}"')
    if culprit.commit:
        say(f"`brain undo {culprit.commit[:8]}` takes the whole commit back.", "dim")


def sweep(
    ctx: typer.Context,
    model: ModelOption = None,
    base_url: BaseUrlOption = None,
    no_model: NoModelFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Find the lines that a record or a newer line contradicts, and put them up for review."""
    chosen = chosen_model(model, base_url, no_model)
    swept = open_workspace(ctx).sweep(model=chosen, base_url=base_url)
    emit(swept, as_json, _show_swept, failed=swept.problems)


def _show_swept(swept: Swept) -> None:
    for finding in swept.findings:
        say(f"{finding.proposal or '(later) '}  {finding.doc}: {one_line(finding.text)[:200]}", "yellow")
        say(f"          against: {one_line(finding.against)[:200]}")
    advice = "; `brain review` settles them." if swept.findings else "."
    say(f"Checked {count(swept.checked, 'line')} and found {count(swept.found, 'contradiction')}{advice}", "bold")
    warn(*swept.warnings)
    for problem in swept.problems:
        report(BrainError(problem))
