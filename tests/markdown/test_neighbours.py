"""A changed line lands well beside every kind of block, as an unmodified CommonMark parser reads the file."""

import random
import re

import pytest
from markdown_it import MarkdownIt

from brain.markdown.draft import Draft, Slot
from brain.markdown.parse import parse
from brain.markdown.splice import splice

BLOCKS = [
    *("    code@", "\tcode@\n\tmore", "    - sample@", "    # comment@", "-\t\tsample@", "-    wide@\n\n  narrow@"),
    *(
        "```\nfenced@\n```",
        "~~~sh\n- fenced@\n\n# x\n~~~",
        "  ```\n  fenced@\n  ```",
        "> quote@\n> more",
        "prose@ here.",
    ),
    *("| a | b |\n|---|---|\n| cell@ | c |", "<div>\nhtml@\n</div>", "<!-- note@ -->", "***", "  inset@ here."),
    *("- item@", "* item@\n  - child@", "9. item@\n10. other@", "1)\titem@\n\t- child@", "  - item@", "-   item@"),
    *("- item@\n\n      code@", "- item@\nlazy@", "## Other@", "1. item@\n   ```\n   fenced@\n   ```"),
]
MARKDOWN = MarkdownIt("commonmark").enable("table")


def places(text):
    """Map each numbered word to the kinds of block that it stands in."""
    found, stack = {}, []
    for token in MARKDOWN.parse(text):
        if token.nesting:
            stack = [*stack, token.tag] if token.nesting > 0 else stack[:-1]
        for word in re.findall(r"[a-z]+\d+", token.content):
            found[word] = (*(tag for tag in stack if tag not in ("p", "ul", "ol")), token.type)
    return found


@pytest.mark.parametrize("action", ["add", "replace", "remove", "move"])
def test_a_change_is_made_and_its_neighbours_read_as_before(action):
    rng = random.Random(action)
    for _ in range(120):
        blocks = [block.replace("@", str(n)) for n, block in enumerate(rng.choices(BLOCKS, k=rng.randint(1, 4)))]
        text = "## Notes\n\n" + "\n\n".join(blocks) + rng.choice(["\n", "", "\n\n## End\n"])
        end = rng.choice(["\n", "\r\n"])
        document = parse("d", text.replace("\n", end).encode())
        if not document._whole or (action != "add" and not document.entries):
            continue
        draft, touched = Draft(document), ""
        if action != "add":
            slot = rng.choice(draft.slots)
            touched = "\n".join(text.split("\n")[slot.before.line - 1 : slot.before._end])
            draft.put(slot, draft.entry(slot.section, "fresh99 line", slot.before) if action == "replace" else None)
        if action in ("add", "move"):
            section = draft.section(rng.choice(["Notes", "Notes", "New"]))
            new = draft.entry(section, "fresh99 line" if action == "add" else slot.before.text)
            draft.put(Slot(section, None, None), new)
        written = splice(draft).document.text
        before, after = places(text), places(written)
        kept = {word: place for word, place in before.items() if word not in touched}
        assert {word: after.get(word) for word in kept} == kept, (text, written)
        assert action != "add" or after["fresh99"] == ("li", "inline"), (text, written)
        assert set(re.findall(r"\r?\n", written)) <= {end}
