"""Word the library's errors for somebody who cannot reach the server. An error's `kind` chooses the words."""

import logging
import os
import re

from brain import config
from brain.checks import file as checks
from brain.errors import BrainError, Problem, explained
from brain.server.web.wording import sentence

_ASK = "Ask whoever runs this server to look at its log."
# An error of a kind that is not listed, such as `invalid`, speaks for itself. Braces name the error's facts.
WORDS = {
    "conflict": "Somebody changed that a moment ago, so nothing was done. Look at it as it is now, and try again.",
    "not_found": "That is not in the memory, or not any more.",
    "busy": "The memory is busy with other work, so nothing was done. Try again in a moment.",
    "storage": f"The server could not read or save the memory. History shows whether a change was saved. {_ASK}",
    "settings": f"The memory's settings have a mistake. {_ASK}",
    "model": f"The model could not be asked. Try again later. {_ASK}",
    "no_document": "No document is called “{name}”.",
    "near_document": "No document is called “{name}”. Did you mean {near}?",
    "no_parent": "It belongs to “{name}”, which does not exist. Create that, or move it elsewhere.",
    "ambiguous": "“{name}” could be {candidates}. Say which one you mean.",
    "taken": "Another document has that name already. Choose another name, or merge the two.",
    "no_proposal": "That proposal has been answered already.",
    "stale_proposal": "What that proposal would change has changed since, so it was closed and nothing was applied.",
    "final_change": "That change is {what}, which cannot be undone. Instead, {instead}.",
    "changed_since": "That cannot be undone, because its lines have been changed since. Edit them as they are now.",
    "erasure_grew": "What would be erased has changed since the preview, so nothing was erased. Check it again.",
    "erasure_unfinished": "The erasure is not complete, and some of the text may be left. Erase it once more.",
    "erasure_refused": f"Nothing was erased, because of the way in which this memory is stored. {_ASK}",
    "switched_off": "The memory has been set to take no new messages. Whoever runs this server can switch that on.",
}
_LOGGED = ("busy", "storage", "settings", "model", "erasure_unfinished", "erasure_refused")
_UNSAID = f"That cannot be done from this page. {_ASK}"
_QUOTED = re.compile(r"""(?<!\w)(?:'[^']*'|"[^"]*"|“[^”]*”)""")
_TECHNICAL = re.compile(
    r"`(?:brain|git) |(?<![\w-])--[a-z]|\b(?:git|commit)\b|\.gitignore|\w\.(?:toml|yaml)\b"
    r"|(?<![\w/.])/[\w.-]+/|\w=(?:True|False)"
    r"|\bp[0-9a-f]{7}\b|\b(?=[a-f]{0,39}\d)(?=\d{0,39}[a-f])[0-9a-f]{8,40}\b"
)
_log = logging.getLogger("brain")


def is_technical(text: str) -> bool:
    """Tell whether a text names a command, a flag, an id or a file of the server. Quoted words are somebody's own."""
    return bool(_TECHNICAL.search(_QUOTED.sub("", text)))


def in_plain_words(text: str, otherwise: str = "") -> str:
    """Return a hint or a warning as a sentence, unless it is written for the command line."""
    return otherwise if is_technical(text) else sentence(text)


def explain(error: BrainError | Problem) -> str:
    """Say what went wrong and what to do. What the page leaves out goes to the server's log."""
    fault = error if isinstance(error, BrainError) else BrainError(error.message, error.hint, error.path, error.line)
    kind = "settings" if fault.kind == "invalid" and fault.path in (config.FILE, checks.FILE) else fault.kind
    if kind in _LOGGED or (kind not in WORDS and is_technical(fault.message)):
        _log.warning("%s", explained(fault))
        return WORDS.get(kind, _UNSAID)
    if kind in WORDS:
        return WORDS[kind].format_map(fault._facts)
    is_placed = error is fault and fault.path and not os.path.isabs(fault.path)
    return f"{sentence(str(fault) if is_placed else fault.message)} {in_plain_words(fault.hint)}".strip()
