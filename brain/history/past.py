"""Open the memory as it was: a commit's files, laid out in a scratch folder with an index of their own."""

import shutil
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path

from brain import config
from brain.editing.handle import Handle
from brain.history.log import Time
from brain.history.revisions import History
from brain.index.index import Index
from brain.index.view import View
from brain.markdown.ids import is_document
from brain.progress import batches
from brain.store import files
from brain.store.git import Git
from brain.store.journal import is_segment, observation_in
from brain.store.objects import file_blobs
from brain.store.proposals import is_proposal


def open_past(view: View, when: Time) -> Handle:
    history, index = History(view), view.index
    commit, time = history.moment(when)
    contents = dict(_committed(index.git, commit.id, with_journal=time is None))
    contents.setdefault(config.FILE, (index.root / config.FILE).read_bytes())
    return _lay_out(
        history, commit.id, time or commit.at, (*contents.items(), *(_received_by(index, time) if time else ()))
    )


def narrow_past(view: View, past: Handle) -> Handle:
    """Open the same moment for a reader of the present, from whom all that has been closed since is hidden."""
    root = past.index.root
    paths = (file.relative_to(root).as_posix() for file in root.rglob("*") if file.is_file())
    contents = ((path, (root / path).read_bytes()) for path in paths if not path.startswith(files.LOCAL + "/"))
    return _lay_out(History(view), past.index.pinned or "", past.now(), contents)


def _lay_out(history: History, commit: str, now: datetime, contents: Iterable[tuple[str, bytes]]) -> Handle:
    index = history.view.index
    # Inside the cache, so that an erasure reaches it.
    scratch = files.local_folder(index.git.root) / "cache" / "as-of"
    scratch.mkdir(parents=True, exist_ok=True)
    root = Path(tempfile.mkdtemp(dir=scratch))
    past = Index(root, index.git, pinned=commit)
    weakref.finalize(past, shutil.rmtree, root, ignore_errors=True)
    for path, data in contents:
        if (shown := history.past.marked(path, data) if is_document(path) else data) is not None:
            file = files.inside(root, path)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(shown)
    if not history.view.is_owner:
        past.take_closures_of(index)
    return Handle(past, lambda: now, lambda write, merge: None)


def _committed(git: Git, commit: str, with_journal: bool) -> Iterator[tuple[str, bytes]]:
    kinds = (is_document, is_proposal, is_segment) if with_journal else (is_document, is_proposal)
    wanted = [
        (path, blob)
        for path, blob in file_blobs(git, commit).items()
        if path.isprintable()
        if path == config.FILE or path.startswith("_jobs/") or any(is_kind(path) for is_kind in kinds)
    ]
    for batch in batches(wanted, 2000, "reading the files of that commit"):
        for (path, _), data in zip(batch, git.blobs([blob for _, blob in batch]), strict=True):
            yield path, data or b""


def _received_by(index: Index, time: datetime) -> Iterator[tuple[str, bytes]]:
    """The journal as it stood, whether or not its lines had been committed by then."""
    for path in index.journal.segments():
        lines = (files.read(index.root / path) or b"").splitlines(keepends=True)
        yield path, b"".join(line for line in lines if (found := observation_in(line)) and found.received <= time)
