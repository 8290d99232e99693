"""Importing files such as CLAUDE.md. All the projects are invented."""

from pathlib import Path

import pytest
from support import commits, git, hand_edit, texts

from brain import BrainError
from brain.importers.sources import Source
from brain.index.paths import documents_about
from brain.workspace import read_view

GUIDE = """\
# Guide

## Backend

### Testing

- Run pytest
- Keep it offline

## Frontend

### Testing

- Run vitest
- Keep it offline

## Release

1. Bump the version
2. Run checks
3. Tag it
4. Run checks

| stage | host |
|---|---|
| prod | a.example |
| beta | b.example |

## Git

Never do any of these:

- Force push to main
- Skip the hooks

**Commands:**

```sh
# not a heading
make @docs/all.md
```
"""


@pytest.fixture
def ws(workspace_with):
    return workspace_with(template="general")


@pytest.fixture
def bring(ws, tmp_path):
    def bring(text, name="CLAUDE.md", others=None, **options):
        for path, content in {name: text, **(others or {})}.items():
            (tmp_path / "app" / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "app" / path).write_bytes(content.encode())
        return ws.import_memory(tmp_path / "app" / name, **options)

    return bring


def placed(ws):
    return [(*entry._headings[1:], entry.text) for entry in ws.read("workspace").entries]


@pytest.mark.parametrize("name", ["CLAUDE.md", ".cursorrules"])
def test_a_file_comes_back_from_an_export_and_is_not_imported_twice(ws, bring, name):
    assert bring(GUIDE, name).warnings == ()
    assert ws.export("agents") == GUIDE.replace("# Guide", "# Workspace")
    assert bring(GUIDE.replace("\n", "\r\n"), name).commit is None
    assert (bring(ws.export("agents"), "AGENTS.md").commit, commits(ws)) == (None, 2)


def test_a_long_file_is_exported_whole_or_from_its_top(ws, bring):
    text = "\n## Rules\n\n" + "".join(f"- Rule {n}\n" for n in range(450)) + "\n### Never use npm here\n"
    bring(text)
    assert ws.export("agents") == ws.export("agents", budget=50_000) == "# Workspace\n" + text
    short = ws.export("agents", budget=50)
    assert "- Rule 0\n" in short and short.endswith("(More was left out.)\n")


@pytest.mark.parametrize(
    ("name", "header", "doc", "covered", "other"),
    [
        (".claude/rules/api.md", 'paths:\n  - "src/api/**/*.ts"', "api", "src/api/v1/a.ts", "src/a.ts"),
        (".claude/rules/web/look.md", "paths: src/*.{tsx,css}, app/**", "web/look", "src/a.css", "src/a.ts"),
        ("shop/.claude/rules/db.md", 'paths: ["db/", "!db/old"]', "shop/db", "shop/db/a.sql", "shop/db/old/a.sql"),
        (".cursor/rules/sql.mdc", "globs: *.sql,db/**\nalwaysApply: false", "sql", "etl/a.sql", "etl/a.py"),
        (".github/instructions/py.instructions.md", 'applyTo: "**/*.py"', "py", "etl/a.py", "etl/a.sql"),
    ],
)
def test_a_rule_file_for_some_paths_becomes_a_document_about_them(
    ws, bring, tmp_path, name, header, doc, covered, other
):
    (tmp_path / "app/.git").mkdir(parents=True)
    result = bring(f"---\n{header}\n---\n- Mind the zebra\n", name)
    assert (result.created, result.warnings) == ((f"instructions/{doc}",), ())
    assert [len(read_view(ws, documents_about, [path])) for path in (covered, other)] == [1, 0]
    assert "zebra" in ws.digest(f"open {covered}").text and "zebra" not in ws.digest().text


def test_a_rule_whose_paths_cannot_be_read_is_not_taken_to_hold_everywhere(bring):
    with pytest.raises(BrainError, match=r"go\.md:2: .*'paths' is not valid YAML"):
        bring("---\npaths:\n- **/*.go\n---\n- Wrap errors\n", ".claude/rules/go.md")


def test_a_folder_of_rules_is_imported_by_file_and_follows_its_changes(ws, bring, tmp_path):
    always = {
        ".claude/rules/logs.md": "- Log no bodies\n",
        ".claude/rules/all.md": '---\npaths: "**"\n---\n- Be brief\n',
    }
    bring("---\npaths: api/\n---\n- Validate with zod\n", ".claude/rules/api.md", always)
    hand_edit(ws, "with zod", "with zod\n- Mine", "instructions/api")
    (tmp_path / "app/.claude/rules/api.md").write_text("---\npaths: server/\n---\n- Validate with zod 4\n")
    ws.import_memory(tmp_path / "app/.claude/rules")
    assert sorted(texts(ws, "workspace")) == ["Be brief", "Log no bodies"]
    assert sorted(texts(ws, "instructions/api")) == ["Mine", "Validate with zod 4"]
    assert "zod 4" in ws.digest("open server/a.ts").text
    assert ws.import_memory(tmp_path / "app/.claude/rules").commit is None


def test_rules_of_one_name_keep_their_own_paths(ws, bring):
    rules = {".claude/rules/tests.md": "paths: api/", ".cursor/rules/tests.mdc": "globs: web/"}
    for version in (1, 2):
        for name, header in [*rules.items(), ("../other/.claude/rules/tests.md", "paths: cli/")]:
            bring(f"---\n{header}\n---\n- Test {header[-4:]} with runner {version}\n", name)
    for folder in ("api/", "web/", "cli/"):
        (doc,) = read_view(ws, documents_about, [f"{folder}a.py"])
        assert texts(ws, doc.id) == [f"Test {folder} with runner 2"]


SHARED = "## Style\n- Use tabs\n- Keep functions short\n"
SHOP = f"{SHARED}- Run the tests with pnpm test\n- Deploy with make ship\n"


def users_own(ws, text):
    (Path.home() / ".claude").mkdir(exist_ok=True)
    (Path.home() / ".claude/CLAUDE.md").write_text(text)
    return ws.import_memory(Path.home() / ".claude/CLAUDE.md")


def test_another_file_of_the_same_name_changes_no_line_of_the_first(ws, bring):
    bring(SHOP)
    before = texts(ws, "workspace")
    assert "another file" in bring(SHOP.replace("pnpm", "cargo"), "../api/CLAUDE.md").warnings[0]
    users_own(ws, f"{SHARED}- Answer in English\n")
    users_own(ws, f"{SHARED}- Answer in British English\n")
    assert sorted(texts(ws, "workspace")) == sorted(
        [*before, "Run the tests with cargo test", "Answer in British English"]
    )


@pytest.mark.slow
def test_a_file_is_the_same_in_a_worktree_and_in_a_clone(ws, bring, tmp_path):
    for name, remote in (("app", "git@host.invalid:us/shop.git"), ("clone", "https://me:pw@host.invalid/us/shop")):
        git(tmp_path, "init", name)
        git(tmp_path / name, "remote", "add", "origin", remote)
    git(tmp_path / "app", "-c", "user.name=N", "-c", "user.email=n@a.invalid", "commit", "--allow-empty", "-m", "Start")
    git(tmp_path / "app", "worktree", "add", "../tree")
    for version, folder in enumerate(("app", "tree", "clone")):
        bring(f"- Use pnpm {version}\n", f"../{folder}/CLAUDE.md")
        assert texts(ws, "workspace") == [f"Use pnpm {version}"]
    assert not any(part in git(ws.path, "log") for part in (str(tmp_path), "host.invalid"))


def test_an_import_that_named_no_project_belongs_to_the_file_that_still_has_its_lines(ws, bring, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(Source, "reason", "Imported from CLAUDE.md.")
        bring(SHOP)
    users_own(ws, f"{SHARED}- Answer in English\n")
    bring("## Style\n- Use tabs\n- Run the tests with cargo test\n", "../api/CLAUDE.md")
    assert "make ship" in ws.read("workspace").text and "pnpm" in ws.read("workspace").text
    bring(f"{SHARED}- Run the tests with bun test\n")
    assert "make ship" not in ws.read("workspace").text and "pnpm" not in ws.read("workspace").text
    bring("## Style\n- Use tabs\n", "../web/CLAUDE.md")
    assert "Keep functions short" in texts(ws, "workspace")


def test_a_digest_gives_each_line_with_what_it_stands_under(ws, bring):
    bring(GUIDE)
    digest = ws.digest("release checks, force push, offline, prod host").text
    for part in ("Backend > Testing", "Frontend > Testing", "2. Run checks", "4. Run checks", "(stage | host)"):
        assert part in digest
    assert "#### Never do any of these:\n- Force push" in digest and digest.count("Keep it offline") == 2


def test_a_changed_file_changes_its_lines_and_no_others(ws, bring):
    bring(GUIDE)
    hand_edit(ws, "- Run vitest\n", "- Run vitest in watch mode\n- Ask Odile about snapshots\n", "workspace")
    changed = GUIDE.replace("3. Tag it\n4.", "3. Write the changelog\n4. Tag it\n5.").replace("Run pytest", "Use tox")
    changed = changed.replace("## Git", "## Commits").replace("| prod | a.example |", "| prod | c.example |")
    assert "a person changed or removed" in str(bring(changed).warnings)
    expected = changed.replace("- Run vitest\n", "- Run vitest in watch mode\n- Ask Odile about snapshots\n")
    assert ws.export("agents") == expected.replace("# Guide", "# Workspace")
    assert "## Git" not in ws.read("workspace").text and bring(changed).commit is None
    bring(GUIDE)
    assert "Run pytest" in texts(ws, "workspace") and "Use tox" not in texts(ws, "workspace")


def test_a_tag_that_a_person_added_stays_with_its_line(ws, bring):
    bring("## A\n- Use pnpm 8\n- The host is zebra\n- Use tabs\n")
    for line, tag in (("pnpm 8", "pinned"), ("zebra", "sensitive"), ("tabs", "pinned")):
        hand_edit(ws, line, f"{line} #{tag}", "workspace")
    bring("## A\n- Use pnpm 8\n- Use tabs\n## B\n- The host is zebra\n")
    assert sorted(texts(ws, "workspace")) == ["The host is zebra #sensitive", "Use pnpm 8 #pinned", "Use tabs #pinned"]
    bring("## A\n- Use pnpm 9\n- Use tabs\n## B\n- The host is zebra\n")
    assert texts(ws, "workspace") == ["Use pnpm 9 #pinned", "Use tabs #pinned", "The host is zebra #sensitive"]


def test_a_file_that_was_emptied_takes_nothing_away(ws, bring):
    bring(GUIDE)
    before = texts(ws, "workspace")
    assert "kept in workspace" in bring("## Git\n- Sign every commit\n").warnings[0]
    assert sorted(texts(ws, "workspace")) == sorted([*before, "Sign every commit"])
    assert ws.search("sign every commit")[0]._lead_in == ""


def test_an_import_that_was_undone_can_be_made_again(ws, bring):
    ws.undo(bring("- Use tabs\n").commit)
    assert bring("- Use tabs\n").imported == 1


def test_references_are_followed_inside_the_project_and_the_others_are_named(ws, bring, tmp_path):
    (tmp_path / "outside.md").write_text("- zebra\n")
    (tmp_path / "app").mkdir()
    (tmp_path / "app/link.md").symlink_to(tmp_path / "outside.md")
    others = {
        "AGENTS.md": "## Style\n- Use tabs\n\n@CLAUDE.md\n",
        "docs/db.md": "# Database\n## Testing\n- Roll back, see @../package.json.\n",
        "package.json": '{"test": "vitest"}',
        "code.md": "- zebra\n",
        ".env": "zebra=1",
    }
    text = (
        "@AGENTS.md\n\n## Backend\n- Read @docs/db.md first\n"
        "- Ask @odile (o@code.md) about @types/node, not `@code.md`\n"
        "- @../outside.md @link.md @docs/gone.md @.env\n"
    )
    named = [warning.split()[1] for warning in bring(text, others=others).warnings]
    assert named == ["@../outside.md", "@link.md", "@docs/gone.md", "@.env"]
    assert placed(ws)[3:] == [
        ("Backend", "Database", "Testing", "Roll back, see @../package.json."),
        ("Backend", "Database", "Testing", "package.json", '```json\n{"test": "vitest"}\n```'),
        ("Style", "Use tabs"),
    ]
    assert (ws.search("zebra"), bring(text).commit) == ([], None)


def test_a_chain_of_references_ends(ws, bring):
    chain = {f"{n}.md": f"- Level {n}, then @{n + 1}.md\n" for n in range(1, 9)}
    assert "@6.md was not followed" in bring("## Deep\n### Deeper\n@1.md\n", others=chain).warnings[0]
    assert (len(placed(ws)), bring("## Deep\n### Deeper\n@1.md\n").commit) == (5, None)


def test_a_title_or_a_folder_that_narrows_the_lines_stays_above_them(ws, bring, tmp_path):
    (tmp_path / "app/.git").mkdir(parents=True)
    bring("# Never do these\n- Rebase main\n")
    bring("## Testing\n- Run go test\n", "services/api/CLAUDE.md")
    assert placed(ws) == [("Never do these", "Rebase main"), ("In services/api/", "Testing", "Run go test")]


def test_what_the_file_closes_stays_closed(ws, bring):
    bring("## Hosts\n- Open one\n")
    bring("---\nsensitivity: sensitive\n---\nzebra one\n\n## Hosts\n- zebra two\n", "AGENTS.md")
    bring("# Guide #sensitive\n## Hosts\n- zebra three\n", "GEMINI.md")
    assert (len(placed(ws)), ws.search("zebra"), "zebra" in ws.export("agents")) == (4, [], False)


def test_an_import_names_an_open_secret_without_repeating_it(bring):
    (warning,) = bring(
        "## Hosts\n- staging: postgres://app:Zq81kkTr@db.example/app\n- pin is 4471 #sensitive\n"
    ).warnings
    assert "1 line" in warning and "Zq81kkTr" not in warning


def test_an_untrusted_file_waits_for_a_person(ws, bring):
    (proposal,) = bring(GUIDE, source="untrusted").proposals
    assert placed(ws) == []
    ws.approve(proposal)
    assert ("Backend", "Testing", "Run pytest") in placed(ws) and bring(GUIDE).imported == 0
