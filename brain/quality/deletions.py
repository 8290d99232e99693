"""Tell the deletions that may be a sign of harm from housekeeping."""

import re
from collections import Counter
from datetime import datetime

from brain.index import queries
from brain.index.deletions import RemovedLine, removed_lines, said_between
from brain.index.view import View
from brain.markdown.ids import WORKSPACE
from brain.store.observation import Observation
from brain.text.dates import date_span
from brain.text.normalize import without_tags, words
from brain.text.similarity import contradict
from brain.text.terms import terms
from brain.text.wordlists import NEGATIONS

_CANDIDATES = 20
_CHANGE = re.compile(
    r"\b(?:now|new|anymore|instead|again|gone|left|quit|done|finished|ended|over with|from today|starting|used to"
    r"|(?:mov|chang|replac|remov|retir|clos|cancel|cancell|switch|swapp|stopp|fix|repair|resolv|reopen|clear|fir)ed"
    r"|sold|died|took (?:over|out|down)|taken (?:over|out|down)|got rid)\b"
)
_COMPLAINT = re.compile(
    r"\b(?:wrong|mistake|incorrect|untrue|false|nonsense|not true|made (?:it |that )?up|never (?:was|had|said|been))\b"
)


def unexplained_deletions(view: View, since: datetime) -> list[datetime]:
    """List when people deleted a machine's line that had not expired, and that no newer message had outdated."""
    deleted = Counter(at for at in queries.deletion_times(view.index) if since <= at <= view.now)
    removed, stale = Counter[datetime](), Counter[datetime]()
    for line in removed_lines(view, since):
        removed[line.at] += 1
        stale[line.at] += _had_expired(view, line) or _was_outdated(view, line)
    # A commit's reworded lines are among the removed and not among the deleted, so they excuse no deletion.
    return [at for at, count in deleted.items() for _ in range(min(count, max(count, removed[at]) - stale[at]))]


def _had_expired(view: View, line: RemovedLine) -> bool:
    try:
        _, until = date_span(line.text)
    except ValueError:
        return False
    written, removed = (at.astimezone(view.config.zone).date() for at in (line.written, line.at))
    return until is not None and written <= until <= removed


def _was_outdated(view: View, line: RemovedLine) -> bool:
    listing = view.names.get(line.doc)
    # A number or the document's own name is shared by too many lines to tell which is meant.
    own = {term for term in terms(without_tags(line.text)) if not term.isdigit()}
    own -= set(terms(listing.name if listing else ""))
    newer = said_between(view, sorted(own), line.written, line.at, _CANDIDATES)
    return any(message.id not in line.evidence and _outdates(view, message, line, own) for message in newer)


def _outdates(view: View, message: Observation, line: RemovedLine, own: set[str]) -> bool:
    """Tell whether a message says that the line's matter has changed. One that calls the line wrong is a complaint."""
    text = message.text
    shared = own.intersection(terms(text))
    said = " ".join(words(text))
    if not shared or text.rstrip().endswith("?") or _COMPLAINT.search(said):
        return False
    if not (_CHANGE.search(said) or NEGATIONS.intersection(said.split()) or contradict(text, line.text)):
        return False
    named = _documents_in(view, f"{message.about or ''}\n{text}") - _documents_in(view, line.text)
    listing = view.names.get(line.doc)
    chain = {above.id for above in view.names.chain(listing)[0]} if listing else set()
    if named & (chain - {WORKSPACE}):
        return True
    if named and line.doc != WORKSPACE:
        return False
    has_name = any(word[0].isupper() and shared.intersection(terms(word)) for word in line.text.split()[1:])
    return has_name or len(shared) >= min(2, len(own) / 3)


def _documents_in(view: View, text: str) -> set[str]:
    return {doc for mention in view.names.mentions(text) for doc in mention.candidates}
