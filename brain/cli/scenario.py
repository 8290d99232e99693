"""`brain scenario`: scripted days in the life of a memory."""

from typing import Annotated

import typer

from brain import BrainError
from brain.cli.common import JsonFlag, emit, report, say
from brain.scenarios import Outcome, run_scenario, scenario_files
from brain.text.normalize import count

app = typer.Typer(help="Run scripted conversations over days, and probe the memory.", no_args_is_help=True)


@app.command()
def run(
    paths: Annotated[list[str] | None, typer.Argument(help="Files or folders; by default the shipped ones.")] = None,
    model: Annotated[str | None, typer.Option(help="Put the `answered` probes to this model.")] = None,
    base_url: Annotated[str | None, typer.Option(help="The model's endpoint.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Run scenarios, each in temporary workspaces. Exit 1 if one fails or cannot be read."""
    if base_url and not model:
        raise typer.BadParameter("it needs --model", param_hint="--base-url")
    outcomes, problems = [], []
    for file in scenario_files(*paths or ()):
        try:
            outcomes.append(run_scenario(file, model, base_url))
        except BrainError as error:
            problems.append(error._as_problem(str(file)))
            report(error)
        else:
            if not as_json:
                _show(outcomes[-1])
    passed = sum(outcome.passed for outcome in outcomes)
    failed = len(outcomes) - passed + len(problems)
    result = {"passed": passed, "failed": failed, "scenarios": outcomes, "problems": problems}
    emit(result, as_json, lambda _: say(f"{count(passed, 'scenario')} passed, {failed} failed.", "bold"), failed)


def _show(outcome: Outcome) -> None:
    if outcome.passed:
        say(f"ok    {outcome.name}")
    else:
        say(f"FAIL  {outcome.name}: {outcome.about}", "red")
        say(outcome.explain())
