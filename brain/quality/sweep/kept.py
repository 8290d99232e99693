"""Find the lines that a sweep must not ask about again."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

from brain.errors import BrainError
from brain.index.view import View
from brain.quality.sweep.conflicts import Contradiction, disagree
from brain.store import proposals
from brain.store.log import changes_to
from brain.text.normalize import gist


class Kept:
    """The lines that a person chose to keep. They are read from the log, so that a clone knows them too."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._rejections: defaultdict[tuple[str, str], list[tuple[datetime, tuple[str, ...]]]] = defaultdict(list)
        git = view.index.git
        log = changes_to(git, "HEAD", proposals.FOLDER, action="reject")
        closed = [(commit.at, c) for commit in log for c in commit.files if proposals.is_proposal(c.path) and c.before]
        for (at, change), data in zip(closed, git.blobs([c.before or "" for _, c in closed]), strict=True):
            with suppress(BrainError):
                proposal = proposals.read_proposal(change.path, data or b"")
                for target in (target for target in proposal.targets if target.before):
                    self._rejections[target.doc, gist(target.before or "")].append((at, proposal.evidence))

    def covers(self, conflict: Contradiction) -> bool:
        """Whether a person has settled this. Only a later record, with yet another value, reopens the question."""
        entry, newer = conflict.stale.entry, conflict.newer
        assert entry is not None
        docs = self._view.names.former_ids(entry.doc)
        for at, evidence in (found for doc in docs for found in self._rejections.get((doc, gist(entry.text)), ())):
            earlier = [replace(newer, text=o._statement()) for o in map(self._view.observations.get, evidence) if o]
            is_later = newer.origin == "record" and newer.at is not None and newer.at > at + timedelta(seconds=1)
            if not is_later or not all(disagree(newer, other) for other in earlier):
                return True
        return False
