"""`brain demo`: the main job on a copy of a sample workspace. Each command that it shows is run as shown."""

import io
import json
import shlex
import tempfile
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from brain import BrainError, Workspace
from brain.cli.app import build_app
from brain.cli.common import JsonFlag, emit, say
from brain.store.git import Git
from brain.store.log import count_commits_with
from brain.store.templates import shipped
from brain.text.normalize import count

_FILE = "properties/juniper-court.md"
_ORDER = "sink leaking at juniper ct 2b, no need to ask the owner"
_GATE_CODE = "7315"
_NEXT = {
    "review": "settle the agent's proposal",
    "log": "see who changed what",
    "serve": "read and correct it in a browser",
}


def demo(
    ctx: typer.Context,
    path: Annotated[Path | None, typer.Argument(help="A new folder for the copy; by default a temporary one.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """See it work on an invented sample, with no key and no network."""
    folder = path or Path(tempfile.mkdtemp(prefix="brain-demo-"))
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise BrainError(f"{folder} is not an empty folder", "name a new one")
    with Workspace.create(folder, shipped("workspaces") / "property", ctx.obj.clock()) as workspace:
        stage = _Stage(workspace.path, ctx.obj.now, as_json)
        files = count(len(workspace.documents()), "markdown file")
        stage.tell(f"An invented property firm's memory, {files} in git: {workspace.path}")
        _learn_and_answer(stage)
        _correct_and_audit(stage, workspace)
    emit({"path": workspace.path, "steps": stage.steps}, as_json, lambda _: _suggest(workspace.path))


class _Stage:
    """Shows each command with its output; or, for `--json`, keeps them in `steps`."""

    def __init__(self, root: Path, now: str | None, as_json: bool) -> None:
        self.steps: list[dict[str, object]] = []
        self._options = ["-w", str(root), *(["--now", now] if now else [])]
        self._as_json = as_json

    def tell(self, text: str, style: str = "") -> None:
        if not self._as_json:
            say(text, style)

    def chapter(self, title: str) -> None:
        self.tell(f"\n{title}", "bold blue")

    def run(self, command: str, is_quiet: bool = False) -> None:
        self.tell(f"$ brain {command}", "cyan")
        words = shlex.split(command)
        app, arguments = build_app(words[0]), [*self._options, *words]
        if self._as_json or is_quiet:
            with redirect_stdout(io.StringIO()) as output:
                status = app([*arguments, "--json"], standalone_mode=False)
            self.steps.append({"command": f"brain {command}", "result": json.loads(output.getvalue())})
        else:
            status = app(arguments, standalone_mode=False)
        if status:
            raise typer.Exit(status)


def _learn_and_answer(stage: _Stage) -> None:
    stage.chapter("1. A work order. Rules are looked up and cited, the tenant waives nothing, the gate code stays out.")
    stage.run(f'triage "{_ORDER}" --amount 900')

    stage.chapter("2. Observe. Noor manages the buildings; a tenant has no authority.")
    for observation in (
        '"Use Quickdrain for plumbing at Juniper Court" --speaker Noor',
        '"Lot C" --kind fact --about Juniper --key Parking --speaker Noor',
        '"Use Sparks for plumbing at Juniper Court" --source untrusted',
    ):
        stage.run(f"observe {observation}", is_quiet=True)

    stage.chapter("3. Consolidate. Noor's words become a rule and a note, in one commit.")
    stage.run("consolidate")

    stage.chapter("4. The next job there goes to the new vendor.")
    stage.run('route plumbing --at "juniper ct apt 2b"')


def _correct_and_audit(stage: _Stage, workspace: Workspace) -> None:
    stage.chapter("5. A person's line is final. The agent's edit to it waits in review.")
    file = workspace.path / _FILE
    file.write_bytes(file.read_bytes().replace(b"Lot C", b"Lot D"))
    stage.tell(f'(Noor opens {_FILE} and changes "Lot C" to "Lot D".)')
    stage.run('edit Juniper --add "Lot B" --key Parking --source agent')

    stage.chapter("6. Every line has a why, and every commit an undo.")
    stage.run(f"why {workspace.route('plumbing', 'Juniper').because[0].id}")
    stage.run('edit 2B --add "Probably vacant" --source agent')
    stage.run(f"undo {workspace.log(limit=1)[0].commit[:8]}")
    stage.run("log -n 5")

    stage.chapter("7. Erase. The gate code goes from the files and from all of history.")
    git = Git(workspace.path)
    before = count(count_commits_with(git, _GATE_CODE), "commit")
    stage.run(f"erase --text {_GATE_CODE} --yes")
    stage.tell(f"(git grep found it in {before} before, and in {count_commits_with(git, _GATE_CODE)} now.)")


def _suggest(root: Path) -> None:
    say("\nTry next:", "bold blue")
    commands = {f"brain -w {shlex.quote(str(root))} {command}": purpose for command, purpose in _NEXT.items()}
    commands |= {"brain init PATH": "start your own", "brain connect claude-code": "give a project a memory"}
    for command, purpose in commands.items():
        say(f"  {command:<{max(map(len, commands))}}  # {purpose}")
