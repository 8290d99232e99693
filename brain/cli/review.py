"""`brain review`: the machine edits that wait for a person."""

from typing import Annotated

import typer

from brain import Change, Proposal
from brain.cli.common import AuthorOption, JsonFlag, emit, open_workspace, say, show_change, show_diff

app = typer.Typer(help="List, approve and reject the machine edits that wait for a person.")
ProposalId = Annotated[str, typer.Argument(help="The proposal's id.")]


@app.callback(invoke_without_command=True)
@app.command("list")
def list_proposals(ctx: typer.Context, as_json: JsonFlag = False) -> None:
    """List the open proposals, as `brain review` alone does."""
    if ctx.invoked_subcommand is None:
        emit(open_workspace(ctx).proposals(), as_json, show_proposals)


def show_edit(change: Change) -> None:
    show_change(change)
    _show_answers(change)


def _show_answers(outcome: Change | Proposal) -> None:
    for line in outcome.answers:
        say(f"  {line}")
    for line in outcome.shadowed:
        say(f"  {line}", "yellow")


def show_proposals(proposals: list[Proposal]) -> None:
    for proposal in proposals:
        say(f"{proposal.id}  {proposal.question}", "bold")
        state = (
            "stale, as its target has changed" if proposal.stale else f"held because {' and '.join(proposal.reasons)}"
        )
        say(f"  {proposal.origin}, from {proposal.author} on {proposal.at.date()}; {state}", "dim")
        if proposal.reason:
            say(f"  reason: {proposal.reason}", "dim")
        show_diff(proposal.diff, "  ")
        _show_answers(proposal)
    if proposals:
        say("Answer with `brain review approve ID` or `brain review reject ID`.", "dim", err=True)
    else:
        say("Nothing waits for review.")


@app.command()
def approve(ctx: typer.Context, id: ProposalId, author: AuthorOption = None, as_json: JsonFlag = False) -> None:
    """Apply a proposal."""
    emit(open_workspace(ctx).approve(id, author), as_json, show_edit)


@app.command()
def reject(
    ctx: typer.Context,
    id: ProposalId,
    reason: Annotated[str, typer.Option(help="Why, for the log.")] = "",
    author: AuthorOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Close a proposal, and keep its text out."""
    emit(open_workspace(ctx).reject(id, author, reason), as_json, lambda _: say(f"Rejected {id}."))
