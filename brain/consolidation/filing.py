"""Choose the document that a fact belongs in, and keep what its words need to be understood there."""

import re
from datetime import tzinfo

from brain.editing.documents import find_by_id, find_document
from brain.editing.exposure import lost_its_closed_subject
from brain.editing.plan import OpenDocument, Plan
from brain.errors import BrainError
from brain.markdown.ids import WORKSPACE, new_id, user_document
from brain.markdown.operations import Create
from brain.store.observation import Observation
from brain.text.code import find_outside
from brain.text.normalize import name_key, slug

_UNTYPED_FOLDER = "notes"
_FIRST_PERSON = re.compile(r"(?:^|[.,;!] )(?:[Ii](?:['’](?:m|ve|ll|d))?|[Mm]y) |\b(?:my|I['’]m|I am) ")
_RELATIVE_DAY = re.compile(
    r"\b(?:today|tonight|tomorrow|yesterday|(?<!the )(?:next|last|this) "
    r"(?:week(?:end)?|month|year|(?:mon|tues|wednes|thurs|fri|satur|sun)day))\b",
    re.IGNORECASE,
)
_ENDING = re.compile(r" (?:\((?:from|until) |#[a-z])|$", re.MULTILINE)


def with_speaker(text: str, said: Observation) -> str:
    """Say who "I" is, unless the line goes to that user's own document."""
    speaker = said.speaker
    is_needed = speaker and speaker not in text and not said.user and _FIRST_PERSON.search(text)
    return _noting(text, f"said by {speaker}") if is_needed else text


def with_day(text: str, said: Observation, zone: tzinfo) -> str:
    """Say from which day "tomorrow" counts."""
    if not (_RELATIVE_DAY.search(text) and 1 < said.at.year < 9999):
        return text
    return _noting(text, f"said on {said.at.astimezone(zone).date()}")


def _noting(text: str, note: str) -> str:
    """Put a note at the end of the first line, before its dates and tags."""
    end = next(find_outside(_ENDING, text)).start()
    return f"{text[:end]} ({note}){text[end:]}"


def home_of(plan: Plan, observation: Observation) -> OpenDocument | Create:
    """Return a fact's open document, or the one to create: a near name is never taken for the one given."""
    about = observation.about or WORKSPACE
    found = find_document(plan, about)
    owner = found.draft.document.user if found else None
    if observation.user and observation.user != owner:
        return _users_own(plan, observation.user, found, about)
    if found:
        return found
    doc = _id_for(plan, about)
    if found := find_document(plan, doc) if "/" in about else None:
        return found
    sensitivity = "sensitive" if lost_its_closed_subject(plan, observation) else None
    return Create(doc, name=None if "/" in about else about, sensitivity=sensitivity)


def _users_own(plan: Plan, user: str, subject: OpenDocument | None, about: str) -> OpenDocument | Create:
    """What one user said is recalled for that user alone, so it cannot go into a shared document."""
    subject_id = subject.doc if subject else _id_for(plan, about)
    doc = user_document(user, subject_id)
    renamed = (plan.open(listing.id) for listing in plan.view.names.matching(doc) if listing.user == user)
    if found := find_by_id(plan, doc) or next(renamed, None):
        if found.draft.document.user != user:
            raise BrainError(
                "this is not that user's own document", "set `user:` in its header, or move it", f"{found.doc}.md", 1
            )
        return found
    name = user if subject_id == WORKSPACE else f"{user} on {subject.draft.document.name if subject else about}"
    is_sensitive = subject is not None and subject.draft.document.sensitivity == "sensitive"
    return Create(doc, name=name, user=user, sensitivity="sensitive" if is_sensitive else None)


def _id_for(plan: Plan, about: str) -> str:
    if "/" in about or about == WORKSPACE:
        return new_id(about)
    first_word = name_key(about).partition(" ")[0]
    folder = next((t.folder for t in plan.view.config.types if name_key(t.name) == first_word), _UNTYPED_FOLDER)
    return f"{folder}/{slug(about)}"
