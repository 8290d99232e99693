"""A user's git configuration keeps nothing out of a commit or a sync."""

import os
from pathlib import Path

import pytest
from support import DOC, FILES, fact, git, hand_append

from brain import Add, Create

HOSTILE = """
[core]
excludesFile = ~/rules
attributesFile = ~/attributes
autocrlf = true
safecrlf = true
ignoreStat = true
untrackedCache = true
splitIndex = true
[status]
showUntrackedFiles = no
[filter "broken"]
clean = false
required = true
[grep]
patternType = fixed
[color]
ui = always
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "rules"),
    [
        ("rules", "*.jsonl\n*.toml\n*.md\n.*\n"),
        ("git/ignore", "*\n"),
        ("ws/.git/info/exclude", "_*\n*.toml\n*.md\n"),
        ("ws/.git/info/exclude", "*\n"),
        ("ws/.gitignore", "*.jsonl\n_journal/\n*.toml\n"),
    ],
)
def test_no_setting_keeps_a_file_from_the_remote(workspace_with, tmp_path, file, rules):
    home = Path(os.environ["HOME"])
    if file == "rules":
        (home / ".gitconfig").write_text(HOSTILE)
        (home / "attributes").write_text("* filter=broken text eol=crlf\n")
    if "/.git/" in file:
        git(tmp_path, "init", "-q", "-b", "main", "ws")
    place = (tmp_path if file.startswith("ws/") else home) / file
    place.parent.mkdir(exist_ok=True)
    place.write_text(rules)
    ws = workspace_with(FILES)
    ws.observe("the kiln is hot", source="human")
    ws.edit([Create("vendors/rivas"), Add(DOC, "Quirks", "Dog in the yard")])
    fact(ws, "Lift is slow")
    (ws.path / "yard.md").write_text("- Gravel\n")
    hand_append(ws, "- Gate sticks\n")
    assert ws.search("gravel")
    git(tmp_path, "init", "-q", "--bare", "hub.git")
    assert ws.sync(str(tmp_path / "hub.git")).warnings == ()
    held = git(tmp_path / "hub.git", "grep", "--no-color", "-h", "", "main")
    assert [word for word in ("kiln", "Lift", "Gravel", "Gate sticks", "Dog") if word not in held] == []
    assert {"brain.toml", "vendors/rivas.md"} <= set(git(ws, "ls-tree", "-r", "--name-only", "HEAD").split())


@pytest.mark.slow
@pytest.mark.parametrize("setting", ["ignoreStat", "autocrlf"])
def test_a_clone_made_under_a_setting_sends_hand_edits_and_stays_clean(clones_of, setting):
    clones = clones_of(number=1)
    (Path(os.environ["HOME"]) / ".gitconfig").write_text(f"[core]\n{setting} = true\n")
    ws = clones.another()
    hand_append(ws, "- Gate sticks\n")
    ws.configure("sync.seconds", "60")
    ws.sync()
    assert "Gate sticks" in git(clones.remote, "show", f"main:{DOC}.md")
    assert git(ws, "diff", "--cached", "--name-only") == ""
