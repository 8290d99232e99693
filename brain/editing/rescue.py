"""Put back the observations that a reset, a clean, a stash or a switch of branch took out of the journal.

They are appended anew, because git refuses to check out a file over an untracked one of the same name. An observation
that is then in two segments counts once.
"""

import logging
import os
from contextlib import suppress

from brain.index import queries
from brain.index.index import Index
from brain.store import files, git_locks
from brain.store.journal import observations_in
from brain.store.log import has_action
from brain.store.observation import Observation
from brain.store.spares import Spare, Spares
from brain.text.normalize import count
from brain.times import Clock

NOT_RESTORED = "could not be put back, since history was erased or rewritten meanwhile"
_log = logging.getLogger("brain")


class Rescue:
    def __init__(self, index: Index, clock: Clock) -> None:
        self._index, self._git, self._clock = index, index.git, clock
        self._spares = Spares(index.git)
        # On disk, since it is often a read that finds the loss, and a read has no warnings.
        self._notes = index.root / files.LOCAL / "rescued"
        self._whole_at: object = None

    def is_due(self) -> bool:
        """Tell whether a segment may be lost. Every read asks, so the folders are listed only after a sign of it."""
        path, signature = self._index.journal.end()
        state = self._index.head(), path, signature and signature.rpartition(":")[2]
        if state == self._whole_at or not self._spares.are_kept:
            return False
        with suppress(OSError):
            if self._spares.compare()[0]:
                return True
        self._whole_at = state
        return False

    def run(self) -> None:
        """Put back what is lost, and give each segment a spare. The caller holds the write lock."""
        if not self._spares.are_kept or not (head := self._git.head()):
            return
        parted, unkept = self._spares.compare()
        if parted:
            if git_locks.obstacle(self._git):
                return  # Git is at work, and the files may be about to come back.
            self._index.use(lambda: self._restore(parted))
        for spare in parted:
            with suppress(FileNotFoundError):
                os.unlink(spare.file)
        for segment in unkept:
            self._spares.keep(segment, head)

    def renew_spares(self) -> None:
        """Make the spares again if an erasure has deleted them."""
        if not self._spares.folder.exists() and self._spares.are_kept:
            with suppress(OSError):
                head = self._git.head()
                for segment in self._spares.compare()[1]:
                    self._spares.keep(segment, head)

    def take_notes(self) -> list[str]:
        """Return what has been put back or lost since the last call. The caller holds the write lock."""
        if notes := (files.read(self._notes) or b"").decode(errors="replace").splitlines():
            self._notes.unlink()
        return notes

    def _restore(self, parted: list[Spare]) -> None:
        index, git = self._index, self._git
        index.distrust()
        index.refresh()
        committed, has_pruned = self._spares.ever_committed(), has_action(git, "prune", "HEAD")
        wanted: dict[str, Observation] = {}
        barred: set[str] = set()
        is_safe: dict[str, bool] = {}
        for spare in sorted(parted, key=lambda spare: spare.segment):
            for found in observations_in(spare.segment, self._dropped(spare, committed)):
                # Pruning takes only what is consumed, and may have taken it from another segment.
                if queries.has_observation(index, found.id) or (has_pruned and queries.was_consumed(index, found.id)):
                    continue
                if spare.commit not in is_safe:
                    is_safe[spare.commit] = not self._may_be_erased(spare)
                if is_safe[spare.commit]:
                    wanted[found.id] = found
                else:
                    barred.add(found.id)
        if lost := barred - wanted.keys():
            note = f"{count(len(lost), 'observation')} that left the journal {NOT_RESTORED}"
            _log.warning("%s", note)
            self._note(note)
        if restored := index.append_unknown(wanted.values(), self._clock()):
            self._note(f"put back {count(len(restored), 'observation')} that left the journal without a commit")

    def _dropped(self, spare: Spare, committed: set[str]) -> bytes:
        """Return the lines that went by accident. What a commit or a person's editor took out was meant to go."""
        kept, current = files.read(spare.file) or b"", files.read(self._index.root / spare.segment)
        if current is None:
            return b"" if spare.segment in committed else kept
        # The segment grew after a `git add`, and git has gone back to what was added.
        is_cut = len(current) < len(kept) and kept.startswith(current)
        return kept[len(current) :] if is_cut and self._git.blobs([f":{spare.segment}"]) == [current] else b""

    def _may_be_erased(self, spare: Spare) -> bool:
        """An erasure that came by plain git has not been through the spares, and its record does not say what went."""
        return not self._git.resolve(spare.commit) or has_action(self._git, "erase", "HEAD", f"^{spare.commit}")

    def _note(self, note: str) -> None:
        files.write_synced(self._notes, (files.read(self._notes) or b"") + f"{note}\n".encode())
