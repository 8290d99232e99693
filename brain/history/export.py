"""Export the memory for other tools: as JSON Lines, or as one markdown file under a budget."""

import json
import re
from collections.abc import Iterator

from brain.errors import BrainError
from brain.index.view import View
from brain.markdown.ids import ARCHIVE, WORKSPACE
from brain.recall.budget import Budget
from brain.recall.digest import Request, compose
from brain.recall.filters import Filters
from brain.recall.tokens import estimate_tokens

_PROVENANCE = re.compile(
    r" \[[a-z2-7]{10} (?:hand|stated|record|inferred)\b[^\]\n]*\]$|(?<=\S) #pinned\b", re.MULTILINE
)
_MAX_DOCUMENTS = 500


def export(view: View, format: str, budget: int) -> str:
    if format == "jsonl":
        return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in _records(view))
    if format != "agents":
        raise BrainError(f"{format!r} is not a format", "use jsonl or agents")
    docs = sorted((d for d in view.listings() if d.type != ARCHIVE), key=lambda d: (d.id != WORKSPACE, d.id.count("/")))
    request = Request(
        "",
        [listing.id for listing in docs[:_MAX_DOCUMENTS]],
        Budget(budget),
        filters=Filters(kinds=("pinned", "rules", "notes")),
        counter=lambda text: estimate_tokens(_PROVENANCE.sub("", text) + "\n"),
    )
    text = compose(view, request).text
    return _PROVENANCE.sub("", text) + "\n" if text else ""


def _records(view: View) -> Iterator[dict[str, object]]:
    for listing in view.listings():
        header = ("id", "name", "type", "parent", "ref", "user", "sensitivity")
        yield {"record": "document", **{name: getattr(listing, name) for name in header}}
        for entry in view.entries(listing):
            claim = view.claim(entry)
            fields = {name: getattr(entry, name) for name in ("id", "doc", "section", "text", "sensitivity", "pinned")}
            origin, at = (claim.origin, claim.at.isoformat()) if claim else ("hand", None)
            yield {"record": "entry", **fields, "origin": origin, "at": at}
    for observation in view.observations.all():
        yield {"record": "observation", **json.loads(observation._to_line())}
