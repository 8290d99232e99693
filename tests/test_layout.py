"""Rules of the package's layout that the import check cannot see."""

import ast
import re
from functools import cache
from pathlib import Path

import pytest

from brain import Workspace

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
    assert {name.partition("/")[0] for name in files_with(spells_git)} == {"store"}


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


ENTRY_POINTS = ("agent/", "cli/", "integrations/", "scenarios/", "server/", "workers/")
# Writers and the owner's jobs.
MAY_READ_UNFILTERED = ("index/", "editing/", "checks/", "consolidation/", "erase/", "importers/", "sync/")
# These answer readers too. Each decides by closed lines, and passes none of their text on.
JUDGES = {"recall/eligibility.py", "rules/rulebook.py", "rules/job_cache.py", "history/revisions.py"}
PRIVATE = {name for name in (*vars(Workspace), *vars(Workspace(None))) if re.match("_[a-z]", name)}


@cache
def parsed():
    trees = {file.relative_to(PACKAGE).as_posix(): ast.parse(file.read_text("utf-8")) for file in PACKAGE.rglob("*.py")}
    return {name: list(ast.walk(tree)) for name, tree in trees.items()}


def files_with(test):
    return {name for name, nodes in parsed().items() if any(map(test, nodes))}


def uses(*names):
    return lambda node: isinstance(node, ast.Attribute) and node.attr in names


def test_only_the_index_speaks_sql():
    def is_sql(node):
        return isinstance(node, ast.Constant) and re.search(r"\b(SELECT|INSERT INTO|PRAGMA) ", str(node.value))

    assert {name.partition("/")[0] for name in files_with(is_sql) | files_with(uses("db"))} == {"index"}


def test_a_reader_has_no_way_around_its_view():
    found = files_with(uses("unfiltered", "as_owner"))
    assert {name for name in found if not name.startswith(MAY_READ_UNFILTERED)} == JUDGES


def test_entry_points_use_no_private_part_of_a_workspace():
    def reaches_in(node):
        return uses(*PRIVATE)(node) and last_name(node.value) != "self"

    assert {name for name in files_with(reaches_in) if name.startswith((*ENTRY_POINTS, "workspace"))} == {
        "workspace.py"
    }
