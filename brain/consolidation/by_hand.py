"""Make the edits with which a person files a message, at the command line or on the page."""

import re
from dataclasses import replace

from brain.consolidation.filing import home_of, with_day, with_speaker
from brain.editing.entries import find_entry
from brain.editing.plan import Plan
from brain.editing.rules import tagged_like
from brain.errors import BrainError, NotFound
from brain.inbox.messages import Unread
from brain.index.view import View
from brain.markdown.blocks import split_cells
from brain.markdown.ids import WORKSPACE
from brain.markdown.model import Entry
from brain.markdown.operations import Add, Create, Operation, Replace
from brain.markdown.sections import RULE_KINDS, SectionKind
from brain.rules.places import innermost
from brain.store.observation import Observation
from brain.text.normalize import label, one_line, with_tag
from brain.text.secrets import may_hold_a_code

# More than four words before a colon state something, which may be what is out of date.
_LABEL = re.compile(r"(?:[^\s:]+ ){0,3}[^\s:]+:[*_]* ")
_NESTED = re.compile(r"\n\s*(?:[-*+]|\d+[.)]) ")


def find_message(view: View, id: str) -> Observation:
    message = view.observations.get(id.encode(errors="replace").decode())
    if message is None or message.kind != "message":
        raise NotFound(f"there is no message {id[:80]!r}", "`brain inbox` shows the ids")
    return message


def is_closed(view: View, message: Observation) -> bool:
    """Tell whether a message is kept even from its own user's agent, as one that gives a code is."""
    return not view.narrowed(message.user).may_see(message)


def likely_document(view: View, message: Unread) -> str:
    """Guess where a message belongs. One that names a place and a vendor is about the place."""
    places = (place.id for place in innermost(view, view.mentions(message.text)))
    return next(iter((*places, *message.docs, *(entry.doc for entry in message.similar))), WORKSPACE)


def notes_section(view: View, doc: str) -> str:
    """Choose the document's own first section for notes, or else its type's."""
    document = view.read(doc)
    own = (s for s in document._sections if s.level == 2 and not s.tags)
    titles = (section.title for section in own if view.config.kind(section.headings) == SectionKind.NOTES)
    return next(titles, view.config.notes_section(document.id, document.type))


def wording(view: View, id: str) -> str:
    """Offer a message as a line, with who "I" is and from which day "tomorrow" counts."""
    message = find_message(view, id)
    return with_day(with_speaker(one_line(message.text), message), message, view.config.zone)


def addition(view: View, id: str, doc: str, section: str, text: str) -> list[Operation]:
    """Add a line. What one user said goes to that user's own document."""
    message = find_message(view, id)
    home, text = home_of(Plan(view), replace(message, about=doc)), _guarded(view, message, text)
    return [home, Add(home.id, section, text)] if isinstance(home, Create) else [Add(home.doc, section, text)]


def replacement(view: View, id: str, entry: str, text: str) -> list[Operation]:
    """Replace a line, which keeps its label and stays as pinned and as closed as it was."""
    old = find_entry(Plan(view), entry)[1].after
    assert old is not None
    if drops_parts(view, id, old, text):
        shape = f", as {' | '.join(old._columns)}" if old._columns else ""
        raise BrainError("that line has several parts, and only one may be out of date", f"write out all of it{shape}")
    if view.config.kind(old._headings) not in RULE_KINDS:
        text = _labelled_like(old, text, is_reworded=not _is_as_offered(view, id, text))
    return [Replace(entry, tagged_like(_guarded(view, find_message(view, id), text), old.text))]


def drops_parts(view: View, id: str, old: Entry, text: str) -> bool:
    """Tell whether the text would take the place of several cells or a nested list, though it may mean only one."""
    if old._form == "row":
        return len(old._columns) > 2 and ("|" not in text or _is_as_offered(view, id, text))
    return bool(_NESTED.search(old.text)) and _is_as_offered(view, id, text)


def _is_as_offered(view: View, id: str, text: str) -> bool:
    return one_line(text) == one_line(wording(view, id))


def _labelled_like(old: Entry, text: str, is_reworded: bool) -> str:
    """Put the old label, or the first of two cells, in front. A person who typed another label means that one."""
    if old._form == "row":
        is_whole = (is_reworded and "|" in text) or len(old._columns) < 2
        return text if is_whole else " | ".join((split_cells(old.text)[0], text.replace("|", "\\|")))
    found, own = _LABEL.match(old.text), _LABEL.match(text)
    if not found or not text.strip() or (own and (is_reworded or label(text) == label(old.text))):
        return text
    return found[0] + text


def _guarded(view: View, message: Observation, text: str) -> str:
    is_secret = text.strip() and (may_hold_a_code(text) or is_closed(view, message))
    return with_tag(text, "sensitive") if is_secret else text
