"""Tell what a person did in a commit from what a machine did.

An amend, a rebase or a cherry-pick keeps a commit's trailers and may alter its change. So the trailers of such a commit
are held against its diff, and whatever they do not describe is a person's.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import permutations

from brain.markdown.diff import Difference, compare
from brain.markdown.ids import has_id, id_of
from brain.markdown.model import Entry, statements
from brain.markdown.parse import parse
from brain.store.commits import Claim, Commit, FileChange, Message, removal_mark
from brain.store.git import Git
from brain.text.normalize import OWN_TAGS, tags, text_print, with_tag, without_own_tags, without_tag


@dataclass(frozen=True)
class Authorship:
    """A commit's message with the trailers that hold, and the part of its change that a person made."""

    message: Message
    by_person: Difference

    @property
    def typed(self) -> set[str]:
        """The ids of the lines that the person wrote, or took from a machine."""
        moved = {old.id: new.id for old, new in self.by_person.moved}
        taken = (moved.get(id, id) for id in self.message.dropped if self.message.source == "human")
        return {*taken, *(entry.id for entry in self.by_person.added)}


def rehomed(commit: Commit, difference: Difference) -> list[tuple[Entry, Entry]]:
    """List the entries that moved out of a file that the commit deletes, as in a rename or a merge."""
    deleted = {id_of(change.path) for change in commit.files if change.after is None}
    return [(old, new) for old, new in difference.moved if old.doc in deleted]


def documents_to_read(commit: Commit) -> list[FileChange]:
    """List the documents in which a person may have done something. Adding files removes and moves nothing."""
    changes = [change for change in commit.files if has_id(change.path)]
    is_edit = commit.message.source == "human" and any(change.before for change in changes)
    return changes if is_edit or commit.is_rewritten else []


def authorship(
    commit: Commit,
    difference: Difference,
    standing: Collection[str] = (),
    is_claimed: Callable[[str], bool] = lambda _: True,
) -> Authorship:
    """Split a commit's change. `standing` has the ids of the entries after it; `is_claimed` tells a machine's."""
    message = commit.message
    if not commit.is_rewritten:
        return Authorship(message, difference)
    # A claim to a line that was there already gives it more evidence. It does not take it from a person.
    arrived = [*difference.added, *(new for old, new in difference.moved if is_claimed(old.id))]
    wrote, missing = _placed(message.wrote, arrived, standing)
    wrote += [claim for claim in missing if claim.id in standing and is_claimed(claim.id)]
    marks = (removal_mark(claim.doc, claim.print) for claim in missing if claim.id not in standing)
    deleted = {id_of(change.path) for change in commit.files if change.after is None}
    moved = tuple(pair for pair in message.moved if pair[0] in deleted)
    message = replace(message, wrote=tuple(wrote), moved=moved, consumed=(*message.consumed, *marks))
    dropped = set() if message.source == "human" else set(message.dropped)
    claimed = set() if message.is_persons_word else {claim.id for claim in wrote}
    by_person = Difference(
        [entry for entry in difference.removed if entry.id not in dropped],
        [entry for entry in difference.added if entry.id not in claimed],
        [(old, new) for old, new in difference.moved if old.id not in dropped],
    )
    return Authorship(message, by_person)


def _placed(
    claims: Sequence[Claim], arrived: Sequence[Entry], standing: Collection[str]
) -> tuple[list[Claim], list[Claim]]:
    """Give each claim its new entry, which may have landed in another section or file. Also return those with none."""
    ids, named = {entry.id for entry in arrived}, {claim.id for claim in claims}
    unnamed = {text_print(entry.text): entry for entry in arrived if entry.id not in named}
    placed, missing = [], []
    for claim in claims:
        if claim.id in ids:
            placed.append(claim)
        elif claim.id not in standing and (entry := unnamed.pop(claim.print, None)):
            placed.append(replace(claim, id=entry.id, doc=entry.doc))
        else:
            missing.append(claim)
    return placed, missing


def before_tagging(claims: Iterable[Claim], doc: str, text: str) -> tuple[Claim, str] | None:
    """Find the claim to a line whose tags a person changed in an amend, and the text that the machine wrote."""
    by_print = {claim.print: claim for claim in claims if claim.doc == doc}
    fewer = (without_tag(text, tag) for tag in sorted(tags(text) & OWN_TAGS))
    choices = (choice for size in range(3) for choice in permutations(sorted(OWN_TAGS), size))
    others = (reduce(with_tag, choice, without_own_tags(text)) for choice in choices)
    return next(((by_print[text_print(t)], t) for t in (*fewer, *others) if text_print(t) in by_print), None)


def entry_differences(git: Git, changes: Sequence[Sequence[FileChange]]) -> Iterator[Difference]:
    """Compare each group of documents before and after. One that cannot be read afterwards changes nothing."""
    ids = list({blob for group in changes for c in group for blob in (c.before, c.after) if blob})
    blobs = dict(zip(ids, git.blobs(ids), strict=True))
    for group in changes:
        versions = [[parse(id_of(c.path), blobs.get(blob or "") or b"") for blob in (c.before, c.after)] for c in group]
        yield compare(*([e for both in versions if both[1]._whole for e in statements(both[n])] for n in (0, 1)))


def authorships(git: Git, commits: Sequence[Commit]) -> Iterable[Authorship]:
    """Split these commits' changes without the index. Of a rewritten one, only the claims to new lines hold."""
    return map(authorship, commits, entry_differences(git, [documents_to_read(commit) for commit in commits]))
