"""A worker's folder of clones, each under its workspace's name."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from brain import config
from brain.editing.handle import plain_errors
from brain.errors import BrainError, Busy, NotFound
from brain.fleet import streams
from brain.store import files
from brain.store.git import Git, GitFailed
from brain.store.locks import locked
from brain.store.remote import Refused, Unreachable, clone, without_credentials
from brain.sync.catch_up import catch_up
from brain.times import Clock
from brain.workspace import Workspace

_NAME = "{name}"
# No workspace's name begins with a dot.
_OWN = ".worker"


class Clones:
    def __init__(self, folder: Path, pattern: str | None = None, clock: Clock | None = None) -> None:
        if pattern is not None and (_NAME not in pattern or pattern.startswith("-")):
            raise BrainError(f"the URL to clone from needs {_NAME} in it", f"write it like git@host:memory/{_NAME}.git")
        if (folder / config.FILE).exists():
            raise BrainError(f"{folder} is a workspace", "name the folder that holds the workspaces")
        if pattern is None and not folder.is_dir():
            raise NotFound(f"there is no folder {folder}", "name one that holds clones, or add --clone URL")
        self._folder = folder.absolute()
        self._pattern = pattern and _absolute(pattern)
        self._clock = clock
        with plain_errors():
            (self._folder / _OWN).mkdir(parents=True, exist_ok=True)

    @contextmanager
    def open(self, name: str) -> Iterator[Workspace]:
        """Open the workspace, for this worker alone among those that share the folder."""
        root = files.inside(self._folder, streams.checked_name(name))
        with ExitStack() as held:
            try:
                held.enter_context(locked(self._folder / _OWN / f"{name}.lock", wait=False))
            except Busy:
                hint = "if that worker is paused, resume or kill it"
                raise Busy("another worker holds its clone, though not its lease", hint) from None
            if not root.exists():
                self._clone(name, root)
            else:
                catch_up(root, "origin", may_replace=True)
            with Workspace.open(root, self._clock) as workspace:
                files.local_folder(root)
                (root / streams.WORKED).touch()
                yield workspace

    def _clone(self, name: str, root: Path) -> None:
        """Clone a workspace, so that it appears whole or not at all."""
        if self._pattern is None:
            raise NotFound(f"there is no clone at {root}", "make one, or start the worker with --clone URL")
        scratch = self._folder / _OWN / name
        files.discard_tree(scratch)
        # A new name each time: the git of a killed worker may still be writing to the old one.
        git = Git(scratch / os.urandom(4).hex())
        git.root.mkdir(parents=True)
        try:
            clone(git, self._pattern.replace(_NAME, name))
            if not (git.root / config.FILE).is_file():
                raise BrainError(f"its remote is not a workspace: it has no {config.FILE}")
            git.root.rename(root)
        except (GitFailed, Refused, Unreachable) as error:
            cause = without_credentials(error.cause if isinstance(error, GitFailed) else error.message)
            hint = error.hint if isinstance(error, Refused) else "check that its remote exists"
            raise BrainError(f"it cannot be cloned: {cause}", hint) from None
        finally:
            files.discard_tree(scratch)


def _absolute(pattern: str) -> str:
    """Make a local path absolute, since git would read a relative one from inside the clone."""
    return pattern if ":" in pattern.partition("/")[0] else os.path.abspath(os.path.expanduser(pattern))
