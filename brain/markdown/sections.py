"""The kinds of section. `brain.toml` gives each heading one of them."""

from enum import StrEnum


class SectionKind(StrEnum):
    """How a section's lines are read: as free text, as habits that fade, or as rules that decide a lookup."""

    NOTES = "notes"
    HABITS = "habits"
    ROUTING = "routing"
    APPROVAL = "approval"


RULE_KINDS = (SectionKind.ROUTING, SectionKind.APPROVAL)
