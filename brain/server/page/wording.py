"""The memory's terms in the words of somebody who has never used git."""

import re
from collections.abc import Iterator

ORIGINS = {
    "hand": "written by hand",
    "stated": "told to the agent",
    "record": "from a record",
    "inferred": "the agent's own guess",
    "untrusted": "from an outsider",
}
_PIECE = re.compile(
    r"\[\[([^\[\]|#\n]+)(?:\|([^\[\]\n]*))?\]\]|(?<!\S)#(pinned|sensitive|public|private)\b", re.IGNORECASE
)
_OPENINGS = {
    r"Consolidate [\d,]+ observations?(: |$)": "Wrote down what was learnt: ",
    r"Approve \w+: ": "Approved a suggestion: ",
    r"Reject \w+": "Turned a suggestion down",
    r"Undo \w+: ": "Undid: ",
    r"Propose to ": "Suggested to ",
    r"Start the workspace": "Started this memory",
    r"Add ": "Added ",
    r"Change ": "Changed ",
    r"Remove ": "Removed ",
    r"Create ": "Created ",
    r"Edit ": "Edited ",
    r"Delete ": "Deleted ",
    r"Rename ": "Renamed ",
    r"Import ": "Imported ",
}


def pieces(text: str) -> Iterator[tuple[str, str, str]]:
    """Cut an entry into plain text, links and tags: each a kind, what to show, and a link's target."""
    position = 0
    for found in _PIECE.finditer(text):
        yield "text", text[position : found.start()], ""
        yield ("link", found[2] or found[1], found[1]) if found[1] else ("tag", found[3].lower(), "")
        position = found.end()
    yield "text", text[position:], ""


def plain_subject(subject: str) -> str:
    for opening, words in _OPENINGS.items():
        if found := re.match(opening, subject):
            return (words + subject[found.end() :]).removesuffix(": ")
    return subject
