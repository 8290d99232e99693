"""Fetch the mend for a clone whose `brain.toml` cannot be read. Such a clone cannot be opened, and so cannot sync."""

from contextlib import closing
from pathlib import Path

from brain import config
from brain.editing.handle import plain_errors
from brain.editing.writer import Writer
from brain.errors import BrainError
from brain.store import erasure, files, transaction
from brain.store.git import Git
from brain.store.remote import Remote, addresses, sync_lock
from brain.times import system_clock


def catch_up(root: Path, name: str, may_replace: bool = False) -> None:
    """Move such a clone to what the remote has, unless it has unsent work. Any other clone is left alone.

    With `may_replace` it also follows a remote whose history was rewritten, and drops the old history.
    """
    with plain_errors():
        git = Git(root)
        if not _has_bad_settings(root) or not git.exists or not addresses(git):
            return
        with sync_lock(git), closing(Writer(git, system_clock, lambda *_: None)) as writer:
            remote = Remote(git, name)
            with writer.lock():
                writer.recover()
            if not (head := git.head()) or git.changed_paths() or git.unfinished() or not remote.has_held(head):
                return
            if not (tip := remote.fetch()) or tip == head:
                return
            is_replaced = git.merge_base(head, tip) != head
            if may_replace or not is_replaced:
                with writer.lock():
                    transaction.advance(git, head, tip)
                    if is_replaced:  # Perhaps by an erasure.
                        erasure.drop_copies(git)


def _has_bad_settings(root: Path) -> bool:
    try:
        config.load_config(files.read(root / config.FILE) or b"")
    except BrainError:
        return True
    return False
