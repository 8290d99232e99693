"""Rules of the package's layout that the import check cannot see."""

import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parent.parent / "brain"
LOG_QUERIES = {"commits", "read_commits", "oldest_first", "newest_first", "changes_to", "summaries", "CommitMap"}
PROCESS_STARTERS = {"run", "Popen", "call", "check_call", "check_output", "system", "popen"}


def last_name(node):
    return getattr(node, "attr", None) or getattr(node, "id", "")


def spells_git(node):
    if isinstance(node, ast.Import | ast.ImportFrom):
        modules = [node.module or ""] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
        return any(module.partition(".")[0] in ("git", "git_filter_repo") for module in modules)
    if not isinstance(node, ast.Call):
        return False
    name, owner = last_name(node.func), getattr(node.func, "value", None)
    parts = (part for argument in node.args for part in ast.walk(argument))
    texts = [part.value for part in parts if isinstance(part, ast.Constant) and isinstance(part.value, str)]
    has_option = any(text.startswith(("-", "^", ":(")) for text in texts)
    if name in ("run", "text", "paths") and last_name(owner) != "subprocess":
        is_git = last_name(getattr(owner, "func", owner)).lower().endswith("git")
        return is_git or (has_option and len(node.args) > 1 and isinstance(node.args[0], ast.Constant))
    if name in PROCESS_STARTERS:
        return any(text.partition(" ")[0] == "git" for text in texts)
    return name in LOG_QUERIES and has_option


def git_lines(source):
    return [node.lineno for node in ast.walk(ast.parse(source)) if spells_git(node)]


def test_only_the_store_spells_git_commands():
    sources = {file.relative_to(PACKAGE).as_posix(): file.read_text("utf-8") for file in PACKAGE.rglob("*.py")}
    found = {name: lines for name, source in sources.items() if (lines := git_lines(source))}
    assert "store/git.py" in found
    assert {name: lines for name, lines in found.items() if not name.startswith("store/")} == {}


@pytest.mark.parametrize(
    "source",
    [
        'git.run("fsck")',
        "snapshot.index.git.text(*arguments)",
        'self._git.paths("ls-tree", commit)',
        'Git(root).run("gc")',
        'copy.run("reset", "--hard")',
        'history.commits(f"-{limit}")',
        'oldest_first(git, tip, f"^{other}")',
        'subprocess.run(["git", "status"])',
        'os.system("git gc")',
        "from git import Repo",
    ],
)
def test_a_git_command_is_noticed(source):
    assert git_lines(source) == [1]


@pytest.mark.parametrize(
    "source", ["git.head()", 'db.run("DELETE FROM merges")', "history.commits(limit=1)", 'Busy("run `git gc`")']
)
def test_a_named_query_or_a_hint_is_no_git_command(source):
    assert git_lines(source) == []
