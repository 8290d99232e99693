"""Asking a model for the contradictions that no key or number shows. It picks pairs of lines, and writes nothing."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial

from brain.editing.handle import Handle
from brain.errors import BrainError, explained
from brain.index.access import OWNER
from brain.index.view import View
from brain.model import Json, Model, ModelError, Reply
from brain.prompts import Prompts
from brain.quality.sweep.statements import Statement
from brain.text.normalize import count, one_line

MAX_CALLS = 20
_LINES_A_CALL = 80
_MAX_LINE_CHARS = 1000
_MAX_REPLY_TOKENS = 4096
_PAIR = {"type": "array", "items": {"type": "integer"}, "minItems": 2, "maxItems": 2}
_SCHEMA = {"type": "object", "properties": {"pairs": {"type": "array", "items": _PAIR}}, "required": ["pairs"]}
_TOOL: Json = {"name": "report", "input_schema": _SCHEMA}
_Group = list[Statement]


@dataclass
class Opinion:
    pairs: list[tuple[Statement, Statement]] = field(default_factory=list)
    calls: int = 0
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def consult(
    handle: Handle, groups: Sequence[_Group], connect: Callable[[], Model], stop: Callable[[], bool]
) -> Opinion:
    """No lock is held during a call. A model that fails costs only its own findings."""
    opinion = Opinion()
    batches = list(_batches(handle.read(OWNER, partial(_showable, groups))))
    if left := sum(map(len, batches[MAX_CALLS:])):
        opinion.warnings.append(f"the model was not shown the {count(left, 'subject')} that changed longest ago")
    if not batches:
        return opinion
    try:
        with closing(connect()) as model:
            for batch in batches[:MAX_CALLS]:
                # During an earlier call, a line may have been erased or made sensitive.
                if not stop() and (shown := handle.read(OWNER, partial(_showable, batch))):
                    _ask(model, shown, opinion)
    except ModelError as error:
        opinion.problems.append(f"the model did not finish: {explained(error)}")
    return opinion


def _showable(groups: Sequence[_Group], view: View) -> list[_Group]:
    """The latest lines that anybody may read, of each subject that has something to compare; the latest first."""
    view.index.rescan()

    def age(statement: Statement) -> float:
        return -(statement.at or view.now).timestamp()

    def last_written(group: _Group) -> float:
        return min((age(statement) for statement in group if statement.at), default=0)

    shown = (
        sorted((s for s in group if len(s.text) <= _MAX_LINE_CHARS and s.is_open(view)), key=age)[:_LINES_A_CALL]
        for group in groups
        if len(group) > 1
    )
    return sorted((group for group in shown if len(group) > 1 and any(s.entry for s in group)), key=last_written)


def _batches(groups: Sequence[_Group]) -> Iterator[list[_Group]]:
    batch: list[_Group] = []
    for group in groups:
        if sum(map(len, batch)) + len(group) > _LINES_A_CALL:
            yield batch
            batch = []
        batch.append(group)
    if batch:
        yield batch


def _ask(model: Model, groups: Sequence[_Group], opinion: Opinion) -> None:
    lines = dict(enumerate((statement for group in groups for statement in group), 1))
    numbers = {statement: number for number, statement in lines.items()}
    shown = [{"subject": _subject(g[0]), "lines": {numbers[s]: one_line(s.text) for s in g}} for g in groups]
    messages = [{"role": "user", "content": json.dumps(shown, ensure_ascii=False, indent=1)}]
    opinion.calls += 1
    reply = model.reply(Prompts(__file__).read("sweep.md"), [_TOOL], messages, _MAX_REPLY_TOKENS)
    try:
        opinion.pairs += _pairs(reply, lines)
    except BrainError as error:
        opinion.problems.append(f"a reply about {count(len(lines), 'line')} was discarded: {error}")


def _subject(statement: Statement) -> str:
    subject = statement.subject
    return subject.name if subject and not subject.user and subject.sensitivity != "sensitive" else ""


def _pairs(reply: Reply, lines: dict[int, Statement]) -> list[tuple[Statement, Statement]]:
    """A reply with one fault is not trusted in any part."""
    if reply.stop_reason != "tool_use" or [call.name for call in reply.calls] != [_TOOL["name"]]:
        raise BrainError("it is not one whole call of `report`")
    arguments = reply.calls[0].arguments
    pairs = arguments.get("pairs") if isinstance(arguments, dict) else None
    if not isinstance(pairs, list) or len(pairs) > len(lines):
        raise BrainError("`pairs` is not a list of a likely length")
    found = []
    for pair in pairs:
        if not isinstance(pair, list) or len(pair) != 2 or not all(type(n) is int and n in lines for n in pair):
            raise BrainError("a pair is not the numbers of two lines that were shown")
        one, other = lines[pair[0]], lines[pair[1]]
        if one is other or one.subject != other.subject:
            raise BrainError("a pair is not two lines of one group")
        found.append((one, other))
    return found
