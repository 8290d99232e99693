"""Query git's log. `after` leaves out a commit and its ancestors, unless an erasure has removed it."""

import os
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from brain.store import files
from brain.store.commits import COMMITTER_EMAIL, Commit, FileChange, Message
from brain.store.git import Git

FIELDS = ("%H", "%P", "%an", "%at", "%cn", "%ce", "%B")
_OPTIONS = ("--raw", "--root", "--no-abbrev", "--no-renames", "--no-show-signature", "--no-follow", "--encoding=UTF-8")


class Summary(NamedTuple):
    id: str
    at: datetime
    author: str
    subject: str


def read_commits(git: Git, first: str, *others: str) -> list[Commit]:
    """Read these commits and none of their ancestors, newest first."""
    return list(_read(git, "--no-walk", first, *others))


def oldest_first(git: Git, *tips: str, after: str | None = None, local_refs: bool = False) -> list[Commit]:
    """Read the history of the tips, parents first; with `local_refs`, that of every branch and tag too."""
    refs = ("--branches", "--tags") if local_refs else ()
    return list(_read(git, "--reverse", "--topo-order", *refs, *_only(after=after), *tips))


def newest_first(
    git: Git,
    *tips: str,
    paths: Iterable[str] = (),
    limit: int | None = None,
    after: str | None = None,
    whole: bool = True,
) -> list[Commit]:
    """Read the commits that change one of `paths`, or else all. If `whole`, each lists its other files too."""
    return list(
        _read(git, *(["--full-diff"] if whole else []), "--date-order", *_only(limit, after), *tips, paths=paths)
    )


def changes_to(
    git: Git, head: str, path: str, limit: int | None = None, action: str | None = None, deletions: bool = False
) -> list[Commit]:
    """Read the commits that change a file or folder, newest first, each with its changes there and no others."""
    kinds = ("--diff-filter=D",) if deletions else ()
    return list(_read(git, *kinds, *_only(limit, action=action), head, paths=[path]))


def with_merge_diffs(git: Git, tips: list[str], all_refs: bool = False) -> list[Commit]:
    """Read the history of the tips, oldest first. A merge lists what it changed from its first parent."""
    options = ("--reverse", "--date-order", "--diff-merges=first-parent", *(["--all"] if all_refs else []), "--stdin")
    return list(_read(git, *options, stdin="".join(f"{id}\n" for id in tips).encode())) if tips or all_refs else []


def merge_diffs(git: Git, merges: list[str]) -> list[Commit]:
    """Read each merge once for every parent that it differs from, with the files that differ."""
    stdin = "".join(f"{id}\n" for id in merges).encode()
    return list(_read(git, "--no-walk", "--diff-merges=separate", "--stdin", stdin=stdin)) if merges else []


def shallow_boundary(git: Git) -> str:
    """List, one a line, the commits whose parents a shallow clone may lack."""
    return (files.read(f"{git.common}/shallow") or b"").decode(errors="replace")


def lacks_parents(git: Git, commit: Commit) -> bool:
    """Tell the oldest commit of a shallow clone from a history's true first one."""
    if commit.parents or commit.id not in shallow_boundary(git):
        return False
    (found,) = git.objects([commit.id])
    return found is not None and found[1].split(b"\n", 2)[1].startswith(b"parent ")


def summaries(
    git: Git, head: str | None, limit: int | None = None, first_parents: bool = False, roots: bool = False
) -> list[Summary]:
    """List commits newest first, without the cost of their files; with `roots`, only those that have no parent."""
    options = (*(["--first-parent"] if first_parents else []), *(["--max-parents=0"] if roots else []), *_only(limit))
    command = ("log", "-z", "--no-show-signature", "--format=%H%n%at%n%an%n%s", *options)
    rows = (line.split("\n", 3) for line in (git.paths(*command, head, "--") if head else ()))
    return [Summary(id, datetime.fromtimestamp(int(at), UTC), author, subject) for id, at, author, subject in rows]


def count_commits(git: Git, tip: str, but: str | None = None, since: datetime | None = None) -> int:
    """Count the commits that lead to `tip` and not to `but`."""
    options = (*([f"^{but}"] if but else []), *([f"--since=@{int(since.timestamp())}"] if since else []))
    return int(git.text("rev-list", "--count", tip, *options, "--"))


def has_action(git: Git, action: str, *tips: str) -> bool:
    return bool(git.text("rev-list", *_only(1, action=action), *tips, "--"))


def has_nonce(git: Git, nonce: str, tip: str) -> bool:
    return nonce.isalnum() and bool(git.text("rev-list", "-1", f"--grep=^Brain-Nonce: {nonce}$", tip, "--"))


def count_commits_with(git: Git, word: str) -> int:
    """Count the commits, on any ref, that have the word in a file."""
    found = git.text("grep", "-lw", word, *git.text("rev-list", "--all").split(), ok=(0, 1))
    return len({line.partition(":")[0] for line in found.splitlines()})


def parse_commit(id: str, parents: str, author: str, seconds: str, name: str, email: str, text: str) -> Commit:
    """Make a commit, as yet without files, of what git prints for `FIELDS`."""
    at = datetime.fromtimestamp(int(seconds or 0), UTC)
    committer = None if email == COMMITTER_EMAIL else name
    return Commit(id, tuple(parents.split()), author, at, Message.parse(text), [], committer)


def parse_change(path: str, line: str) -> FileChange:
    """Read git's raw line about a changed path. A version that is not a regular file counts as none."""
    old_mode, new_mode, old, new, _ = line[1:].split()
    return FileChange(path, old if old_mode.startswith("100") else None, new if new_mode.startswith("100") else None)


def _only(limit: int | None = None, after: str | None = None, action: str | None = None) -> Iterator[str]:
    yield from [f"-{limit}"] if limit else ()
    yield from ("--ignore-missing", f"^{after}") if after else ()
    yield from [f"--grep=^Brain-Action: {action}$"] if action else ()


def _read(git: Git, *arguments: str, paths: Iterable[str] = (), stdin: bytes = b"") -> Iterator[Commit]:
    arguments += ("--", *(f":(literal){path}" for path in paths))
    output = git.run("log", "-z", *_OPTIONS, "--format=" + "%x00".join(FIELDS), *arguments, stdin=stdin)
    tokens = iter(output.split(b"\0"))
    commit = None
    for token in tokens:
        token = token.lstrip(b"\n")
        if token.startswith(b":") and commit:
            commit.files.append(parse_change(os.fsdecode(next(tokens)), token.decode()))
        elif token:
            if commit:
                yield commit
            commit = parse_commit(token.decode(), *(next(tokens).decode(errors="replace") for _ in FIELDS[1:]))
    if commit:
        yield commit
