"""Choose the header fields that are searched and recalled as lines."""

import re
from dataclasses import replace

from brain.markdown.model import ARCHIVED, HEADER, Document, Entry, field_entry
from brain.text.normalize import words
from brain.text.secrets import may_hold_a_code, secret_spans
from brain.text.wordlists import LOCKS

# These name, place or close the document, and say nothing about its subject.
STRUCTURAL = frozenset(("name", "title", "aliases", "type", "parent", "ref", "user", "sensitivity", ARCHIVED))
_MAX_CHARS = 2000
_SECRET_NAME = (
    r"pass(?:wor[dt]|wd|code|phrase|port)|secret(?!ar)|token|credential|apikey|contrasena|kennwort|lockbox|keypad"
    r"|\b(?:pass|pwd?|pins?|keys?(?! (?:contact|holder|date|people|person)s?\b)|auth|clave|senha|mot de passe|combo"
    r"|combination|ssn|social security|tax id|tin|iban|cvv|otp|routing|(?:account|acct|card) (?:number|num|no))\b"
)


def searched_fields(document: Document) -> list[Entry]:
    """List the fields as entries. A document with nothing else to be found by gets one for its name."""
    fields = [f for f in document._header.fields.values() if f.name not in STRUCTURAL and any(f.values)]
    found = [
        entry
        for field in fields
        if len((entry := field_entry(document.id, field.name, field.values, field.start + 1)).text) <= _MAX_CHARS
        and not field.is_tagged
        and not _looks_secret(entry.text)
    ]
    if not found and not document.entries and document._header.fields:
        found = [field_entry(document.id, "name", (document.name,), 1)]
    return [replace(entry, sensitivity=document.sensitivity, _headings=(HEADER,)) for entry in found]


def _looks_secret(text: str) -> bool:
    """Judge by every label as well as the values, since a field may hold a mapping."""
    labels = " ".join(word for part in text.split(": ")[:-1] for word in words(part.rpartition(", ")[2]))
    label, _, value = text.partition(": ")
    spaced = f"{' '.join(words(label))}: {value}"
    # As in `safe: 12-34-56`, a lock's name alone stands for its code.
    is_code = re.fullmatch(rf"(?:{LOCKS}): (?=\S*\d)\S{{4,}}", spaced)
    return bool(is_code or re.search(_SECRET_NAME, labels) or secret_spans(text) or may_hold_a_code(spaced))
