"""Work out whether a turn read text from outside the project, or a secret. Doubt means that it did."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from brain.integrations.claude_code.commands import named_by, prints_environment, stays_inside
from brain.integrations.claude_code.transcript import Call, Turn, read_turns
from brain.recall.render import FENCE_CLOSE, FENCE_OPEN
from brain.text.secrets import looks_secret
from brain.text.terms import terms

_READS_NOTHING = re.compile(
    r"Write|Skill|ToolSearch|AskUserQuestion|Todo\w+|Task(?:Create|Update|List|Get|Stop)|(?:Enter|Exit)(?:PlanMode|Worktree)"
)
_FILE_TOOLS = ("Read", "Edit", "MultiEdit", "NotebookEdit", "Glob", "Grep", "LS", "LSP")
_PATH_FIELDS = ("file_path", "notebook_path", "path", "filePath", "glob")
# What a client puts into the person's turn from a shell command, a background task or another agent.
_PASSED_ON = re.compile(r"<(?:bash-std|task-notification|teammate-message|channel\b)")
_SECRET_FILE = re.compile(
    r"(?<![\w.])\.env(?:rc)?\b(?!\.(?:example|sample|template|dist))|(?<!process)(?<!meta)\.env(?![\w.])"
    r"|\.(?:pem|key|p12|pfx|jks|keystore|tfvars|tfstate|npmrc|pypirc|netrc|pgpass)(?![\w.])"
    r"|\bid_(?:rsa|dsa|ecdsa|ed25519)\b"
    r"|\.(?:ssh|aws|gnupg|kube)/"
    r"|\b(?:secrets?|credentials)(?:/|\.(?:json|ya?ml|toml|ini|txt)|(?![^\s\"'])(?<=credentials))"
)
_SECRET_VARIABLE = re.compile(r"\$\{?\w{0,60}(?:KEY|TOKEN|SECRET|PASS|PW(?!D)|_PWD|CREDENTIAL|DSN|DATABASE_URL)")
# Whatever printed both of these has printed the whole environment.
_USUAL_VARIABLES = [re.compile(rf"\b{name}[\"']?(?:=|: ?| ?=> ?)[\"']?/") for name in ("PATH", "HOME")]
_VALUE = re.compile(r"[^\s\"'`=:,;()]{6,}")
_MAX_SCANNED_CHARS, _MAX_EARLIER_CHARS, _MAX_DEPTH = 2_000_000, 300_000, 5
# So many terms in a row are taken from the text that has them.
_RUN = 3


@dataclass(frozen=True)
class Exposure:
    outside: bool
    secret: bool


UNKNOWN = Exposure(outside=True, secret=True)


class Project:
    """The folders that are the project: each of its worktrees."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders = folders

    def exposure(self, turns: Sequence[Turn], conclusion: str) -> Exposure:
        """Judge the last turn by all that it read, and by what its conclusion repeats of earlier turns' reading."""
        calls = list(_with_subagents(turns[-1], _MAX_DEPTH))
        if sum(len(call.output or "") for call in calls) > _MAX_SCANNED_CHARS:
            return UNKNOWN
        outside, secrets = self._earlier(turns)
        return Exposure(
            outside=any(map(self._is_outside, calls)) or not _runs(conclusion).isdisjoint(_runs(outside)),
            secret=any(map(_is_secret, calls)) or not _values(conclusion).isdisjoint(_values(secrets)),
        )

    def _earlier(self, turns: Sequence[Turn]) -> tuple[str, str]:
        """Collect the latest outside text and secret files that the model still has before it."""
        outside, secrets = [], []
        for turn in turns[:-1]:
            calls = list(_with_subagents(turn, _MAX_DEPTH))
            if read := [call.output or "" for call in calls if self._is_outside(call)]:
                outside += [*read, *turn.replies]
            secrets += [call.output or "" for call in calls if _names_a_secret(call)]
        fenced = (part for turn in turns for text in turn.context for part in text.split(FENCE_OPEN)[1:])
        outside += [part.partition(FENCE_CLOSE)[0] for part in fenced]
        return "\n".join(outside)[-_MAX_EARLIER_CHARS:], "\n".join(secrets)[-_MAX_EARLIER_CHARS:]

    def _is_outside(self, call: Call) -> bool:
        output = call.output or ""
        if not call.tool:
            return bool(_PASSED_ON.search(output))
        if call.tool.startswith("mcp__brain__"):
            return "<untrusted" in output
        if call.tool == "Bash":
            command = call.arguments.get("command")
            return not isinstance(command, str) or not stays_inside(command, lambda path: self._holds(path, call))
        if call.tool in _FILE_TOOLS:
            return not all(self._holds(path, call) for path in _paths(call) or ["."])
        return not (call.subagent or _READS_NOTHING.fullmatch(call.tool))

    def _holds(self, path: str, call: Call) -> bool:
        if path.startswith("~") or "\0" in path or (path.startswith("$") and ("/" in path or "HOME" in path)):
            return False
        real = Path(os.path.realpath(os.path.join(call.folder or self._folders[0], path)))
        return any(map(real.is_relative_to, self._folders))


def _with_subagents(turn: Turn, depth: int) -> Iterator[Call]:
    """List a turn's calls and those of its subagents. One named `unknown` stands for what cannot be read."""
    if not turn.is_whole:
        yield Call("unknown", {}, "")
    for call in turn.calls:
        yield call
        if call.subagent or (call.tool in ("Agent", "Task") and call.output is not None):
            inner = read_turns(call.subagent) if call.subagent and depth else []
            for part in inner or [Turn(is_whole=False)]:
                yield from _with_subagents(part, depth - 1)


def _paths(call: Call) -> list[str]:
    names = (*_PATH_FIELDS, "pattern") if call.tool == "Glob" else _PATH_FIELDS
    return [path for name in names if isinstance(path := call.arguments.get(name), str)]


def _names_a_secret(call: Call) -> bool:
    command = str(call.arguments.get("command", ""))
    is_dump = bool(command) and all(usual.search(call.output or "") for usual in _USUAL_VARIABLES)
    if is_dump or _SECRET_VARIABLE.search(command) or prints_environment(command):
        return True
    return any(map(_SECRET_FILE.search, (*named_by(command), *_paths(call))))


def _is_secret(call: Call) -> bool:
    output = call.output or ""
    # A search names the file before each line that it found.
    found_in = (line.partition(":")[0] for line in output.splitlines() if ":" in line[:200] and "=" in line)
    is_searched = call.tool in ("Grep", "Bash") and any(map(_SECRET_FILE.search, found_in))
    return call.tool == "unknown" or _names_a_secret(call) or is_searched or looks_secret(output)


def _runs(text: str) -> set[tuple[str, ...]]:
    found = terms(text)
    return set(zip(*(found[n:] for n in range(_RUN)), strict=False))


def _values(text: str) -> set[str]:
    """Collect the words that could be a secret's value. The names of variables are in capitals."""
    return {
        value
        for word in _VALUE.findall(text)
        if not (value := word.rstrip(".")).replace("_", "").isupper() or any(map(str.isdigit, value))
    }
