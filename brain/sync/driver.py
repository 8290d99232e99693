"""The merge driver that plain git runs: `python -m brain.sync.driver BASE OURS THEIRS PATH`."""

import os
import sys
from pathlib import Path

from brain.errors import BrainError
from brain.store.git import Git
from brain.sync.merge.files import merge_file
from brain.sync.merge.sides import Side


def _sides() -> tuple[Side, Side]:
    """Read both sides of a merge. Git names none in a rebase, where nothing is judged and no line may lose."""
    others = [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
    if len(others) != 1:
        return Side(), Side()
    git = Git(Path.cwd())
    return Side.of(git, "HEAD", others[0]), Side.of(git, others[0], "HEAD")


def main(base: str, ours: str, theirs: str, path: str) -> int:
    try:
        merged = merge_file(path, [Path(file).read_bytes() for file in (base, ours, theirs)], _sides())
    except (BrainError, OSError) as error:
        print(f"brain: {path}: {error}", file=sys.stderr)
        return 1
    if merged is None:
        print(f"brain: {path}: the two versions do not merge; this clone's is in the file", file=sys.stderr)
        return 1
    Path(ours).write_bytes(merged)
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
