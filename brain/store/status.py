"""List what a writer finds uncommitted, without running `git status` while file events show that nothing is."""

import os
from collections.abc import Callable
from contextlib import suppress

from brain.store import files
from brain.store.git import Git
from brain.store.journal import is_segment
from brain.store.objects import blob_id
from brain.store.watch import Watch

_MAX_COMPARED = 200


class Status:
    """Follows the journal's segments and the files that are `wanted`. The caller holds the write lock.

    Events only ever spare the question. Whether a file that differs from HEAD counts as changed is for git to say.
    """

    def __init__(self, git: Git, wanted: Callable[[str], bool]) -> None:
        self._git = git
        self._wanted = wanted
        self._watch = Watch(git)
        self._changed: list[str] | None = None
        self._checkout: object = None

    def changed_paths(self) -> list[str]:
        hinted, earlier, checkout = self._watch.take(), self._changed, self._checkout
        self._changed = None
        self.note_own_commits()
        # A commit by somebody else may have taken in a file of a folder that is ignored, and so not watched.
        if hinted is None or (checkout != self._checkout and self._watch.skipped):
            if checkout is not None:  # One write alone would not gain from watching.
                self._watch.start(self._git.ignored)
        elif earlier is not None and checkout == self._checkout:
            self._changed = self._only_new_segments(hinted.union(earlier))
        if self._changed is None:
            self._changed = self._git.changed_paths()
        return self._changed

    def note_own_commits(self) -> None:
        """Accept HEAD and git's index as they are. If anybody else moves either, files may differ without an event."""
        self._checkout = self._git.head(), files.signature(self._git.folder / "index")

    def distrust(self) -> None:
        """Ask git the next time."""
        self._changed = None

    def close(self) -> None:
        self._watch.close()

    def _only_new_segments(self, paths: set[str]) -> list[str] | None:
        """List the segments among the paths that HEAD lacks; `None` if any other file may differ from HEAD."""
        from brain.store import loose

        segments = {path for path in paths if is_segment(path) and "/." not in path}
        others = set(filter(self._wanted, paths - segments))
        if len(others) > _MAX_COMPARED or not (head := self._git.head()):
            return None
        with suppress(loose.Unsupported, OSError), loose.opened(self._git) as objects:
            tree, new = objects.root(head), []
            for path in sorted(segments | others):
                file, committed = f"{self._git.root}/{path}", objects.blob_at(tree, path)
                if not files.signature(file):
                    if committed or os.path.lexists(file):
                        return None
                elif path in segments and not committed:
                    new.append(path)
                elif blob_id(files.read(file), head) != committed:
                    return None
            return new
        return None
