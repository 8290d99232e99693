"""Read where this clone's branch has been, which tells the commits that were made here from those that were pulled."""

import os
from itertools import pairwise
from typing import NamedTuple

from brain.store import files
from brain.store.git import Git

SYNC = "brain sync"
_PULLS = (SYNC, "pull", "merge", "rebase")
_PICKS = ("cherry-pick:", "commit (cherry-pick):")
_MAX_MOVES = 500


class Move(NamedTuple):
    old: str
    new: str
    is_pull: bool


def ask_git(git: Git, ref: str) -> list[bytes]:
    """List a ref's recent moves, oldest first, as the lines that git writes where it keeps the reflog in a file."""
    options = ("--walk-reflogs", f"--max-count={_MAX_MOVES + 1}", "--no-show-signature", "--date=unix")
    listed = git.run("log", *options, "--format=%H %gd%x09%gs", ref, "--") if git.head() else b""
    # Git prints only where each move ended, which is where the next began.
    return [b"%b %b\n" % (old.split()[0], new) for old, new in pairwise(reversed(listed.split(b"\n")[:-1]))]


def drop_from_reftable(git: Git) -> None:
    """Delete every reflog but the stash's, and merge the tables, which keep a deleted entry until then."""
    refs = os.fsdecode(git.run("reflog", "list")).split()
    if refs := [ref for ref in refs if ref != "refs/stash"]:
        git.run("reflog", "expire", "--expire=all", *refs)
    git.run("pack-refs", "--all")


def _recent(git: Git) -> list[tuple[str, str, str]]:
    """List the branch's recent moves, newest first: from where, to where, and why."""
    branch = git.branch() or "HEAD"
    log = b"".join(ask_git(git, branch)) if git.has_reftable else files.read(f"{git.common}/logs/{branch}") or b""
    lines = (os.fsdecode(line).partition("\t") for line in reversed(log.rsplit(b"\n", _MAX_MOVES)[-_MAX_MOVES:]))
    parsed = ((about.split(" "), reason) for about, _, reason in lines)
    return [(ids[0], ids[1], reason) for ids, reason in parsed if len(ids) > 2]


def picks(git: Git) -> list[str]:
    """List the commits that `git cherry-pick` has recently made here, if they still exist."""
    return [new for _, new, reason in _recent(git) if reason.startswith(_PICKS) and git.resolve(new)]


def moves_changing(git: Git, path: str) -> list[tuple[Move, list[str]]]:
    """List the recent moves that changed a file, newest first, each with its two blobs. Empty if none was a pull."""
    moves = [Move(old, new, reason.startswith(_PULLS)) for old, new, reason in _recent(git)]
    if not any(move.is_pull for move in moves):
        return []
    commits = list({commit for move in moves for commit in (move.old, move.new)})
    stdin = b"".join(os.fsencode(f"{commit}:{path}\n") for commit in commits)
    answers = os.fsdecode(git.run("cat-file", "--batch-check=%(objectname)", stdin=stdin)).split("\n")
    blobs = {commit: "none:" if " " in answer else answer for commit, answer in zip(commits, answers, strict=False)}
    return [(move, [blobs[move.old], blobs[move.new]]) for move in moves if blobs[move.old] != blobs[move.new]]
