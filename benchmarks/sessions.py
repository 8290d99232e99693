"""Count the lines that Claude Code's hooks repeat over 30 prompts, with and without a session's id.

The arguments are markdown files, which are joined into the workspace's main document.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from brain import Workspace

# Invented, for somebody who works on this project.
_PROMPTS = """How do I run the tests?|Add a tool to the agent|Why did the hook time out?|yes, go on
Where are secrets blanked?|Write a test for the hook|What happens when the model refuses?|Fix the failing test
Which model does consolidation use?|Can the agent edit a pinned line?|Make the digest smaller|Commit that
How is untrusted text handled?|Add a setting for the hook's wait|What does the MCP server expose?|Run the tests again
Why was this edit only proposed?|Rename the tool|Is the API key ever written to disk?|Update the docs for the hook
What happens when the context is full?|Does a view hide sensitive lines from the agent?|ok, do it
How do I approve a proposal?|The digest is empty, why?|Check the error message when the workspace is missing
Add a limit to the agent's steps|What is journalled at each turn?|Review the server change|Summarise what we did"""
_ENTRY_NOTE = re.compile(r" \[[a-z2-7]{10} [^\]]*\]$")


def converse(text: str, session: str) -> list[str]:
    """Return what the model is given at the start and at each prompt."""
    events = [{"hook_event_name": "SessionStart", "source": "startup"}]
    events += [{"hook_event_name": "UserPromptSubmit", "prompt": prompt} for prompt in re.split(r"[|\n]", _PROMPTS)]
    # The last hook's worker may still be writing.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
        Path(root, "workspace.md").write_text(text, "utf-8")
        with Workspace.create(root) as workspace:
            workspace.configure("memory.consolidate_minutes", "0")
        command = [sys.executable, "-P", "-m", "brain.integrations.claude_code", root]
        patient = os.environ | {"BRAIN_HOOK_SECONDS": "60"}
        sent = (json.dumps(event | {"session_id": session}).encode() for event in events)
        answers = [json.loads(subprocess.check_output(command, input=event, env=patient)) for event in sent]
    return [answer.get("hookSpecificOutput", {}).get("additionalContext", "") for answer in answers]


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    text = "\n".join(Path(name).read_text("utf-8") for name in sys.argv[1:])
    print(f"{len(text):,} characters\n\n| | lines | repeats | characters added |\n|---|---|---|---|")
    for label, session in (("without a session", ""), ("with a session", "one")):
        contexts = converse(text, session)
        found = (line for context in contexts for line in re.findall(r"^ *- .*(?:\n  (?! *- ).*)*", context, re.M))
        lines = [_ENTRY_NOTE.sub("", line) for line in found]
        repeats = 1 - len(set(lines)) / len(lines)
        print(f"| {label} | {len(lines)} | {repeats:.1%} | {sum(map(len, contexts)):,} |", flush=True)


if __name__ == "__main__":
    main()
