"""Say in a line what a commit did, from its trailers and its changes."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from brain.history.changes import EntryChange
from brain.history.created import split_off_created
from brain.history.timeline import Event
from brain.markdown.ids import id_of
from brain.markdown.model import ARCHIVED, HEADER
from brain.server.web.faults import is_technical
from brain.store.commits import IMPORT, IMPORTED
from brain.store.kill_switches import CRITERIA, WRITES
from brain.text.normalize import count

# By action: the words alone, and what joins them to the documents.
_WORDS = {
    "first": ("Started this memory", ""),
    "join": ("Took in changes that were made elsewhere", ""),
    "judge": ("Checked changes that were made elsewhere", "to"),
    "propose": ("Proposed a change", "to"),
    "approve": ("Approved a proposal", "for"),
    "reject": ("Rejected a proposal", "for"),
    "amend": ("Amended a proposal", "for"),
    "lapse": ("Closed an outdated proposal", "for"),
    "undo": ("Undid a change", "to"),
    "hand": ("Edited by hand", "in"),
    "": ("Edited by hand", "in"),
    "stale-save": ("Saved an older copy", "of"),
    "import": ("Imported a table", ""),
    "job": ("Recorded a job", ""),
    "consolidate": ("Went through what the memory was told", "about"),
    "dismiss": ("Dismissed messages from the inbox", ""),
    "sweep": ("Looked for contradictions", "in"),
    "prune": ("Cleared out old lines", "in"),
    "erase": ("Erased something for good", ""),
    "config": ("Changed the settings", ""),
}
_SWITCHES = {
    ("trip", False): "The memory switched itself off",
    ("trip", True): "The memory stopped learning",
    ("lift", False): "Switched the memory back on",
    ("lift", True): "Let the memory learn again",
}
_VERBS = {"add": "added", "change": "changed", "remove": "removed", "move": "moved"}
# Their reasons are the machinery's notes to itself.
_UNEXPLAINED = ("trip", "erase", "amend", "prune", "join")


@dataclass(frozen=True)
class Card:
    """An event as History shows it. Its headline is `words`, and then `docs` by their names."""

    event: Event
    words: str
    docs: list[str]
    reason: str
    created: list[str]
    changes: list[EntryChange]

    @property
    def before(self) -> str:
        """The page on which to look at the memory as it was: the document's, if there was just one."""
        files = self.event.commit.files
        is_one = len(files) == 1 and files[0].before and not self.event.masked
        return f"/docs/{id_of(files[0].path)}" if is_one else "/"


def card(event: Event) -> Card:
    message = event.commit.message
    created, changes = split_off_created(event.revision.changes)
    if message.moved:  # Its lines move and its old names become aliases, which the headline says in short.
        changes = [change for change in changes if change.action != "move" and not _is_aliases(change)]
    answered = [one for one in event.asked if one.is_answered] or ([] if event.commit.files else event.asked)
    docs = [target.doc for one in answered for target in one.proposal.targets]
    docs = docs or [change.doc for change in event.revision.changes] or list(event.names)
    words, joint = _words(event, changes)
    if message.moved and event.action == "edit":
        docs = event.moved_to
    docs = list(dict.fromkeys(docs)) if joint else []
    words = f"{words} {joint}".strip() if docs else words
    if docs[2:] or (docs and event.revision.next_start):
        words, docs = f"{words} {count(max(len(docs), event.documents), 'document')}", []
    return Card(event, words, docs, _reason(event), created, changes)


def _is_aliases(change: EntryChange) -> bool:
    return change.section == HEADER and (change.after or change.before or "").startswith("aliases: ")


def _words(event: Event, changes: list[EntryChange]) -> tuple[str, str]:
    message, files = event.commit.message, event.commit.files
    if event.action in ("trip", "lift"):
        return _SWITCHES[event.action, CRITERIA.get(message.target) == WRITES], ""
    if event.action == "undo" and message.origin == IMPORT:
        return "Undid an import", ""
    if event.action == "undo" and event.asked and not files:
        return "Took back the rejection of a proposal", "for"
    if event.action == "consolidate" and event.asked and not files:
        return _WORDS["propose"]
    if event.action in ("hand", "") and files and all(change.after is None for change in files):
        return "Deleted", " "
    if event.action in _WORDS:
        return _WORDS[event.action]
    if message.reason == IMPORTED:
        return "Imported notes", "into"
    if message.moved:
        is_merge = any(change.before and id_of(change.path) == message.moved[0][1] for change in files)
        return ("Merged a document", "into") if is_merge else ("Renamed a document", "to")
    if files and all(change.before is None for change in files):
        return "Created", " "
    if files and all(change.after is None for change in files):
        return "Deleted", " "
    if event.revision.next_start or event.masked:
        return "Changed lines" if event.masked + len(changes) > 1 else "Changed a line", "in"
    done = Counter(change.action for change in changes if change.section != HEADER)
    if done:
        return ", ".join(f"{_VERBS[action]} {count(n, 'line')}" for action, n in done.items()).capitalize(), "in"
    if len(changes) == 1 and (changes[0].after or changes[0].before or "").startswith(f"{ARCHIVED}: "):
        return _archiving(changes[0], event.revision.at.date())
    if files:
        return "Changed the details", "of"
    if message.wrote or message.dropped or message.consumed:
        return "Confirmed what the memory holds", ""
    return "Made a change that has since been erased", ""


def _archiving(change: EntryChange, day: date) -> tuple[str, str]:
    is_ahead = False
    with suppress(ValueError):
        is_ahead = date.fromisoformat((change.after or change.before or "").partition(": ")[2]) > day
    if is_ahead:
        return "Set a day for archiving" if change.after else "Called off the archiving of", " "
    return "Archived" if change.after else "Unarchived", " "


def _reason(event: Event) -> str:
    message, reason = event.commit.message, event.revision.reason
    if event.action in _UNEXPLAINED or reason == IMPORTED or (event.action == "undo" and not message.action):
        return ""
    if not event.action and not event.masked:
        return f"{message.subject}\n{reason}".strip()  # A person's own words to git.
    return "" if message.source != "human" and is_technical(reason) else reason
