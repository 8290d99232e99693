"""Commands for the journal."""

from typing import Annotated, Any, Literal

import typer

from brain import Consolidated, Workspace
from brain.cli.common import JsonFlag, emit, open_workspace, read_input, report, say, show_diff, warn
from brain.importers.observations import read_observations
from brain.json_values import as_data
from brain.text.normalize import count

_MAX_PROBLEMS_SHOWN = 50
ModelOption = Annotated[str | None, typer.Option(help="The model, instead of model.name in brain.toml.")]
BaseUrlOption = Annotated[str | None, typer.Option(help="The model's server, instead of model.base_url.")]
NoModelFlag = Annotated[bool, typer.Option("--no-model", help="Call no model, though brain.toml names one.")]


def observe(
    ctx: typer.Context,
    text: Annotated[str | None, typer.Argument(help="What was said or learnt.")] = None,
    file: Annotated[str | None, typer.Option(help="JSON Lines, one observation each; - is standard input.")] = None,
    source: Annotated[
        str | None, typer.Option(help="human (the default for TEXT), record, agent or untrusted.")
    ] = None,
    kind: Annotated[str | None, typer.Option(help="message (the default), fact, record or event.")] = None,
    about: Annotated[str | None, typer.Option(help="The document that a fact concerns.")] = None,
    section: Annotated[str | None, typer.Option(help="The section that a fact belongs in.")] = None,
    key: Annotated[str | None, typer.Option(help="A label whose newest value replaces the older.")] = None,
    speaker: Annotated[str | None, typer.Option(help="Who said it.")] = None,
    user: Annotated[str | None, typer.Option(help="Recall it for this user alone.")] = None,
    session: Annotated[str | None, typer.Option(help="The conversation it is part of.")] = None,
    at: Annotated[str | None, typer.Option(help="When it happened, in ISO 8601.")] = None,
    id: Annotated[str | None, typer.Option(help="Your id for it; the same id twice is once.")] = None,
    tags: Annotated[list[str] | None, typer.Option("--tag", help="A tag; may be repeated.")] = None,
    sensitivity: Annotated[str | None, typer.Option(help="public, private (the default) or sensitive.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Put an observation, or a file of them, in the journal. With --file, the options fill in missing fields."""
    fields = {name: value for name, value in locals().items() if value and name not in ("ctx", "file", "as_json")}
    if (text is None) == (file is None) or (file and id):
        raise typer.BadParameter("give either TEXT or --file, and --id only with TEXT")
    workspace = open_workspace(ctx)
    if file:
        _observe_file(workspace, file, fields, as_json)
    else:
        observation = workspace.observe(**{"source": "human", **fields, "text": text})
        emit(observation, as_json, lambda o: say(f"Observed {o.id}."))


def _observe_file(workspace: Workspace, file: str, defaults: dict[str, Any], as_json: bool) -> None:
    found = read_observations(read_input(file), file, defaults, workspace.config.zone)
    result = workspace.observe_many(found.observations)
    summary = f"Observed {result.added:,}" + (
        f"; {result.repeated:,} were in the journal already" if result.repeated else ""
    )
    summary += f"; {count(len(found.problems), 'line')} could not be read." if found.problems else "."
    emit({**vars(result), "problems": as_data(found.problems)}, as_json, lambda _: say(summary))
    for name, line in found.unused.items():
        warn(f"{file}:{line}: an observation has no field {name!r}; it was left out")
    for problem in found.problems[:_MAX_PROBLEMS_SHOWN]:
        report(problem)
    if len(found.problems) > _MAX_PROBLEMS_SHOWN:
        warn(f"{len(found.problems) - _MAX_PROBLEMS_SHOWN:,} more lines could not be read; --json lists them all")
    if found.problems:
        raise typer.Exit(1)


def consolidate(
    ctx: typer.Context,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the diff and change nothing.")] = False,
    model: ModelOption = None,
    base_url: BaseUrlOption = None,
    no_model: NoModelFlag = False,
    since: Annotated[
        str | None, typer.Option(help="Also give the model the inbox from this time on; --dry-run counts it.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Turn pending facts and records into lines; with a model, messages too."""
    chosen = chosen_model(model, base_url, no_model)
    result = open_workspace(ctx).consolidate(dry_run, model=chosen, base_url=base_url, since=since)
    is_count = dry_run and since is not None
    emit(result, as_json, lambda r: say("\n".join(r.warnings)) if is_count else _show_consolidated(r, dry_run))
    for problem in result.problems:
        say(f"not done: {problem}" if result.calls else f"still pending: {problem}", "red", err=True)
    if result.problems:
        raise typer.Exit(1)


def chosen_model(model: str | None, base_url: str | None, no_model: bool) -> str | Literal[False] | None:
    if no_model and (model or base_url):
        raise typer.BadParameter("--no-model goes with neither --model nor --base-url")
    return False if no_model else model


def _show_consolidated(result: Consolidated, dry_run: bool) -> None:
    show_diff(result.diff)
    show_summary(result, dry_run)


def show_summary(result: Consolidated, dry_run: bool = False) -> None:
    outcomes = {
        "written": result.applied,
        "known already": result.unchanged,
        "dropped, as a person removed them": result.dropped,
        "for review": len(result.proposals),
    }
    details = ", ".join(f"{number:,} {outcome}" for outcome, number in outcomes.items() if number) or "no new facts"
    done = f"{'Would consolidate' if dry_run else 'Consolidated'} {count(result.consumed, 'observation')}: {details}."
    say(done if result.consumed else f"Nothing {'was consolidated' if result.problems else 'to consolidate'}.", "bold")
    if result.calls:
        say(f"The model took {count(result.calls, 'call')} and {count(result.tokens, 'token')}.")
    warn(*result.warnings)
