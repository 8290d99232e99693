"""Compare the hooks with an instructions file that is loaded whole: tokens added, and right lines brought.

The file is invented. It and the prompts are model-written and model-labelled, and were written before the first run.
"""

import tempfile
from pathlib import Path

from brain import Workspace
from brain.integrations.claude_code import hooks
from brain.recall.tokens import estimate_tokens

FILE = Path(__file__).with_suffix(".md")
# Each prompt, with words that only its right line holds.
PROMPTS = [
    ("add a date picker package to the console", "Use pnpm for JavaScript"),
    ("what port is postgres on locally?", "5544"),
    ("make dev dies with address already in use", "run `make stop`"),
    ("console is just a blank page since i switched branch", "stale Vite cache"),
    ("add an endpoint listing a marina's boats, with pagination", "opaque cursor"),
    ("reservations lookup by arrival date is slow, add an index", "CREATE INDEX CONCURRENTLY"),
    ("alembic says multiple heads??", "down_revision"),
    ("we don't need the fax column anymore, drop it", "takes two releases"),
    ("how do i run a single python test", "uv run pytest path::name"),
    ("test_checkout_hold is flaky, fails maybe 1 in 5. sort it out", "`quarantine` marker"),
    ("write the commit message for this", "Conventional Commits"),
    ("what should i call the branch", "TW-412-berth-filter"),
    ("prod is throwing 500s after the deploy, how do we roll back", "make rollback"),
    ("add a late fee amount to the invoice model, float ok?", "minor units"),
    ("customer says the address on an issued invoice is wrong, can we just update it", "credit note"),
    ("log the customer's email when sign in fails so we can debug", "Never log email addresses"),
    ("add the german translation for the new cancel button", "Never edit the other locale files"),
    ("build a form for editing boat details", "react-hook-form"),
    ("i need the current time in the expiry check", "tidewell.clock.now()"),
    ("the confirmation job sometimes can't find the reservation row, looks like a race", "after_commit"),
    ("android emulator can't hit the api", "10.0.2.2"),
    ("where do emails go in dev?", "Mailpit"),
    ("changed the endpoint but the ts client still has the old types", "make client"),
    ("can i get a copy of prod data to reproduce this", "make pull-sample"),
    ("screenshot tests fail after my css change", "e2e:update"),
    ("hide the new waitlist UI until it's finished", "behind a feature flag"),
    ("bump the bucket size in terraform and apply it", "Atlantis"),
    ("names look garbled when people open the export in excel", "byte order mark"),
    ("berths are sorting as A1, A10, A2", "natural_key"),
    ("ok to ship this friday evening?", "after 14:00 on Fridays"),
]


def context_for(workspace: Workspace, folder: Path, name: str, **fields: str) -> str:
    """Handle one event as the hook's worker does."""
    event = {"hook_event_name": name, "session_id": "one", "cwd": str(folder), **fields}
    session = hooks.open_session(str(workspace.path), event)
    context = hooks.recall(workspace.view(), event, session)[0]
    if session:
        session.record()
    hooks.journal(workspace.view(), event)
    return context


def main() -> None:
    text = FILE.read_text(encoding="utf-8")
    assert all(text.count(right) == 1 for _, right in PROMPTS)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "CLAUDE.md").write_text(text, encoding="utf-8")
        with Workspace.create(folder / "memory", template="general") as workspace:
            workspace.import_memory(folder / "CLAUDE.md")
            given, missed = [context_for(workspace, folder, "SessionStart", source="startup")], []
            for prompt, right in PROMPTS:
                given.append(context_for(workspace, folder, "UserPromptSubmit", prompt=prompt))
                # A line is given once, and stays in the context.
                missed += [] if any(right in context for context in given) else [prompt]
    print(f"the file: {len(text.encode()):,} bytes, {estimate_tokens(text):,} tokens")
    print(f"added: {sum(map(estimate_tokens, given)):,} tokens, {estimate_tokens(given[0]):,} of them in the briefing")
    print(f"right lines: {len(PROMPTS) - len(missed)} of {len(PROMPTS)}")
    for prompt in missed:
        print(f"  missed: {prompt}")


if __name__ == "__main__":
    main()
