"""The memory's terms in the words of somebody who has never used git."""

import re
from collections.abc import Iterator

from brain.errors import BrainError

ORIGINS = {
    "hand": "written by hand",
    "stated": "stated by a person",
    "record": "from a record",
    "inferred": "inferred by the agent",
    "untrusted": "untrusted",
}
_PIECE = re.compile(
    r"\[\[([^\[\]|#\n]+)(?:\|([^\[\]\n]*))?\]\]|(?<!\S)#(pinned|sensitive|public|private)\b|(?<= )--(?= )",
    re.IGNORECASE,
)
# Quoted words are somebody's own, and are left as they are.
_MENTION = re.compile(
    r'"[^"]*"|`(?P<code>[^`]+)`|'
    r"(?P<doc>(?<![\w/\'-])[\w-]+(?:/[\w-]+)+|\bworkspace(?=\.md)|(?<=\b[iI]n |\bof )workspace\b)"
    r"(?:\.md(?::(?P<line>\d+))?)?"
)
_OPENINGS = {
    r"Consolidate [\d,]+ observations?(: |$)": "Consolidated what was observed: ",
    r"Approve \w+: ": "Approved a proposal: ",
    r"Reject \w+": "Rejected a proposal",
    r"Undo \w+: ": "Undid: ",
    r"Propose to ": "Proposed to ",
    r"Close the stale proposal \w+": "Closed a stale proposal",
    r"Erase ": "Erased ",
    r"Lift ": "Lifted ",
    r"Trip ": "Tripped ",
    r"Log ": "Logged ",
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
    """Cut an entry into plain text, links, tags and dashes: each a kind, what to show, and a link's target."""
    position = 0
    for found in _PIECE.finditer(text):
        yield "text", text[position : found.start()], ""
        if found[1]:
            yield "link", found[2] or found[1], found[1]
        else:
            yield ("tag", found[3].lower(), "") if found[3] else ("dash", "--", "")
        position = found.end()
    yield "text", text[position:], ""


def mentions(message: str) -> Iterator[tuple[str, str, str, str]]:
    """Cut one of the library's messages into pieces: each a kind, its text, and a document's id and line."""
    position = 0
    for found in _MENTION.finditer(message):
        if found["code"] or found["doc"]:
            yield "text", message[position : found.start()], "", ""
            yield ("code", found["code"], "", "") if found["code"] else ("doc", found[0], found["doc"], found["line"])
            position = found.end()
    yield "text", message[position:], "", ""


def sentence(message: str) -> str:
    """With a capital and a full stop. A path keeps its case."""
    is_word = message.partition(" ")[0].isalpha()
    ending = "" if not message or message.endswith((".", "?", "--")) else "."
    return (message[:1].upper() + message[1:] if is_word else message) + ending


def advice(error: BrainError) -> str:
    """Its hint, unless that repeats the message or only names a command that lists things."""
    is_idle = re.search(r"`brain (list|log|show|review|health)\b", error.hint) or "; the nearest is " in error.message
    return "" if is_idle else sentence(error.hint)


def plain_subject(subject: str) -> str:
    for opening, words in _OPENINGS.items():
        if found := re.match(opening, subject):
            rest = subject[found.end() :]
            is_nested = words.endswith(": ") and rest
            return words + plain_subject(rest[0].upper() + rest[1:]) if is_nested else (words + rest).removesuffix(": ")
    return subject
