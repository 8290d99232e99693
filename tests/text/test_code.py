"""Markers mean nothing inside code. All names are invented."""

import json

import pytest

from brain import Add, Rename, Replace
from brain.agent.secrets import Secrets
from brain.markdown.parse import parse
from brain.server.web.wording import pieces
from brain.text.normalize import gist, is_labelled, label, links, tags, with_tag, without_tag

MARKERS = "#pinned #sensitive #public (until 2020-01-01) (from 2020-13-45) [[Nowhere]] end"
CODE = [
    "- Write `{}` here",
    "- Write ``a ` and {}`` here",
    "- Write `a\n  {}` here",
    "```js\n{}\n```",
    "~~~\n```\n{}\n~~~",
    "````\n```\n{}\n```\n````",
    "  ```\n  {}\n  ```",
    "    {}",
    "\tfirst\n\t- {}",
    "- Run:\n\n      {}",
    "1. Run:\n   - this\n     ```\n     {}\n     ```",
    "> ```\n> {}\n> ```",
    "> Run:\n>\n>     {}",
    "| a | b |\n|---|---|\n| `{}` | c |",
    "## About `{}`\n- a line",
    "    # {}\n\n- a line",
]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("layout", CODE)
def test_a_marker_in_code_means_nothing(layout, end):
    document = parse("d", f"# D\n\n{layout.format(MARKERS)}\n".replace("\n", end).encode())
    (entry,) = document.entries
    assert (entry.pinned, entry.sensitivity, entry.valid_until, document.problems) == (False, "private", None, ())
    assert (links(entry.text), {kind for kind, _, _ in pieces(entry.text)}) == ([], {"text"})
    for tag in ("pinned", "sensitive"):
        tagged = with_tag(entry.text, tag)
        assert tags(tagged) == {tag}
        assert without_tag(tagged, tag).count("#" + tag) == entry.text.count("#" + tag)


@pytest.mark.parametrize(
    "body",
    [
        "- A ` alone #sensitive",
        "- Two `` and one ` #sensitive ```",
        "- Escaped \\` #sensitive `",
        "- Dana`s pay #sensitive and Omar`s",
        "- `a` #sensitive `b`",
        "- `a`#sensitive",
        "- One ` #sensitive here\n  - and another `",
        "- Opens ` #sensitive\n  and closes `",
        "```text #sensitive\npay\n```",
        "- Pay\n  ```\n  never closed #sensitive",
        "- Pay\n  - ```\n  - is high #sensitive now\n  - ```",
        "\tPay is high #sensitive",
        "    Pay is high #sensitive (until 2099-01-01)",
        "\t#sensitive Pay is high",
        "\tPay #sensitive -- ask Dana",
        "    **Pay #sensitive**\n\n- is high",
        "\t- Pay #sensitive is high",
        "- Pay\n\n        - is #sensitive high",
        "- Pay\n        is #sensitive high",
        "| a | b | c |\n|-|-|-|\n| ` | pay #sensitive now | ` |",
        "```\nGate code: 4471 #sensitive\n```",
        "- Gate code: 4471 `#sensitive`",
    ],
)
def test_a_tag_that_was_meant_keeps_its_line_closed(body):
    assert [entry.sensitivity for entry in parse("d", body.encode()).entries] == ["sensitive"]


def test_code_changes_no_id():
    def ids(text):
        return [entry.id for entry in parse("d", text.encode()).entries]

    assert ids("## Use `#pinned`\n\n    a\n      b\n") == ids("## Use\n\na b\n")


def test_a_key_may_be_spelt_in_code_but_not_stated_there():
    assert [label(text) for text in ("`PORT`: 80", "`port: 80`", "~~~\nport: 80\n~~~")] == ["port", None, None]
    assert [is_labelled(text, "port") for text in ("`PORT` is 80", "`port is 80`")] == [True, False]
    assert gist("Type `#pinned`") != gist("Type `#public`")


@pytest.mark.slow
def test_a_rename_and_a_pin_leave_code_as_it_was_typed(workspace_with):
    item = "- See [[Oak]], not `[[Oak]]`\n  ```make\n  all:\n  \techo [[Oak]] [[ -f x ]]\n  ```\n"
    ws = workspace_with({"oak.md": "# Oak\n", "n.md": f"# N\n\n    cat [[Oak]]\n\n{item}"})
    ws.edit([Rename("oak", "Elm")], source="human")
    assert ws.read("n").text == f"# N\n\n    cat [[Oak]]\n\n{item.replace('Oak', 'Elm', 1)}"
    assert not [problem for problem in ws.lint() if "leads nowhere" in problem.message]
    ws.edit([Replace(ws.read("n").entries[0].id, "    tac [[Oak]]")], source="human")
    assert "\n    tac [[Oak]]\n" in ws.read("n").text
    ws.pin(ws.read("n").entries[0].id)
    assert "\n``` #pinned\ntac [[Oak]]\n```\n" in ws.read("n").text


def test_rule_words_in_code_decide_nothing(workspace_with):
    lines = (
        "- plumbing: [[Marlow]] `(until 2020-01-01)`\n- `never [[Marlow]]`\n- roofing: [[Slate]] -- see `a: never`\n"
    )
    ws = workspace_with({"workspace.md": f"## Vendors\n{lines}\n## Approval\n- default: over `$500`\n"})
    routes = [ws.route(topic, at="workspace") for topic in ("plumbing", "roofing")]
    assert [route.choice.name for route in routes] == ["Marlow", "Slate"]
    assert [problem.line for problem in ws.lint() if "rule" in problem.message] == [3]


def test_a_machine_may_add_code_with_an_ellipsis(workspace_with):
    ws = workspace_with()
    assert ws.edit([Add("workspace", "Notes", "Stub:\n```\n...\n```")]).status == "applied"
    assert "```\n...\n```" in json.loads(ws.export("jsonl").splitlines()[-1])["text"]


def test_a_secret_that_starts_with_a_hash_is_guarded():
    secrets = Secrets()
    secrets.add("Wifi password: #otterpond #sensitive")
    assert [secrets.are_in(text) for text in ("try otterpond", "a sensitive matter")] == [True, False]


def test_lint_reports_a_closing_tag_that_a_fence_makes_idle(workspace_with):
    ws = workspace_with({"n.md": "# N\n\n```\nPay is high #sensitive\n```\n"})
    assert [problem.line for problem in ws.lint() if "closes nothing" in problem.message] == [3]
