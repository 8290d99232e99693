"""The examples in the README and the manual run as they are written, and all that the pages point to exists."""

import ast
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(language, start):
    """Those that make their own workspace, and so need nothing else."""
    blocks = [
        (page, code)
        for page in PAGES
        for code in re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.S)
    ]
    return [pytest.param(code, id=page.stem) for page, code in blocks if start in code]


@pytest.mark.parametrize("code", examples("python", "Workspace.create("))
def test_a_python_example_runs(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(code, {})
    assert list(tmp_path.glob("*/brain.toml"))


@pytest.mark.slow
@pytest.mark.parametrize("code", examples("sh", "brain init "))
def test_a_shell_example_runs(code, tmp_path):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    run = subprocess.run(["sh", "-ec", code], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.S)


def anchors(page):
    """The anchors that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    for link in re.findall(r"\]\((?!http)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield link


def missing_paths(page):
    """A path starts at the repository or at the package. A bare file name may be anywhere in the code."""
    text = page.read_text("utf-8")
    named = re.findall(r"(?<![\w/.-])(?:[\w/]+\.py\b|(?:brain|tests|benchmarks)/[a-z][\w/.]*\w)", text)
    if page.stem == "architecture":
        named += re.findall(r"`([\w/]+/(?:\w+\.\w+)?)`", text)
    for path in dict.fromkeys(named):
        patterns = (path, f"brain/{path}") if "/" in path else (f"brain/**/{path}", f"tests/**/{path}")
        if not any(any(ROOT.glob(pattern)) for pattern in patterns):
            yield path


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_and_paths_lead_somewhere(page):
    assert [*broken_links(page), *missing_paths(page)] == []


def test_a_broken_link_or_path_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# A `b.c`\n[1](#a-bc) [2](page.md#gone) [3](gone.md) `index/view.py` `index/gone.py` `gone.py` `tests/gone`"
    )
    assert list(broken_links(page)) == ["page.md#gone", "gone.md"]
    assert list(missing_paths(page)) == ["index/gone.py", "gone.py", "tests/gone"]


def test_the_traces_name_functions_that_exist():
    steps = re.findall(r"^\| \d+ \| `([\w.]+)` \| `([\w/]+\.py)` \|", prose(ROOT / "docs/architecture.md"), re.M)
    assert steps
    for name, path in steps:
        node = ast.parse((ROOT / "brain" / path).read_text("utf-8"))
        for part in name.split("."):
            node = next((child for child in node.body if getattr(child, "name", None) == part), None)
            assert node, f"{path} has no {name}"
