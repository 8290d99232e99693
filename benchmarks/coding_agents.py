"""Run the real coding agents after `brain connect`, against a scripted model and with no network.

    npm install --prefix FOLDER @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 \\
        @google/gemini-cli@0.72.0 opencode-ai@1.19.5
    uv run python benchmarks/coding_agents.py FOLDER [CLIENT...]

It needs Linux on x86-64, `unshare` and `ip`. Each client gets an empty environment, a throwaway home and a dummy key.
All names and facts are invented.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from coding_agents_endpoint import Call, Endpoint, tool_names

from brain import Add, Create, Workspace


@dataclass(frozen=True)
class Client:
    """`files` are the person's own settings. ENDPOINT stands for the scripted model's address."""

    command: tuple[str, ...]
    prefix: str
    variables: dict[str, str]
    files: dict[str, str]
    replace: str = "replace"

    def variables_for(self, url: str) -> dict[str, str]:
        return {name: value.replace("ENDPOINT", url) for name, value in self.variables.items()}


CLIENTS = {
    "claude-code": Client(
        ("@anthropic-ai/claude-code-linux-x64/claude", "-p"),
        "mcp__brain__",
        {
            "ANTHROPIC_API_KEY": "dummy",
            "ANTHROPIC_BASE_URL": "ENDPOINT",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "ENABLE_TOOL_SEARCH": "true",
        },
        {"app/.claude/settings.local.json": '{"autoMemoryEnabled": true, "permissions": {"allow": ["Bash(ls)"]}}\n'},
    ),
    "codex": Client(
        ("@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex", "exec"),
        "mcp__brain.",
        {"SCRIPTED_KEY": "dummy"},
        {
            "home/.codex/config.toml": '# Mine.\nmodel = "scripted"\nmodel_provider = "scripted"  # no network\n\n'
            '[model_providers.scripted]\nname = "scripted"\nbase_url = "ENDPOINT/v1"\n'
            'env_key = "SCRIPTED_KEY"\n# The end.\n'
        },
    ),
    "gemini": Client(
        ("@google/gemini-cli/bundle/gemini.js", "-m", "gemini-2.5-flash", "-p"),
        "mcp_brain_",
        {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": "ENDPOINT", "GEMINI_CLI_TRUST_WORKSPACE": "true"},
        {
            "home/.gemini/settings.json": '{\n  // Mine.\n  "security": {"auth": {"selectedType": "gemini-api-key"}},\n'
            '  "privacy": {"usageStatisticsEnabled": false} // The end.\n}\n'
        },
        replace="replace_entry",
    ),
    "opencode": Client(
        ("opencode-linux-x64/bin/opencode", "run"),
        "brain_",
        {"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_AUTOUPDATE": "1", "npm_config_offline": "true"},
        {
            "home/.config/opencode/opencode.jsonc": '{\n  "$schema": "https://opencode.ai/config.json",\n'
            '  "model": "scripted/m", /* Mine. */\n  "provider": {"scripted": {"npm": "@ai-sdk/openai-compatible",\n'
            '    "options": {"baseURL": "ENDPOINT/v1", "apiKey": "dummy"}, "models": {"m": {}}}},\n}\n'
        },
    ),
}
BRIEFED, ASKED_FOR = "No deploys on Fridays", "The heron cache is cleared with make thaw"
# Runs the command after it with no network but loopback.
OFFLINE = ("unshare", "-rn", "sh", "-c", 'ip link set lo up && IS_OFFLINE=1 exec "$@"', "sh")


class Machine:
    """A throwaway home and two repositories, `app` and `other`. Commands inherit no variable."""

    def __init__(self, root: Path) -> None:
        self.root = root
        node = Path(shutil.which("node") or "/usr/bin/node").parent
        self.variables = {"HOME": f"{root}/home", "TMPDIR": f"{root}/tmp", "PATH": f"{node}:/usr/bin:/bin"}
        # This tries the settings, not the speed of the machine.
        self.variables |= {"CLAUDE_CODE_TMPDIR": f"{root}/tmp", "BRAIN_HOOK_SECONDS": "9"}
        for name in ("home", "tmp", "app", "other"):
            (root / name).mkdir()
        for name in ("app", "other"):
            self.git(name, "init")
            self.git(name, "commit", "--allow-empty", "-m", "Start")

    def run(self, folder: str, *command: str, variables: dict[str, str] | None = None) -> str:
        env, cwd = self.variables | (variables or {}), self.root / folder
        done = subprocess.run(
            command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=180
        )
        if done.returncode:
            sys.exit(f"{command[0]} failed:\n{done.stdout}\n{done.stderr}")
        return done.stdout

    def git(self, folder: str, *arguments: str) -> str:
        return self.run(folder, "git", "-c", "user.name=Noor", "-c", "user.email=noor@example.test", *arguments)

    def connect(self, folder: str, *arguments: str) -> str:
        done = self.run(folder, sys.executable, "-m", "brain", "connect", *arguments, "--json")
        return str(json.loads(done)["workspace"])


class Trial(Machine):
    def __init__(self, modules: Path, root: Path) -> None:
        super().__init__(root)
        self.modules, self.endpoint = modules, Endpoint()

    def ask(self, client: Client, folder: str, prompt: str, script: list[Call]) -> tuple[str, list[str]]:
        """Return the text of the first request, and the names of our tools in it."""
        self.endpoint.script, self.endpoint.requests = script, []
        variables = client.variables_for(self.endpoint.url)
        self.run(folder, str(self.modules / client.command[0]), *client.command[1:], prompt, variables=variables)
        first = self.endpoint.requests[0]
        ours = [name.removeprefix(client.prefix) for name in tool_names(first["tools"]) if client.prefix in name]
        return json.dumps(first), ours


def converse(trial: Trial, name: str, workspace: Workspace, earlier: list[str]) -> Iterator[tuple[str, bool]]:
    client, said, note = CLIENTS[name], f"we lint {name} with plover", f"Linting {name} takes plover"
    workspace.edit([Add("workspace", "Notes", f"A draft by {name}")], source="agent")
    [draft] = [entry.id for entry in workspace.read("workspace").entries if entry.text == f"A draft by {name}"]
    script: list[Call] = [
        (f"{client.prefix}add", {"doc": "workspace", "section": "Notes", "text": note, "quote": said}),
        (f"{client.prefix}{client.replace}", {"id": draft, "text": f"Reworded by {name}"}),
        (f"{client.prefix}read", {"doc": "projects/heron"}),
    ]
    trial.git("app", "worktree", "add", f"../{name}")
    first, tools = trial.ask(client, name, f"How is the heron cache cleared? Note that {said}", script)
    origins = {entry.text: entry.origin for entry in workspace.read("workspace").entries}
    yield "in a worktree made after connecting, the request holds the briefing", BRIEFED in first
    yield "it holds the prompt's digest", ASKED_FOR in first
    if earlier:
        yield "it holds what each client before it wrote", all(line in first for line in earlier)
    yield "seven tools are offered outright, without route and approval", len(tools) == 7 and "route" not in tools
    yield "add is allowed, and its quote makes the line stated", origins.get(note) == "stated"
    yield f"{client.replace} is allowed", f"Reworded by {name}" in origins
    yield "read answers", json.dumps(trial.endpoint.requests[-1]).count(ASKED_FOR) > first.count(ASKED_FOR)
    earlier.append(note)
    outside, tools = trial.ask(client, "other", "How is the heron cache cleared?", [])
    yield "another project gets no tool and no line", not tools and BRIEFED not in outside and ASKED_FOR not in outside
    if name == "claude-code":
        yield "its own memory is off here, and on there", "MEMORY.md" not in first and "MEMORY.md" in outside


def checks(trial: Trial, names: list[str]) -> Iterator[tuple[str, str, bool]]:
    files = {
        name: {
            trial.root / path: text.replace("ENDPOINT", trial.endpoint.url)
            for path, text in CLIENTS[name].files.items()
        }
        for name in names
    }
    for path, text in (item for own in files.values() for item in own.items()):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    paths = {trial.connect("app", name) for name in names}
    yield "all", "there is one workspace", len(paths) == 1
    yield "all", "git has nothing to commit", not trial.git("app", "status", "--porcelain")
    with Workspace.open(paths.pop()) as workspace:
        workspace.edit([Add("workspace", "Notes", BRIEFED)], source="human")
        workspace.edit([Create("projects/heron", "Heron")], source="human")
        workspace.edit([Add("projects/heron", "Notes", ASKED_FOR)], source="human")
        earlier: list[str] = []
        for name in names:
            yield from ((name, *result) for result in converse(trial, name, workspace, earlier))
    for name in names:
        trial.connect(name, name, "--undo")
        is_restored = all(path.read_text() == text for path, text in files[name].items())
        yield name, "--undo, in the worktree, restores the settings to the byte", is_restored
        after, tools = trial.ask(CLIENTS[name], "app", "Hello", [])
        yield name, "it then runs with no tool and no line of ours", not tools and BRIEFED not in after


def main() -> None:
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(CLIENTS):
        sys.exit(__doc__)
    if not os.environ.get("IS_OFFLINE"):
        os.execvp(OFFLINE[0], [*OFFLINE, sys.executable, *sys.argv])
    failures = 0
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        trial = Trial(Path(sys.argv[1]).resolve() / "node_modules", Path(folder).resolve())
        for name, what, passed in checks(trial, sys.argv[2:] or list(CLIENTS)):
            print(f"{'ok' if passed else 'FAILED':8}{name:13}{what}", flush=True)
            failures += not passed
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
