"""A damaged header fails closed, and a tag covers what it heads. The names are invented."""

import pytest

from brain.markdown.model import NOBODY
from brain.markdown.parse import parse

RULE = "_" * 70
DAMAGED = [
    "---\n<<<<<<< HEAD\n{field}\n=======\n{field}x\n>>>>>>> theirs\n---\n",
    "<<<<<<< HEAD\n---\n{field}\n---\n=======\n---\n{field}x\n---\n>>>>>>> theirs\n",
    "---\nname: Ann\n  {field}\n---\n",
    "---\n  name: Ann\n  {field}\n---\n",
    "---\nname: Ann {field}\n---\n",
    "---\naliases:\n  {field}\n---\n",
    "---\n{{name: Ann, {field}}}\n---\n",
    "---\n{field}\n{field}x\n---\n",
    "name: Ann\n{field}\n---\n",
    "name: Ann\n{field}\n",
    "--\nname: Ann\n{field}\n--\n",
    "—\n{field}\n—\n",
    "+++\n{field}\n+++\n",
    "<!-- prettier-ignore -->\n---\n{field}\n---\n",
    "# Ann\n\n---\nname: Ann\n{field}\n---\n",
    "---\ntitle: Ann\n---\n---\n{field}\n---\n",
    "\\---\n{field}\n\\---\n",
    "\\-\\-\\-\nname: Ann\n{field}\n\\-\\-\\-\n",
    "--- name: Ann {field} ---\n",
    "— name: Ann aliases: [A]\n{field} —\n",
    # What mdformat makes of a header.
    RULE + "\n\n## name: Ann {field}\n",
    RULE + "\n\nname: Ann\naliases:\n\n- A\n  {field}\n\n" + RULE + "\n",
    RULE + "\n\n# a comment\n\nname: Ann\n\n## {field} tags: [a]\n",
    RULE + "\n\n# \\<<\\<<\\<<< HEAD {field}\n\nname: Ann\n\n> > > > > > > theirs\n\n" + RULE + "\n",
]
ORDINARY = [
    "---\ndatabase:\n  user: admin\n---\n",
    "---\nname: [broken\n---\n",
    "---\nname: Ann\n# user: ann\n---\n",
    "---\n<<<<<<< HEAD\nname: Ann\n=======\nname: Anne\n>>>>>>> theirs\n---\n",
    "user: what time is it\nassistant: noon\n",
    "— Ask for the admin user: root\n",
    "# Server\n\nhost: db\nuser: admin\n",
    "Server\n------\nhost: db\nuser: admin\n\nOther\n-----\n",
    "# Format\n\n```\n---\nuser: ann\n---\n```\n",
    "---\n\nThe admin user: root\n\n## Notes\n",
    RULE + "\n\n## name: Ann sensitivity: private\n",
]


def closed(text):
    return [entry.text for entry in parse("d", text.encode()).entries if entry.sensitivity == "sensitive"]


@pytest.mark.parametrize("header", DAMAGED)
def test_a_header_that_has_lost_a_closing_field_fails_closed_and_says_so(header):
    fields = ("user: ann", "sensitivity: sensitive")
    own, secret = (parse("d", f"{header.format(field=field)}\n# Ann\n\n- Has asthma\n".encode()) for field in fields)
    assert own.user == NOBODY and any("closed to every view" in problem.message for problem in own.problems)
    assert secret.sensitivity == secret.entries[-1].sensitivity == "sensitive" and secret.problems


@pytest.mark.parametrize("opening", ORDINARY)
def test_text_that_only_resembles_such_a_header_stays_open(opening):
    document = parse("d", f"{opening}\n- Bins on Monday\n".encode())
    assert (document.user, document.entries[-1].sensitivity) == (None, "private")


def test_a_conflict_over_another_field_leaves_a_document_its_user():
    text = "---\n<<<<<<< HEAD\nname: Ann\n=======\nname: Anne\n>>>>>>> theirs\nuser: ann\n---\n- Has asthma\n"
    assert parse("d", text.encode()).user == "ann"


@pytest.mark.parametrize(
    "body",
    [
        "| Gate | Code #sensitive |\n|--|--|\n| front | 7315 |\n\n- Bins",
        "All these are #sensitive:\n- front 7315\n\nThe rest is not.\n- Bins",
        "Door codes: #sensitive\n\n1. front 7315\n\n## Other\n- Bins",
        "**Door codes** #sensitive\n\n```\n7315\n```\n\nBins",
        "The front code is: #sensitive\n\n7315\n\nBins",
        "- Bins\n- Keep these to yourself: #sensitive\n- Never share these:\n- front 7315",
        "<<<<<<< HEAD\n- front 7315\n=======\n- front 1 #sensitive\n>>>>>>> theirs\n- Bins",
        "<<<<<<< HEAD\n## Codes #sensitive\n=======\n## Codes\n>>>>>>> theirs\n- front 7315\n## Other\n- Bins",
        "| A | B #sensitive |\n|-|-|\n<<<<<<< HEAD\n| a | 1 |\n=======\n| a | 2 |\n>>>>>>> x\n| b | 7315 |\n\n- Bins",
        "| A | B #sensitive |\n|-|-|\n| a | 1 |\n<!-- | b | 2 | -->\n| c | 7315 |\n\nBins",
        "| A | B #sensitive |\n|-|-|\n\n| a | 1 |\n\n| c | 7315 |\n\n- Lift\n\n| Bins | Monday |",
        "| A | B #sensitive |\n|-|-|\n| c | 7315 |\n\n| Day | What |\n|-|-|\n| Monday | Bins |",
        "## Codes\n#sensitive\n\nA remark.\n\n### Front\n- 7315\n\n## Other\n- Bins",
        "**Codes**\n#doors _#sensitive_\n\n7315\n\n**Other**\n- Bins",
        "- Bins\n\n#sensitive\n\n- front 7315",
        "Doors of the house that take a number as of this month #sensitive\n\n- front 7315\n\nBins",
        "Doors (since May) #sensitive\n\n- front 7315\n\nBins",
        "- Doors: #sensitive\n- Bins\n\n| A | B |\n|-|-|\n| front | 7315 |",
        "<summary>Doors #sensitive</summary>\n\n- front 7315\n\nBins",
        "- front 7315 _#sensitive_\n- Bins #sensitive_plants",
        "- __front 7315 #sensitive__\n- Bins `_#sensitive_` too",
        "## Doors _#sensitive_\n- front 7315\n## Other\n- Bins",
    ],
)
def test_a_tag_covers_what_it_heads_and_no_more(body):
    found = " ".join(closed(body + "\n"))
    assert "7315" in found and "Bins" not in found


def test_a_tagged_line_that_heads_nothing_closes_itself_alone():
    assert closed("Gate code: 7315 #sensitive\n- Bins\n") == ["Gate code: 7315 #sensitive"]


def test_a_line_of_tags_at_the_top_covers_the_whole_file():
    assert closed("#sensitive\n\n# Alder\n## Codes\n- front 7315\n") == ["#sensitive", "front 7315"]
