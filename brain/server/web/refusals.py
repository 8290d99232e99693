"""Render the server's refusals as a page, for a browser that would otherwise show their JSON."""

from fastapi import Request, Response

from brain.server.replies import refusal_for, reply
from brain.server.web.faults import in_plain_words
from brain.server.web.frame import outside

_NO_PAGE = "There is no such page", "The address may be mistyped, or out of date."
_WORDS = {
    403: ("That did not work", "Requests from other sites are refused. Open this page at its own address."),
    404: _NO_PAGE,
    405: _NO_PAGE,
    413: ("That is too large", "Nothing was saved. Go back, and send it in smaller parts."),
    421: ("This address is not set up", "Ask whoever runs this server to allow the name that you used."),
    500: ("Something went wrong", "The server's log has the details. History shows whether a change was saved."),
}


def respond(request: Request, error: Exception) -> Response:
    """Render an error as JSON, or as a page for a request that asks for HTML outside the API."""
    refusal = refusal_for(request, error)
    if "text/html" not in request.headers.get("accept", "") or request.scope["path"].startswith("/v1/"):
        return reply({"message": refusal.message, "hint": refusal.hint}, refusal.status, refusal.headers)
    said = "That did not work", f"{in_plain_words(refusal.message)} {in_plain_words(refusal.hint)}"
    return outside(refusal.status, *_WORDS.get(refusal.status, said), typed=getattr(request.state, "typed", ()))
