"""The back end that runs the installed Claude Code, so that a subscriber needs no API key.

Each call is one `claude -p` in an empty folder, with no tools, settings, MCP servers or saved transcript.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from brain.model import text_tools
from brain.model.backend import OnText, Prompt
from brain.model.failures import (
    LATER_HINT,
    SIZE_HINT,
    ModelError,
    TooLong,
    complaint,
    is_too_long,
)
from brain.model.reply import Json, Reply, parse_reply

_SECONDS = 600
# It may come from a clone's brain.toml, and goes on a command line.
_ID = re.compile(r"\w[\w.:@/\[\]-]{0,200}", re.ASCII)
# Claude Code attaches the file that "@path" names. Prompts and calls are JSON, where the escape means the same.
_MENTION = re.compile(r"(?<![A-Za-z0-9])@")
_FLAGS = (
    *("-p", "--output-format", "json", "--tools", "", "--setting-sources", "", "--strict-mcp-config"),
    *("--no-session-persistence", "--disable-slash-commands", "--safe-mode"),
)
_VARIABLES = {
    # Our hooks would journal the prompt as a person's word, and start another consolidation.
    "BRAIN_NO_HOOKS": "1",
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "CLAUDE_CODE_MAX_RETRIES": "2",
}
# A hook inherits these from the session that ran it, and this run is no part of that session.
_OF_A_SESSION = ("CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SSE_PORT", "CLAUDE_PROJECT_DIR")
_CHECK_HINT = "check that `claude -p hello` answers, and that Claude Code is up to date"


class ClaudeCode:
    def __init__(self, id: str) -> None:
        if id and not _ID.fullmatch(id):
            raise ModelError(f"{id[:80]!r} is not the name of a model", "write it like claude-code:sonnet")
        self._command = [_program(), *_FLAGS, *([f"--model={id}"] if id else [])]

    def reply(self, prompt: Prompt, on_text: OnText) -> Reply:
        done = self._run(text_tools.system(prompt), text_tools.conversation(prompt))
        try:
            result = json.loads(done.stdout)
            # With verbose output switched on, it lists every event, and the result is the last.
            return _read(result[-1] if isinstance(result, list) else result, prompt)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            said = complaint((done.stderr or done.stdout).decode(errors="replace"))
            raise ModelError(f"Claude Code gave no reply (exit code {done.returncode}): {said}", _CHECK_HINT) from error

    def close(self) -> None:
        """No process outlives a call."""

    def _run(self, system: str, text: str) -> "subprocess.CompletedProcess[bytes]":
        environment = {name: value for name, value in os.environ.items() if name not in _OF_A_SESSION}
        try:
            with tempfile.TemporaryDirectory(prefix="brain-", ignore_cleanup_errors=True) as folder:
                # In a file, since any user can read a command line.
                (file := Path(folder, "system.md")).write_text(system, "utf-8", "replace")
                return subprocess.run(
                    [*self._command, "--system-prompt-file", str(file)],
                    input=_MENTION.sub(r"\\u0040", text).encode(errors="replace"),
                    capture_output=True,
                    cwd=folder,
                    env=environment | _VARIABLES,
                    timeout=_SECONDS,
                )
        except subprocess.TimeoutExpired as error:
            raise ModelError("Claude Code did not answer in time", LATER_HINT) from error
        except OSError as error:
            raise ModelError(f"I can't start Claude Code: {error}", _CHECK_HINT) from error


def _program() -> str:
    # A relative folder in PATH would let a clone bring its own `claude`.
    path = os.pathsep.join(filter(os.path.isabs, os.get_exec_path()))
    if not (program := shutil.which("claude", path=path)) or not os.path.isabs(program):
        raise ModelError("Claude Code is not installed: there is no `claude` on PATH", "install it, and sign in")
    return program


def _read(result: Json, prompt: Prompt) -> Reply:
    stop, usage = result.get("stop_reason") or "end_turn", result.get("usage")
    if stop == "refusal":
        details = {"explanation": complaint(result.get("result"))}
        return parse_reply({"content": [], "stop_reason": stop, "stop_details": details, "usage": usage})
    if result["is_error"]:
        raise _failure(result)
    blocks = [{"type": "text", "text": result["result"]}]
    if stop in ("end_turn", "stop_sequence"):
        blocks, stop = text_tools.parse(result["result"], prompt)
    return parse_reply({"content": blocks, "stop_reason": stop, "usage": usage})


def _failure(result: Json) -> ModelError:
    said = result.get("result") or result.get("errors") or result.get("subtype")
    message = f"Claude Code failed: {complaint(said)}"
    if result.get("api_error_status") == 429:
        # It passes on the server's words, but not the code that tells a cap from a rate limit.
        return ModelError(message, "the account has met a limit; /usage in Claude Code says which, and when it ends")
    return TooLong(message, SIZE_HINT) if is_too_long(said) else ModelError(message, _CHECK_HINT)
