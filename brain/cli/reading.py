"""Commands that read the memory."""

from typing import Annotated, Any, Literal

import typer

from brain import Digest, Document, Item, Listing
from brain.cli.common import JsonFlag, SensitiveFlag, UserOption, emit, open_workspace, report, say, sensitivities, warn
from brain.index.view import View
from brain.recall.filters import Filters
from brain.recall.search import search as search_lines
from brain.text.normalize import count, one_line
from brain.workspace import is_view, read_view

_Speaker = Annotated[str | None, typer.Option(help="Only what this speaker said.")]
_Tags = Annotated[list[str] | None, typer.Option("--tag", help="Only lines with this tag; may be repeated.")]
_Since = Annotated[str | None, typer.Option(metavar="TIME", help="Only lines from this time on.")]
_Until = Annotated[str | None, typer.Option(metavar="TIME", help="Only lines up to this time.")]
_Kinds = Annotated[
    list[str] | None, typer.Option("--kind", help="pinned, rules, notes, habits, observations; search also has jobs.")
]


def show(
    ctx: typer.Context,
    doc: Annotated[str, typer.Argument(help="An id, name, alias or ref.")],
    ids: Annotated[bool, typer.Option("--ids", help="List the entries with their ids and origins.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Print a document."""
    document = open_workspace(ctx).read(doc)
    emit(document, as_json, _show_entries if ids else lambda d: say(d.text.rstrip("\r\n")))
    warn(*([f"{document.id} is archived"] if document.archived else []))
    for problem in document.problems:
        report(problem)
    if not document._whole:
        raise typer.Exit(1)


def _show_entries(document: Document) -> None:
    section = None
    for entry in document.entries:
        if entry.section != section:
            say(section := entry.section, "bold")
        say(f"  {entry.id}  {entry.origin:<8}  {one_line(entry.text)}")


def list_documents(
    ctx: typer.Context,
    type: Annotated[str | None, typer.Option(help="Only documents of this type.")] = None,
    used_since: Annotated[str | None, typer.Option(metavar="TIME", help="Only those in a digest since then.")] = None,
    unused_since: Annotated[str | None, typer.Option(metavar="TIME", help="Only those in none since then.")] = None,
    by_use: Annotated[bool, typer.Option("--by-use", help="The last used first.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """List the documents."""
    listings = open_workspace(ctx).documents(type, used_since, unused_since, by_use)
    emit(listings, as_json, _show_listings)
    for problem in (problem for listing in listings for problem in listing.problems):
        report(problem)


def _show_listings(listings: list[Listing]) -> None:
    width = max((len(listing.id) for listing in listings), default=0)
    for listing in listings:
        name = f"{listing.name}  (archived)" if listing.archived else listing.name
        used = f"  (used {listing.last_used.date()})" if listing.last_used else ""
        say(f"{listing.id:<{width}}  {listing.type or '':<10} {listing.entries:>4}  {name}{used}")


def digest(
    ctx: typer.Context,
    query: Annotated[str, typer.Argument(help="What the agent was asked. Leave it out for a briefing.")] = "",
    about: Annotated[list[str] | None, typer.Option(help="A document in play; may be repeated.")] = None,
    budget: Annotated[int | None, typer.Option(min=0, help="Tokens, instead of digest.budget.")] = None,
    max_chars: Annotated[int | None, typer.Option(min=0, help="A limit in characters as well.")] = None,
    max_items: Annotated[int | None, typer.Option(min=0, help="A limit in lines as well.")] = None,
    per_kind: Annotated[list[str] | None, typer.Option(metavar="KIND=TOKENS", help="A budget for one kind.")] = None,
    turn: Annotated[str | None, typer.Option(help="Your id for this turn, for the hold-out.")] = None,
    session: Annotated[str | None, typer.Option(help="Your id for this conversation, to leave out repeats.")] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Say why each line is in or out.")] = False,
    user: UserOption = None,
    sensitive: SensitiveFlag = False,
    speaker: _Speaker = None,
    tags: _Tags = None,
    since: _Since = None,
    until: _Until = None,
    kinds: _Kinds = None,
    as_json: JsonFlag = False,
) -> None:
    """Print the lines that matter to a query, under a budget."""
    shares = dict(share.partition("=")[::2] for share in per_kind or ())
    if not all(map(str.isdecimal, shares.values())):
        raise typer.BadParameter("write it like --per-kind notes=300")
    result = open_workspace(ctx).digest(
        *(query, about or (), user, budget, max_chars, sensitivities(sensitive), turn),
        max_items=max_items,
        per_kind={kind: int(tokens) for kind, tokens in shares.items()},
        explain=explain,
        session=session,
        **_filters(speaker, tags, since, until, kinds),
    )
    emit(result, as_json, _show_digest)


def _filters(speaker: _Speaker, tags: _Tags, since: _Since, until: _Until, kinds: _Kinds) -> dict[str, Any]:
    return {"speaker": speaker, "tags": tags or (), "since": since, "until": until, "kinds": kinds or ()}


def _show_digest(result: Digest) -> None:
    if result.text:
        say(result.text)
    elif not result.degraded:
        say("Nothing fits this budget." if result.omitted else "Nothing in memory bears on that.", err=True)
    for line in result.explanations:
        say(f"{'in ' if line.included else 'out'} {line.score:6.2f}  {one_line(line.text)[:70]}  ({line.why})", "dim")
    warn(*result.warnings, *(["pinned lines did not fit the budget"] if result.overflow else []))


def search(
    ctx: typer.Context,
    query: str,
    k: Annotated[int, typer.Option("-k", "--limit", min=1, help="How many hits.")] = 10,
    user: UserOption = None,
    sensitive: SensitiveFlag = False,
    speaker: _Speaker = None,
    tags: _Tags = None,
    since: _Since = None,
    until: _Until = None,
    kinds: _Kinds = None,
    as_json: JsonFlag = False,
) -> None:
    """Find entries, observations and past jobs, best first."""
    workspace, filters = open_workspace(ctx), Filters(**_filters(speaker, tags, since, until, kinds))

    def find(view: View) -> list[Item]:
        return search_lines(view, query, k, filters, is_view(workspace), with_lapsed=True)

    emit(read_view(workspace.view(user, sensitivities(sensitive)), find), as_json, _show_hits)


def _show_hits(hits: list[Item]) -> None:
    for hit in hits:
        said = " ".join(filter(None, (f"{hit.at:%Y-%m-%d}" if hit.at else "", hit.speaker)))
        age = ", not in force" if not hit._in_force else ", older" if hit.outdated else ""
        say(
            f"{f'{hit.doc}.md:{hit.line}' if hit.doc else said}  [{hit.id}"
            f" {hit.origin}{age}{', archived' if hit.archived else ''}]",
            "dim",
        )
        say("  " + one_line(f"{hit._lead_in} {hit.text}"))
    if not hits:
        say("No match.", err=True)


def embed(ctx: typer.Context, as_json: JsonFlag = False) -> None:
    """Compute the missing embeddings now, instead of during digests."""
    emit({"embedded": open_workspace(ctx).embed()}, as_json, lambda r: say(f"Embedded {count(r['embedded'], 'line')}."))


def export(
    ctx: typer.Context,
    format: Annotated[Literal["jsonl", "agents"], typer.Option(help="JSON Lines, or an AGENTS.md.")] = "jsonl",
    budget: Annotated[int | None, typer.Option(min=0, help="Cut an AGENTS.md to so many tokens.")] = None,
    user: UserOption = None,
    sensitive: SensitiveFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Write the memory to standard output, for other tools."""
    text = open_workspace(ctx).export(format, budget, user, sensitivities(sensitive))
    emit({"text": text}, as_json, lambda _: typer.echo(text.encode(errors="replace"), nl=False))
