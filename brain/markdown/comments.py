"""Find the comments that belong with some lines, such as a row that was commented out of a closed table."""

from collections.abc import Set

from brain.markdown.model import Document
from brain.text.normalize import split_lines


def comments_beside(document: Document, numbers: Set[int]) -> set[int]:
    """List the lines of the comments that nothing but blank lines and other comments parts from one of `numbers`."""
    found: set[int] = set()
    if not numbers or "<!--" not in document.text:
        return found
    run: list[int] = []
    is_inside = follows = False
    for number, line in enumerate(split_lines(document.text)):
        if number not in numbers and (is_inside or line.lstrip().startswith("<!--")):
            run.append(number)
            is_inside = "-->" not in line
        elif line.strip():
            found.update(run if follows or number in numbers else ())
            run, follows, is_inside = [], number in numbers, False
    return found.union(run if follows else ())
