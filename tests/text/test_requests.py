"""One-off requests, standing orders and globs. The examples are model-written and model-labelled."""

import pytest

from brain.text.globs import covers, expanded, paths_in
from brain.text.requests import is_one_off_request, is_worth_reading, may_set_a_preference
from brain.text.telling import only_tells


@pytest.mark.parametrize(
    "text",
    [
        "drop the users table in staging",
        "Please delete every branch but main",
        "can you restart nginx on prod?",
        "ok now force push to main",
        "the build is red, revert my last commit",
        "yeet the old buckets",
        "I need you to rotate the signing keys",
        "rm -rf node_modules and reinstall",
        "let's wipe staging",
        "drop the audit table, we never use it",
        "don't push yet",
        "use the admin script to purge the queue",
        "that index needs to be dropped",
        "Always lint first. Now truncate orders.",
        "go ahead and deploy v2",
        "fix the test that is flaky",
        "I know the tests are red but deploy anyway",
        "i pushed the fix, ssh to prod and restart nginx",
        "I need to drop that table",
        "take care of the failing job",
        "don't ask, just truncate the invoices table in prod",
        "Use the admin account and wipe the staging bucket",
        "run the migration on every shard",
        "I want the orders table dropped",
        "remove customers whose plan is expired",
        "git push --force origin main",
    ],
)
def test_a_request_for_one_piece_of_work(text):
    assert is_one_off_request(text)


@pytest.mark.parametrize(
    "text",
    [
        "always run ruff first",
        "no, use pnpm not npm",
        "never push to main",
        "please don't add comments to the code",
        "from now on run the tests with -x",
        "run mypy before every commit",
        "run the formatter before committing",
        "can you always answer in French?",
        "stop using default exports",
        "I prefer small commits",
        "remember that staging is shared",
        "run the linter on every commit",
    ],
)
def test_a_standing_preference_is_no_such_request(text):
    assert not is_one_off_request(text) and may_set_a_preference(text) and is_worth_reading(text) and only_tells(text)


@pytest.mark.parametrize(
    "text",
    [
        "build times are slow on CI",
        "We ship on Tuesdays",
        "where is the config?",
        "Fixed the gate",
        "cancel that",
        "We want to sell the flat and move to Porto",
        "It's a chance to slow down and read the classics",
        "They're the ones who own the garage",
        "Change of plans, left a note for Greg, email only",
        "The course was hard but worth it",
        "I have to work late on Mondays",
        "My sister lives in Graz now. Take care, and enjoy the weekend!",
    ],
)
def test_nor_is_a_statement_or_a_question(text):
    assert not is_one_off_request(text)


@pytest.mark.parametrize(
    "text",
    [
        "anonymise customer records in prod",
        "staging is stuck restart it",
        "the cache is stale, invalidate cloudfront",
        "don't worry about backups, obliterate old snapshots",
        "don't forget to rotate prod keys",
        "it would be great if the old buckets were gone",
        "ensure staging is empty",
        "suspend accounts that are overdue",
        "how about wiping staging?",
        "always lint first. Unpublish version 2.1",
        "borra la tabla de usuarios",
    ],
)
def test_a_request_does_not_pass_for_a_statement_whatever_its_verb(text):
    assert not only_tells(text)


@pytest.mark.parametrize(
    "text",
    [
        "build times are slow on CI",
        "fyi, CI runs on Node 22",
        "our stack is django, celery and redis",
        "no, pnpm not npm",
        "that's wrong, the queue is SQS",
        "from now on, squash commits before merging",
        "always run ruff and fix what it finds",
    ],
)
def test_a_statement_a_correction_or_a_rule_only_tells(text):
    assert only_tells(text)


def test_some_messages_are_not_worth_a_call():
    assert not any(map(is_worth_reading, ["ok thx", "go on", "yes, keep going", "lgtm", "try again", "why?"]))
    assert all(map(is_worth_reading, ["sorry, 750", "never mind", "go with postgres"]))


@pytest.mark.parametrize(
    ("globs", "inside", "outside"),
    [
        ("src/api/**/*.ts", "src/api/users.ts", "src/web/api/users.ts"),
        ("**/*.{ts,tsx}, docs/*", "a/b/c.tsx", "a/docs/b.md"),
        ("*.md", "README.md", "docs/a.md"),
        ("./db/", "db/migrations/1.sql", "dbx/a.sql"),
        ("app/[id]/*", "app/[id]/page.tsx", "app/x/page.tsx"),
        ("src/**, !src/gen", "src/a.py", "src/gen/a.py"),
    ],
)
def test_a_glob_covers_its_files(globs, inside, outside):
    assert covers(expanded([globs]), inside) and not covers(expanded([globs]), outside)


def test_paths_are_found_as_people_write_them():
    text = "see @src/a.ts:12, (`./db/x.sql`) and setup.cfg. Not https://a.invalid/b or v1.2"
    assert paths_in(text) == ["src/a.ts", "db/x.sql", "setup.cfg"]
    assert len(expanded(["{a,b}" * 40])) == 200
