"""Run markdown-it's block parser with a limit on its steps.

Some short texts cost it minutes and gigabytes: it reads a quotation's lines again at every level, and fills each short
row of a table up to the header's width. Steps are counted, not timed, so a file reads the same on every machine.
"""

from functools import cache
from typing import Any, Literal

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from brain.errors import BrainError

MAX_STEPS = 5_000_000
_FREE_STEPS = 200_000
_STEPS_A_CHAR = 10
_STEPS_A_TOKEN = 3


@cache
def _parser(max_nesting: int) -> MarkdownIt:
    # People indent lists with a tab and mean no code block; and a link definition is text worth keeping.
    return MarkdownIt("commonmark", {"maxNesting": max_nesting}).enable("table").disable(["code", "reference"])


def outline(source: str, start: int, max_nesting: int) -> list[Token]:
    """Parse from line `start` on, keeping the tokens of the top two levels, table rows and what nests too deeply."""
    parser = _parser(max_nesting)
    state = _State(source, parser, {}, [])
    state.eMarks = state.meter = _Meter(state.eMarks)
    state.meter.left = min(MAX_STEPS, _FREE_STEPS + _STEPS_A_CHAR * len(source))
    state.too_deep = max_nesting - 2
    try:
        parser.block.tokenize(state, start, state.lineMax)
    except _Spent:
        hint = "split it up, flatten its lists and quotations, and fill in its tables"
        raise BrainError("the markdown is too intricate to read", hint, line=state.line + 1) from None
    return state.tokens


class _Spent(Exception):
    """Raised when the steps are used up."""


class _Meter(list[int]):
    """Counts steps as look-ups of the line ends, which every rule makes for each line that it reads."""

    left = 0

    def __getitem__(self, line: Any) -> Any:
        self.left -= 1
        if self.left < 0:
            raise _Spent
        return list.__getitem__(self, line)


class _State(StateBlock):
    meter: _Meter
    too_deep: int

    def push(self, ttype: str, tag: str, nesting: Literal[-1, 0, 1]) -> Token:
        self.meter.left -= _STEPS_A_TOKEN
        if self.meter.left < 0:
            raise _Spent
        token = super().push(ttype, tag, nesting)
        if 1 < token.level < self.too_deep and ttype != "tr_open":
            self.tokens.pop()
        return token
