"""Keep the lines of archived documents, and what was said about them, out of a digest."""

from brain.index.archived import any_archived
from brain.index.view import View
from brain.recall.items import Candidate

REASON = "it is of an archived document"


def split_off_archived(view: View, ranked: list[Candidate]) -> tuple[list[Candidate], list[Candidate]]:
    """Return the lines that may stay, and those that are in an archived document or filed as about one."""
    if not any_archived(view.index):
        return ranked, []

    def is_archived(line: Candidate) -> bool:
        docs = [line.doc] if line.doc else [d.id for d in view.names.matching(line.about)] if line.about else []
        return bool(docs) and all(map(view.archived, docs))

    out = dict.fromkeys(filter(is_archived, ranked))
    return [line for line in ranked if line not in out], list(out)


def speaks_only_of_archived(view: View, said: Candidate) -> bool:
    """Whether all the documents that a message names or gave a line to are archived. It is slow: ask it of few."""
    if said.doc or said.about or not any_archived(view.index):
        return False
    docs = [claim.doc for claim in map(view.last_claim, view.entries_from(said.id)) if claim]
    docs += [mention.doc for mention in view.names.mentions(said.text[:1000]) if mention.doc]
    return bool(docs) and all(map(view.archived, docs))
