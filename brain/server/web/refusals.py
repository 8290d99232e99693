"""Render the server's refusals as a page, for a browser that would otherwise show their JSON."""

from fastapi import Request, Response

from brain.server.replies import refusal_for, reply
from brain.server.web.frame import outside
from brain.server.web.wording import sentence

_NO_PAGE = "There is no such page", "The address may be mistyped, or out of date."
_WORDS = {
    404: _NO_PAGE,
    405: _NO_PAGE,
    413: ("That is too large", "Nothing was saved. Go back, and send it in smaller parts."),
    500: ("Something went wrong", "The server's log has the details. History shows whether a change was saved."),
}


def respond(request: Request, error: Exception) -> Response:
    """Render an error as JSON, or as a page for a request that asks for HTML outside the API."""
    refusal = refusal_for(request, error)
    if "text/html" not in request.headers.get("accept", "") or request.scope["path"].startswith("/v1/"):
        return reply({"message": refusal.message, "hint": refusal.hint}, refusal.status, refusal.headers)
    said = "That did not work", f"{sentence(refusal.message)} {sentence(refusal.hint)}"
    return outside(refusal.status, *_WORDS.get(refusal.status, said))
