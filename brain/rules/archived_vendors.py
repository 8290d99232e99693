"""Tells whether a vendor that a rule names is archived."""

from datetime import date

from brain.rules.rulebook import Rulebook


def archived_vendor(book: Rulebook, name: str, day: date) -> str | None:
    """Return the id of the archived document that the name means. As with a ban, it is enough that it may mean one."""
    docs = sorted(book.vendors.keys(name))
    book.view.index.check(docs)
    return next((doc for doc in docs if book.view.archived(doc, day)), None)
