"""Find the lines that hold another value of the same thing: by a declared key, or by the lock that a secret opens."""

from collections.abc import Hashable

from brain.editing.plan import OpenDocument, Plan
from brain.markdown.draft import Slot
from brain.markdown.entry_lookup import Keys, Placed
from brain.markdown.model import Section
from brain.text.locks import StatedSecret, place_in, stated_secret
from brain.text.normalize import value_tags
from brain.text.secrets import looks_secret


def same_section(slot: Slot, section: Section) -> bool:
    return slot.section.headings == section.headings and value_tags(slot.section.tags) == value_tags(section.tags)


def same_key(plan: Plan, open: OpenDocument, section: Section, key: str) -> list[Slot]:
    """List the entries labelled `key` in the section; failing that, wherever a person may have moved them."""
    config = plan.view.config
    labelled = open.draft.labelled(key)
    here = [slot for slot in labelled if same_section(slot, section)]
    kind = config.kind(section.headings)
    alike = [slot for slot in labelled if config.kind(slot.section.headings) == kind]
    return here or [slot for slot in alike if not _are_apart(slot.section, section)]


def same_lock(open: OpenDocument, section: Section, text: str) -> dict[Slot, bool]:
    """Find the entries that give a secret for the same lock as the text, and whether each says all that it does."""
    names = (open.draft.document.name, *open.draft.document.aliases)
    new = stated_secret(text, names)
    if new is None:
        return {}
    secrets: dict[Slot, StatedSecret] = {}
    for slot in open.draft.find(Keys(_lock_keys, names), new.at(_place(section)).lock_keys()):
        entry = slot.after
        if entry and (old := stated_secret(entry.text, names)) and not _are_apart(slot.section, section):
            old = old.at(_place(slot.section))
            if old.is_same_lock(new.at(_place(section))) and (
                entry.sensitivity == "sensitive" or looks_secret(entry.text)
            ):
                secrets[slot] = old
    found = {slot: old for slot, old in secrets.items() if same_section(slot, section)} or secrets
    # "Gate code" fits both "Gate code 1234 (Elm)" and "Gate code 5678 (Oak)", and so means neither.
    if len({old.remark for old in found.values()} - {()}) > 1:
        return {}
    return {
        slot: old.value == new.value and set(new.remark) <= {*old.remark, *old.label} for slot, old in found.items()
    }


def _lock_keys(placed: Placed, names: tuple[str, ...]) -> set[Hashable]:
    secret = stated_secret(placed.entry.text, names)
    return secret.at(_place(placed.section)).lock_keys() if secret else set()


def _are_apart(one: Section, other: Section) -> bool:
    """Tell whether each has values of its own, as `### Office` and `### Home` do, or `## Unit 1` and `## Unit 2`."""
    if min(one.level, other.level) > 2 and one.headings != other.headings:
        return True
    return bool(_place(one) and _place(other)) and _place(one) != _place(other)


def _place(section: Section) -> tuple[str, ...]:
    # The title names the whole document.
    return place_in(" ".join((section.title, *sorted(value_tags(section.tags))))) if section.level > 1 else ()
