"""Commands that change documents."""

import os
import shlex
import subprocess
import sys
from typing import Annotated

import typer

from brain import Add, BrainError, Create, Remove, Rename, Replace, SetField, Workspace
from brain.cli.common import AuthorOption, JsonFlag, emit, open_workspace, read_input, say, warn
from brain.cli.review import show_edit
from brain.markdown import operations as ops
from brain.markdown.operations import Operation
from brain.markdown.rewrite import compile_section
from brain.store.observation import read_json
from brain.text.encoding import decode
from brain.text.normalize import count


def init(
    ctx: typer.Context,
    path: Annotated[str | None, typer.Argument(help="The folder. Notes that are in it are kept.")] = None,
    template: Annotated[str, typer.Option(help="general, property, or a folder.")] = "general",
    as_json: JsonFlag = False,
) -> None:
    """Make a workspace."""
    with Workspace.create(path or ctx.obj.workspace or ".", template, ctx.obj.clock()) as workspace:
        result = {"path": workspace.path, "documents": len(workspace.documents())}
        summary = f"Made a workspace in {workspace.path}, with {count(len(workspace.documents()), 'document')}."
        emit(result, as_json, lambda _: say(summary))
    if not as_json:
        say("Next, in that folder: edit workspace.md, `brain import FILE`, or `brain serve`.", "dim", err=True)


def new(
    ctx: typer.Context,
    id: Annotated[str, typer.Argument(help="Its path without .md, like vendors/keyhaven.")],
    name: Annotated[str | None, typer.Option(help="What people call it.")] = None,
    type: Annotated[str | None, typer.Option(help="Its type, if not that of its folder.")] = None,
    parent: Annotated[str | None, typer.Option(help="The document above it on the scope chain.")] = None,
    alias: Annotated[list[str] | None, typer.Option(help="Another name; may be repeated.")] = None,
    ref: Annotated[str | None, typer.Option(help="Its id in your system of record.")] = None,
    user: Annotated[str | None, typer.Option(help="Recall it for this user alone.")] = None,
    sensitivity: Annotated[str | None, typer.Option(help="public, private (the default) or sensitive.")] = None,
    author: AuthorOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Create a document."""
    create = Create(id, name, type, parent, alias or (), ref, user, sensitivity)
    emit(open_workspace(ctx).edit([create], "human", author=author), as_json, show_edit)


def edit(
    ctx: typer.Context,
    doc: Annotated[str | None, typer.Argument(help="The document. With no other option, it opens in $EDITOR.")] = None,
    add: Annotated[list[str] | None, typer.Option(metavar="TEXT", help="Add an entry; may be repeated.")] = None,
    section: Annotated[str | None, typer.Option(help="The section for --add or --rewrite.")] = None,
    key: Annotated[str | None, typer.Option(help="With --add: replace the entry labelled so.")] = None,
    replace: Annotated[tuple[str, str] | None, typer.Option(metavar="ID TEXT", help="Give an entry new text.")] = None,
    remove: Annotated[list[str] | None, typer.Option(metavar="ID", help="Remove an entry; may be repeated.")] = None,
    rewrite: Annotated[str | None, typer.Option(metavar="FILE", help="New lines for the whole --section.")] = None,
    fields: Annotated[
        list[str] | None, typer.Option("--set", metavar="FIELD=VALUE", help="Set a header field.")
    ] = None,
    rename: Annotated[str | None, typer.Option(metavar="ID_OR_NAME", help="Rename the document.")] = None,
    file: Annotated[str | None, typer.Option(help="Operations as a JSON list; - is standard input.")] = None,
    source: Annotated[str, typer.Option(help="Whose word this is: human, record, agent or untrusted.")] = "human",
    evidence: Annotated[list[str] | None, typer.Option(metavar="ID", help="An observation behind the edit.")] = None,
    reason: Annotated[str, typer.Option(help="Why, for the log.")] = "",
    author: AuthorOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Change entries or a header, in one commit. `brain show DOC --ids` gives the ids."""
    if doc is None and (add or rewrite or fields or rename or not (replace or remove or file)):
        raise typer.BadParameter("name the document")
    if (rewrite and section is None) or any("=" not in field for field in fields or ()):
        raise typer.BadParameter("--rewrite needs --section, and --set takes FIELD=VALUE")
    workspace = open_workspace(ctx)
    listed: list[Operation] = [*([Replace(*replace)] if replace else []), *map(Remove, remove or ())]
    listed += _from_file(file) if file else []
    if doc is not None:
        document = workspace.read(doc)
        title = workspace.config.notes_section(document.id, document.type) if section is None else section
        listed += [Add(document.id, title, text, key) for text in add or ()]
        listed += compile_section(document, title, decode(read_input(rewrite), rewrite)[0]) if rewrite else []
        listed += [_set_field(document.id, field) for field in fields or ()]
        listed += [Rename(document.id, rename)] if rename else []
        if not (listed or rewrite or file):
            _in_editor(workspace, document.path)
            return
    emit(workspace.edit(listed, source, evidence or (), author, reason), as_json, show_edit)


def _set_field(doc: str, assignment: str) -> SetField:
    name, _, value = assignment.partition("=")
    return SetField(doc, name, value.split(",") if name.strip() == "aliases" else value or None)


def _from_file(file: str) -> list[Operation]:
    try:
        given = read_json(decode(read_input(file), file)[0])
        return [ops.from_json(operation) for operation in (given if isinstance(given, list) else [given])]
    except BrainError as error:
        raise BrainError(error.message, error.hint, file, error.line) from None


def _in_editor(workspace: Workspace, path: str) -> None:
    chosen = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if not sys.stdin.isatty() and not chosen:
        raise typer.BadParameter("say what to change, such as --add TEXT; or set $EDITOR")
    editor = chosen or ("notepad" if os.name == "nt" else "vi")
    try:
        subprocess.run([*shlex.split(editor, posix=os.name != "nt"), str(workspace.path / path)], check=True)
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        raise BrainError(f"the editor failed: {error}", "set $EDITOR") from None
    warn(*workspace.edit([], "human").warnings)
    say(f"{path} is committed as you saved it.")
