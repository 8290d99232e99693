"""Putting a proposal to the person, through the client and past the model."""

import secrets
from typing import Any

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext

from brain.agent.editor import consequences
from brain.integrations.mcp.tools import Result

# From this version on a server returns its question, and the client calls again with the answer.
_ASKS_BY_RETURNING = "2026-07-28"
_MAX_OPEN = 100
_KEY = "proposal"
_FORM = {
    "type": "object",
    "properties": {"apply": {"type": "boolean", "title": "Apply this change to memory"}},
    "required": ["apply"],
}
Context = ServerRequestContext[Any]


class Questions:
    """The questions that are out. A client holds only a random ticket, so it can answer no other proposal."""

    def __init__(self) -> None:
        self._open: dict[str, Result] = {}

    async def ask(self, ctx: Context, result: Result) -> bool | types.InputRequiredResult | None:
        """The person's answer, or the question to return for it; `None` leaves the proposal for review."""
        change = result.proposed
        if change is None or not _has_forms(ctx):
            return None
        why = f"Asked because {' and '.join(change.reasons)}."
        message = "\n".join([f"{change.question}\n", change.diff, *consequences(change), why])
        if ctx.protocol_version >= _ASKS_BY_RETURNING:
            ticket = secrets.token_urlsafe()
            self._open = dict(list(self._open.items())[-_MAX_OPEN:]) | {ticket: result}
            form = types.ElicitRequestFormParams(message=message, requested_schema=_FORM)
            return types.InputRequiredResult(
                input_requests={_KEY: types.ElicitRequest(params=form)}, request_state=ticket
            )
        try:
            return _answer(await ctx.session.elicit_form(message, _FORM, ctx.request_id))
        except MCPError:
            return None

    def take(self, params: types.CallToolRequestParams) -> tuple[Result, bool | None]:
        """What a client that calls again was asked about, and the answer that it brings."""
        lapsed = Result("The question has lapsed. The change waits for a person, under `brain review`.")
        return self._open.pop(params.request_state or "", lapsed), _answer((params.input_responses or {}).get(_KEY))


def _has_forms(ctx: Context) -> bool:
    capabilities = ctx.session.client_capabilities
    offered = capabilities.elicitation if capabilities else None
    # Before there were modes, an empty capability meant forms.
    return offered is not None and (offered.form is not None or offered.url is None)


def _answer(reply: object) -> bool | None:
    """Only a filled-in form counts: a client with nobody at it declines, and a rejection lasts."""
    if isinstance(reply, types.ElicitResult) and reply.action == "accept":
        answer = (reply.content or {}).get("apply")
        return answer if isinstance(answer, bool) else None
    return None
