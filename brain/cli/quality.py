"""Commands that tell whether the memory helps."""

from typing import TYPE_CHECKING, Annotated

import typer

from brain.cli.common import AuthorOption, JsonFlag, emit, open_workspace, say, show_change
from brain.text.normalize import one_line

if TYPE_CHECKING:
    from brain import Health, Margin, Receipt

_Id = Annotated[str, typer.Argument(metavar="RECEIPT", help="The receipt of a digest or a lookup.")]
_BARS = "▁▂▃▄▅▆▇█"


def receipt(ctx: typer.Context, id: _Id, as_json: JsonFlag = False) -> None:
    """Show what the agent was given at that moment."""
    emit(open_workspace(ctx).receipt(id), as_json, _show_receipt)


def _show_receipt(found: "Receipt") -> None:
    facts = {"for": found.user, "turn": found.turn, "commit": (found.commit or "")[:8], "answer": found.answer}
    say(", ".join([f"{found.kind} at {found.at:%Y-%m-%d %H:%M}", *(f"{k} {v}" for k, v in facts.items() if v)]), "bold")
    for line in found.lines:
        say(f"  {line.doc or 'said'}: {one_line(line.text or '(no longer held)')} [{line.id}]")
    notes = {
        "recall was held out": found.held_out,
        "it helped": found.helpful,
        "it did not help": found.helpful is False,
        "a recalled line made it wrong": found.wrong,
    }
    for note in (note for note, holds in notes.items() if holds):
        say(f"  ({note})", "dim")


def feedback(
    ctx: typer.Context,
    id: _Id,
    helpful: Annotated[bool, typer.Option("--helpful/--unhelpful", help="Whether the answer helped.")] = True,
    used: Annotated[bool | None, typer.Option("--used/--unused", help="Whether it drew on recalled lines.")] = None,
    wrong: Annotated[bool, typer.Option("--wrong", help="A recalled line made it wrong.")] = False,
    cross_user: Annotated[bool, typer.Option("--cross-user", help="It held another user's memory.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Record what came of an answer."""
    workspace = open_workspace(ctx)
    workspace.feedback(id, helpful, used, wrong, cross_user)
    emit(workspace.receipt(id), as_json, lambda _: say("Recorded."))


def health(
    ctx: typer.Context,
    weeks: Annotated[int, typer.Option(min=1, help="How many whole weeks to show.")] = 12,
    as_json: JsonFlag = False,
) -> None:
    """Show drift by week, the hold-out margin and the kill criteria. A breach exits 1."""
    result = open_workspace(ctx).health(weeks)
    emit(result, as_json, _show_health, failed=result.breaches)


def _show_health(result: "Health") -> None:
    say(f"By week, from {result.weeks[0].start}", "bold")
    for name, (low, high) in result.bands.items():
        values = [getattr(week, name) for week in result.weeks]
        latest = next((value for value in reversed(values) if value is not None), "no data")
        say(f"  {name:<20}{_trend(values)}  {latest}  (usual: {low} to {high})")
    say(f"Ratings: {result.helpful:,} of {result.rated:,} rated answers helped", "bold")
    say(f"Hold-out: {_in_words(result.margin)}", "bold")
    for criterion in result.criteria:
        say(
            f"  {criterion.name:<12}{criterion.state:<9}{criterion.detail}",
            "red" if criterion.state == "tripped" else "",
        )
    for breach in result.breaches:
        say(f"breach: {breach}", "red")


def _trend(values: list[float | None]) -> str:
    top = max(filter(None, values), default=1)
    return "".join("·" if value is None else _BARS[round(value / top * (len(_BARS) - 1))] for value in values)


def _in_words(margin: "Margin") -> str:
    sample = f"{margin.with_recall} rated turns with recall, {margin.held_out} without"
    if margin.points is None:
        return f"the sample is too small to tell ({sample})"
    return f"recall helps by {margin.points} points, 95% interval {margin.low} to {margin.high} ({sample})"


def lift(
    ctx: typer.Context,
    criterion: Annotated[str, typer.Argument(help="margin, wrong, deletions or cross-user.")],
    reason: Annotated[str, typer.Option(help="Why, for the log.")] = "",
    author: AuthorOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Lift a kill criterion that has tripped."""
    emit(open_workspace(ctx).lift(criterion, author, reason), as_json, show_change)
