"""Compile a rewritten section to operations, so that the gate sees each line that changed."""

from brain.errors import BrainError
from brain.markdown.blocks import read_blocks
from brain.markdown.diff import compare, pair_up
from brain.markdown.draft import Draft
from brain.markdown.markup import refuse_placeholder
from brain.markdown.model import Document
from brain.markdown.operations import Add, Operation, Remove, Replace
from brain.text.code import unindented
from brain.text.normalize import heading_key, split_lines


def compile_section(document: Document, section: str, markdown: str) -> list[Operation]:
    """List the operations that make the section's own entries those of `markdown`."""
    refuse_placeholder(markdown, document.text)
    draft = Draft(document)
    target = draft.section(section)
    blocks = list(read_blocks(split_lines(markdown)))
    if blocks and blocks[0].level and heading_key(blocks[0].text) == heading_key(target.title):
        del blocks[0]
    for block in blocks:
        if block.form in ("heading", "fault"):
            cause = block.text if block.form == "fault" else "it holds another heading"
            raise BrainError(f"line {block.start + 1} of the new text: {cause}", "give one section's lines only")
    old = [slot.before for slot in draft.slots if slot.section == target and slot.before]
    difference = compare(old, [draft.entry(target, block.text) for block in blocks])
    operations: list[Operation] = []
    for before, after in pair_up(difference.removed, difference.added):
        if before:
            operations.append(Replace(before.id, after.text) if after else Remove(before.id))
        elif after:
            operations.append(Add(document.id, section, unindented(after.text)))
    return operations
