"""Take the erased text and names out of commit messages and tags."""

import re
from collections.abc import Iterator
from dataclasses import replace

from brain.erase.documents import redacted
from brain.erase.lineage import Lineage
from brain.erase.phrase import MARK, MIN_LETTERS
from brain.erase.scrubber import Scrubber
from brain.erase.survey import Survey
from brain.index.observations import READ
from brain.markdown.ids import id_of, path_of
from brain.markdown.model import Entry
from brain.store.commits import CLOSED, Claim, Commit
from brain.text.normalize import text_print

_PERSON = re.compile(rb"^(author|committer|tagger) (.*?) ?<(.*?)>", re.MULTILINE)
_PATH = re.compile(r"[^\s;,()]+")


class Messages:
    def __init__(self, survey: Survey, lineage: Lineage, scrubber: Scrubber, gone: set[str]) -> None:
        """Set up for one erasure. `gone` has the ids of the documents of which no version is left."""
        self._survey = survey
        self._lineage = lineage
        self._scrubber = scrubber
        self._targets = scrubber.targets
        self._gone = gone
        self._phrases = [*scrubber.phrases, *(q for q in self._targets.quotes if q.letters >= MIN_LETTERS)]

    def people(self, header: bytes) -> Iterator[tuple[str, bytes, bytes]]:
        """The role, name and address of each person in an object's header who has to change."""
        return ((role, MARK.encode(), f"{MARK}@brain.invalid".encode()) for role, _ in self.erased_people(header))

    def erased_people(self, header: bytes) -> Iterator[tuple[str, str]]:
        """The role of each of those people, and their name and address as they stand."""
        for role, name, email in _PERSON.findall(header):
            if self._scrubber.holds(name + b" " + email) or self._targets.is_person(name.decode(errors="replace")):
                yield role.decode(), (b"%b <%b>" % (name, email)).decode(errors="replace")

    def of_object(self, data: bytes) -> bytes:
        """Scrub a tag, or a line of a reflog."""
        for role, name, email in self.people(data.partition(b"\n\n")[0]):
            data = re.sub(rb"(?m)^%b .*?>" % role.encode(), b"%b %b <%b>" % (role.encode(), name, email), data, count=1)
        return self._prose(data)

    def of_commit(self, commit: Commit, text: bytes) -> bytes:
        message = commit.message
        # Words about an erased entry may give it away without quoting it. An erased text is known, and is struck out.
        is_about = self._targets.phrase is None and self._is_about(commit)
        if not message.action:
            return f"{MARK}\n".encode() if is_about else self._prose(text)
        consumed = tuple(id for id in message.consumed if self._keeps(id))
        moved = (tuple(map(self._doc, pair)) for pair in message.moved if not self._gone.intersection(pair))
        names_one = is_about and any(doc in message.subject for doc in self._gone if " " in doc)
        # Without the document that a line left, its move reads as a person's addition, unless the commit claims it.
        carried = (
            claim for claim in self._lineage.moved_claims.get(commit.id, ()) if claim.id in self._targets.entries
        )
        wrote = (*message.wrote, *(carried if message.action == "hand" else ()))
        new = replace(
            message,
            subject=MARK if names_one else self._line(message.subject),
            reason=MARK if is_about and message.reason else self._line(message.reason),
            target=self._line(message.target),
            wrote=tuple(filter(None, (self._claim(claim, consumed != message.consumed) for claim in wrote))),
            dropped=tuple(filter(None, map(self._id, message.dropped))),
            moved=tuple((old, new) for old, new in moved),
            consumed=consumed,
        )
        return text if new == message else new.render().encode(errors="replace")

    def _is_about(self, commit: Commit) -> bool:
        for change in commit.files:
            said = self._survey.said
            before, after = (set(said.get((change.path, blob or ""), ())) for blob in (change.before, change.after))
            is_erased = change.path in self._scrubber.proposals or (change.path, change.after) in self._targets.versions
            if is_erased or (before ^ after) & self._targets.entries:
                return True
        return False

    def _prose(self, text: bytes) -> bytes:
        text = self._scrubber.without_traces(redacted(text, self._phrases) or b"")
        named = _PATH.sub(self._unnamed, text.decode(errors="surrogateescape")) if self._gone else None
        return text if named is None else named.encode(errors="surrogateescape")

    def _unnamed(self, found: re.Match[str]) -> str:
        return MARK if found[0].rstrip(".:").removesuffix(".md") in self._gone else found[0]

    def _line(self, text: str) -> str:
        return self._prose(text.encode(errors="replace")).decode(errors="replace")

    def _keeps(self, observation: str) -> bool:
        is_erased = any(observation.removeprefix(mark) in self._targets.observations for mark in ("", READ, CLOSED))
        return not is_erased and not self._scrubber.holds(observation)

    def _doc(self, doc: str) -> str:
        return id_of(self._scrubber.renamed.get(path_of(doc), path_of(doc)))

    def _heir(self, id: str) -> Entry | None:
        """The entry that carries on `id`. One that was moved out of an erased document lives on where it went."""
        if id in self._targets.entries:
            kept = (new for new in self._lineage.moved_to.get(id, ()) if new not in self._targets.entries)
            id = next(kept, "")
        return self._scrubber.successors.get(id) or self._survey.entries.get(id)

    def _id(self, id: str | None) -> str | None:
        if id is None or id in self._targets.entries:
            return None
        successor = self._scrubber.successors.get(id)
        return successor.id if successor else id

    def _claim(self, claim: Claim, lost_observations: bool) -> Claim | None:
        if claim.id in self._targets.entries or claim.id in self._scrubber.successors:
            heir = self._heir(claim.id)
            if heir is None:
                return None
            claim = replace(claim, id=heir.id, doc=heir.doc, print=text_print(heir.text))
        # A value that one consolidation both wrote and replaced was in no file, so its id cannot be told innocent.
        is_doubtful = lost_observations and claim.replaces not in self._survey.entries
        return replace(
            claim,
            key=None if claim.key and self._scrubber.holds(claim.key) else claim.key,
            evidence=tuple(filter(self._keeps, claim.evidence)),
            replaces=None if is_doubtful else self._id(claim.replaces),
        )
