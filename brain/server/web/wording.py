"""The memory's terms in the words of somebody who has never used git."""

import re
from collections.abc import Iterator
from functools import reduce

from brain.markdown.model import Entry
from brain.rules.lookup import HIDDEN
from brain.text.code import find_outside
from brain.text.normalize import OWN_TAGS, without_tag
from brain.text.secrets import safe_label

ORIGINS = {
    "hand": "written by hand",
    "stated": "stated by a person",
    "record": "from a record",
    "inferred": "inferred by the agent",
    "untrusted": "untrusted",
}
# The header fields whose own names are not a person's words, or whose values may be ids.
FIELDS = {"parent": "belongs to", "aliases": "also called", "id": "filed as"}
_MACHINES = ("agent", "consolidation", "brain")
# The library's sentences are written for an agent or a programmer.
_PLAINER = {
    re.escape(HIDDEN): "a sensitive line decides it",
    r"^unread message \S+ of \S+": "an unread message",
    r"; `brain inbox` lists them": "",
    r"^proposal \w+ is pending": "a proposal waits in Review",
    r"in review, as proposal \w+": "in Review",
    r"\ban inference would": "the agent's guess would",
    r"\bany digest may hold it": "the agent may repeat it to anybody",
    r"\bEnd the line with #sensitive": "Open the line, and mark it sensitive",
    r"\bany other clone until it syncs": "any other copy of this memory until it catches up",
    r"^git's reflogs .*": "the server's working copies, and its records of past answers but for their counts",
    r"^observation by\b": "message from",
    r"^observation\b": "message",
    r"^(message[^:]*) in session [^\s:]+": r"\1",
    r"^proposal \S+\.json:": "a proposal:",
    r"^header of\b": "a detail of",
    r"^in \S+\.(?:csv|json|jsonl|toml|yaml):": "in the server's own records:",
    r"^file name: .*": "the name under which the server keeps a document",
    r"^commit message:": "the description of a change:",
    r"^(?:name of a branch or tag|message of the tag \S+):": "a label on the server's history:",
    r"\bheader field\b": "detail",
    r": I can't account for\b": ". These words are in doubt:",
    r"\bI can't account for\b": "These words are in doubt:",
}
_PIECE = re.compile(
    r"\[\[([^\[\]|#\n]+)(?:\|([^\[\]\n]*))?\]\]|(?<!\S)#(pinned|sensitive|public|private)\b|(?<= )--(?= )",
    re.IGNORECASE,
)
# Quoted words are somebody's own, and are left as they are.
_MENTION = re.compile(
    r'"[^"]*"|`(?P<code>[^`]+)`|'
    r"(?P<doc>(?<![\w/\'-])[\w-]+(?:/[\w-]+)+|\bworkspace(?=\.md)|(?<=\b[iI]n |\bof )workspace\b)"
    r"(?:\.md(?::(?P<line>\d+))?)?|\b[lL]ine (?P<beside>\d+)(?= has | may be )"
)


def words_of(text: str) -> str:
    """Return a line without the tags that its buttons set."""
    return reduce(without_tag, sorted(OWN_TAGS), text)


def masked_label(entry: Entry) -> str:
    """Say what a sensitive line is about, without its secret."""
    return safe_label(entry.text.replace(" | ", ": ", 1) if entry._form == "row" else entry.text)


def who(author: str) -> str:
    """Give the machinery one name, whichever part of it wrote."""
    return "the agent" if author in _MACHINES else author


def for_people(message: str) -> str:
    """Reword one of the library's messages, up to the first quotation, which is somebody's own."""
    own, quote, quoted = message.partition('"')
    for pattern, words in _PLAINER.items():
        own = re.sub(pattern, words, own)
    return own + quote + quoted


def pieces(text: str) -> Iterator[tuple[str, str, str]]:
    """Cut an entry into plain text, links, tags and dashes: each a kind, what to show, and a link's target."""
    position = 0
    for found in find_outside(_PIECE, text):
        yield "text", text[position : found.start()], ""
        if found[1]:
            yield "link", found[2] or found[1], found[1]
        else:
            yield ("tag", found[3].lower(), "") if found[3] else ("dash", "--", "")
        position = found.end()
    yield "text", text[position:], ""


def mentions(message: str, doc: str = "") -> Iterator[tuple[str, str, str, str]]:
    """Cut one of the library's messages into pieces: each a kind, its text, and a document's id and line.

    A bare `line 10` is in the document that was named last, or else in `doc`.
    """
    position = 0
    for found in _MENTION.finditer(message):
        doc = found["doc"] or doc
        if found["code"] or found["doc"] or (found["beside"] and doc):
            yield "text", message[position : found.start()], "", ""
            kind = "code" if found["code"] else "doc" if found["doc"] else "line"
            yield kind, found["code"] or found[0], doc, found["line"] or found["beside"]
            position = found.end()
    yield "text", message[position:], "", ""


def sentence(message: str) -> str:
    """With a capital and a full stop. A path keeps its case."""
    is_word = message.partition(" ")[0].isalpha()
    ending = "" if not message or message.endswith((".", "?", "--")) else "."
    return (message[:1].upper() + message[1:] if is_word else message) + ending
