"""Open the memory as it was: a commit's files, laid out in a scratch folder with an index of their own."""

import shutil
import tempfile
import weakref
from collections.abc import Iterator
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
from brain.store.journal import is_segment, observation_in
from brain.store.objects import file_blobs
from brain.store.proposals import is_proposal


def open_past(view: View, when: Time) -> Handle:
    history, index = History(view), view.index
    commit, time = history.moment(when)
    # Inside the cache, so that an erasure reaches it.
    scratch = files.local_folder(index.git.root) / "cache" / "as-of"
    scratch.mkdir(parents=True, exist_ok=True)
    root = Path(tempfile.mkdtemp(dir=scratch))
    past = Index(root, index.git, pinned=commit.id)
    weakref.finalize(past, shutil.rmtree, root, ignore_errors=True)
    contents = dict(_committed(history, commit.id, with_journal=time is None))
    contents.setdefault(config.FILE, (index.root / config.FILE).read_bytes())
    for path, data in (*contents.items(), *(_received_by(index, time) if time else ())):
        file = files.inside(root, path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)
    return Handle(past, lambda: time or commit.at, lambda write, merge: None)


def _committed(history: History, commit: str, with_journal: bool) -> Iterator[tuple[str, bytes]]:
    git = history.view.index.git
    kinds = (is_document, is_proposal, is_segment) if with_journal else (is_document, is_proposal)
    wanted = [
        (path, blob)
        for path, blob in file_blobs(git, commit).items()
        if path.isprintable()
        if path == config.FILE or path.startswith("_jobs/") or any(is_kind(path) for is_kind in kinds)
    ]
    for batch in batches(wanted, 2000, "reading the files of that commit"):
        for (path, _), data in zip(batch, git.blobs([blob for _, blob in batch]), strict=True):
            shown = history.past.marked(path, data or b"") if is_document(path) else data
            if shown is not None:
                yield path, shown


def _received_by(index: Index, time: datetime) -> Iterator[tuple[str, bytes]]:
    """The journal as it stood, whether or not its lines had been committed by then."""
    for path in index.journal.segments():
        lines = (files.read(index.root / path) or b"").splitlines(keepends=True)
        yield path, b"".join(line for line in lines if (found := observation_in(line)) and found.received <= time)
