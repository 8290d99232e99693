"""A program that runs git-filter-repo on instructions read from standard input.

It has a process to itself, since the library keeps global state, prints and exits. All text is Latin-1, for bytes.
"""

import json
import re
import sys
from typing import Any

_COMMIT_ID = re.compile(rb"\b[0-9a-f]{7,40}\b")
# A commit that becomes empty stays: its trailers still say what was consumed, and an undo may point at it.
_OPTIONS = "--force --quiet --partial --preserve-commit-encoding --prune-empty never --prune-degenerate never"


def _bytes(text: str) -> bytes:
    return text.encode("latin-1")


def main() -> None:
    import git_filter_repo

    orders = json.load(sys.stdin)
    paths = {_bytes(old): _bytes(new) for old, new in orders["paths"]}
    blobs = {(_bytes(path), _bytes(old)): new and _bytes(new) for path, old, new in orders["blobs"]}
    mentioned: list[bytes] = []

    def note_ids(message: bytes) -> bytes:
        mentioned[:] = _COMMIT_ID.findall(message)
        return message

    def change(commit: Any, _: object) -> None:
        for file in commit.file_changes:
            if file.type == b"M":
                file.blob_id = blobs.get((file.filename, file.blob_id), file.blob_id)
                file.type = b"M" if file.blob_id else b"D"
            file.filename = paths.get(file.filename, file.filename)
        message, people = orders["commits"][commit.original_id.decode()]
        if message is not None:
            # By now the library has brought the commit ids in the old message up to date.
            ids = dict(zip(mentioned, _COMMIT_ID.findall(commit.message), strict=True))
            commit.message = _COMMIT_ID.sub(lambda found: ids.get(found[0], found[0]), _bytes(message))
        for role, name, email in people:
            setattr(commit, f"{role}_name", _bytes(name))
            setattr(commit, f"{role}_email", _bytes(email))

    options = git_filter_repo.FilteringOptions.parse_args([*_OPTIONS.split(), "--refs", *orders["refs"]])
    git_filter_repo.RepoFilter(options, message_callback=note_ids, commit_callback=change).run()


if __name__ == "__main__":
    main()
