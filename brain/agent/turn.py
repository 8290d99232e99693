"""What came of a turn, and why it stopped."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from brain.editing.edit import Change
from brain.model import Reply

Reason = Literal["done", "step_limit", "token_limit", "cut_off", "context_full", "refused", "bad_reply", "error"]


@dataclass(frozen=True)
class Turn:
    """The result of one message. Unless `stop` is "done", `problem` and `hint` say what went wrong.

    `changes` stand however the turn stopped. `steps` counts calls to the model, `tokens` their input and output,
    and `cached` those read from the prompt cache. `warnings` says what memory failed to do; the turn went on without.
    `receipt` is that of the turn's digest, for `Workspace.feedback`.
    """

    text: str
    stop: Reason
    problem: str
    hint: str
    changes: tuple[Change, ...]
    steps: int
    tokens: int
    cached: int
    warnings: tuple[str, ...]
    receipt: str


class Stop(NamedTuple):
    """Why the loop ends."""

    reason: Reason
    problem: str = ""
    hint: str = ""


_GO_ON = "ask it to go on, or ask for less at once"
STEP_LIMIT = Stop("step_limit", "the model used up the steps of this turn", _GO_ON)
TOKEN_LIMIT = Stop("token_limit", "the model used up the tokens of this turn", _GO_ON)
NO_SUMMARY = Stop("context_full", "the context is full, and the model gave no summary to go on from", "try again")


def stop_for(reply: Reply) -> Stop:
    """Judge a reply that ends the turn."""
    match reply.stop_reason:
        # With a call that was never run, the reply's words may claim an edit that was not made.
        case "end_turn" | "stop_sequence" if not reply.calls:
            return Stop("done")
        case "max_tokens":
            return Stop("cut_off", "the reply was cut off, and no tool call in it was run", _GO_ON)
        case "model_context_window_exceeded":
            return Stop("context_full", "the conversation has filled the model's context", "send less at once")
        case "refusal":
            return Stop("refused", f"the model refused: {reply.explanation or 'no reason given'}", "put it another way")
        case other:
            return Stop("bad_reply", f"I can't use the model's reply, which stopped with {other!r}", "try again")
