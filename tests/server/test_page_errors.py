"""No error reaches the page in the command line's words."""

import ast
import re
from pathlib import Path
from string import Formatter

import pytest

import brain
from brain import BrainError, Busy, Conflict, NotFound
from brain.model.failures import ModelError
from brain.server.web.faults import WORDS, explain
from brain.store.git import GitFailed

PACKAGE = Path(brain.__file__).parent
CLASSES = {kind.__name__: kind for kind in (BrainError, Busy, Conflict, NotFound, GitFailed, ModelError)}
# The page calls nothing in these.
UNREACHED = {"agent", "cli", "fleet", "integrations", "scenarios", "workers", "api"}
JARGON = re.compile(r"(?<!\S)--[a-z]|`(brain|git) |\bgit\b|\.toml|\.yaml|/srv/|3f9a1c7e|\bcommit\b")


def sample(node):
    """Fill in a message as the code would, with a path of the server and a commit's id where it takes those."""
    match node:
        case ast.Constant(value):
            return value
        case ast.JoinedStr(values):
            return "".join(map(sample, values))
    source = ast.unparse(node.value if isinstance(node, ast.FormattedValue) else node)
    if source.endswith("FILE"):
        return "brain.toml"
    return "3f9a1c7e" if source.endswith("[:8]") else "/srv/memory/x" if source in ("root", "lock", "path") else "x"


def raised():
    for file in sorted(PACKAGE.rglob("*.py")):
        is_reached = UNREACHED.isdisjoint(file.relative_to(PACKAGE).parts)
        for node in ast.walk(ast.parse(file.read_text())) if is_reached else ():
            if isinstance(node, ast.Call) and (kind := CLASSES.get(ast.unparse(node.func))):
                named = {keyword.arg: sample(keyword.value) for keyword in node.keywords if keyword.arg}
                yield f"{file.name}:{node.lineno}", kind(*map(sample, node.args), **named)


@pytest.mark.slow
def test_every_error_that_the_page_can_show_is_in_plain_words():
    said = {place: explain(error) for place, error in raised()}
    assert len(said) > 250 and all(said.values())
    assert {place: words for place, words in said.items() if JARGON.search(words)} == {}


@pytest.mark.parametrize("kind", WORDS)
def test_a_kind_is_worded_whatever_its_message_says(kind):
    facts = {name: "Alder" for _, name, _, _ in Formatter().parse(WORDS[kind]) if name}
    said = explain(BrainError("run `brain doctor` in /srv/memory/x", kind=kind, **facts))
    assert said == WORDS[kind].format(**facts) and not JARGON.search(said)


def test_the_library_gives_its_errors_a_kind(workspace_with):
    ws = workspace_with({"units/a/2b.md": "# 2B\n", "units/b/2b.md": "# 2B\n", "owners/lund.md": "# Ada Lund\n"})
    for call, kind, said in [
        (lambda: ws.read("Quince"), "no_document", "No document is called “Quince”."),
        (lambda: ws.read("Ada Lunt"), "near_document", "Did you mean owners/lund?"),
        (lambda: ws.read("2B"), "ambiguous", "Say which one"),
        (lambda: ws.approve("p0000000"), "no_proposal", "answered already"),
        (lambda: ws.undo("HEAD"), "final_change", "cannot be undone"),
    ]:
        with pytest.raises(BrainError) as caught:
            call()
        assert (caught.value.kind, said in explain(caught.value)) == (kind, True)


def test_a_persons_own_words_are_not_taken_for_the_command_lines():
    assert "'--force a1b2c3d4e5'" in explain(BrainError("I can't read '--force a1b2c3d4e5' as a time"))
