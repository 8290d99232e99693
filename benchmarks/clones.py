"""Time sync and erasure between two clones of an invented workspace, beside plain git on the same clones."""

import argparse
import random
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from speed import Row, timed
from speed_data import Shape, build, document_id, git, sentence

from brain import Add, Workspace

_ROUNDS = 7


def rows(first: Workspace, second: Workspace) -> Iterator[Row]:
    chance = random.Random(3)

    def write(workspace: Workspace) -> None:
        number = chance.randrange(100) + (100 if workspace is first else 200)
        workspace.edit([Add(document_id(number), "Notes", sentence(chance))])

    def by_git(workspace: Workspace) -> None:
        git(workspace.path, "pull", "--quiet", "--no-rebase", "--no-edit")
        git(workspace.path, "push", "--quiet")

    push, merge = Row("sync: one commit to push"), Row("sync: both sides have written")
    for _ in range(_ROUNDS):
        for sync, pushes, merges in ((Workspace.sync, push.ours, merge.ours), (by_git, push.bare, merge.bare)):
            write(first)
            write(second)
            pushes.append(timed(sync, first))
            merges.append(timed(sync, second))
            second.sync()
            first.sync()
    yield from (push, merge)

    write(second)
    oldest = first.read(document_id(0)).entries[0].text
    yield Row("erase a line of the first commit", [timed(partial(first.erase, text=oldest))])
    yield Row("the sync that replaces the remote's history", [timed(first.sync)])
    yield Row("the sync of a clone that follows it", [timed(second.sync)])
    if oldest in second.read(document_id(0)).text:
        raise SystemExit("the erasure did not reach the other clone")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commits", type=int, default=2000)
    shape = Shape(1000, commits=parser.parse_args().commits)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        git(folder, "clone", "--quiet", "--bare", str(build(folder, shape)), "remote.git")
        for name in ("first", "second"):
            git(folder, "clone", "--quiet", "--no-local", "remote.git", name)
        print(f"### {shape}\n\n| | calls | median ms | p95 | bare median | bare p95 | ratio | |\n{'|---' * 8}|")
        with Workspace.open(folder / "first") as first, Workspace.open(folder / "second") as second:
            for row in rows(first, second):
                print(row, flush=True)


if __name__ == "__main__":
    main()
