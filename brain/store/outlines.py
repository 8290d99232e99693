"""Read the log without paying for the size of its commits: one may change 100,000 files, with a claim for each line."""

import json
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from brain.markdown.ids import id_of, is_document, path_of
from brain.store.commits import Commit, Message
from brain.store.git import Git
from brain.store.log import FIELDS, parse_change, parse_commit

_CLAIM = "Brain-Wrote: "
_LISTS = (_CLAIM, "Brain-Dropped: ", "Brain-Consumed: ")
_CLAIMED_DOC = re.compile(r'"doc": ("(?:[^"\\]|\\.)*")')
# Up to this length a message is parsed whole, which takes less time than choosing among its lines.
_SHORT = 100_000
_FIRST_DOCUMENTS, _REMEMBERED = 110, 200
_first_paths: dict[str, tuple[dict[str, str], int]] = {}


@dataclass(frozen=True)
class Outline:
    """A commit without its files and claims, which `part` reads for the files that are asked for."""

    commit: Commit
    _text: str
    # Git's line about each changed path, unparsed. `with_paths` fills it in, and counts the documents.
    paths: dict[str, str]
    documents: int = 0

    def part(self, paths: Iterable[str]) -> Commit:
        """Return the commit with these of its files, and at least their claims."""
        changes, text = [parse_change(path, self.paths[path]) for path in paths], self._text
        if len(text) > _SHORT:
            docs = {json.dumps(id_of(change.path), ensure_ascii=False) for change in changes}
            text = "\n".join(line for line in text.split("\n") if _is_about(line, docs))
        return replace(self.commit, message=Message.parse(text), files=changes)

    def claims(self, origin: str) -> bool:
        """Tell whether a machine wrote a line of this origin in it."""
        return any(line.startswith(_CLAIM) and f'"origin": "{origin}"' in line for line in self._text.split("\n"))


def outlines(
    git: Git, tip: str, paths: Iterable[str] = (), limit: int | None = None, ancestors: bool = True
) -> list[Outline]:
    """List the commits that change one of `paths`, or else all, newest first."""
    options = ["--date-order" if ancestors else "--no-walk", *([f"-{limit}"] if limit else [])]
    options += ["--no-show-signature", "--no-follow", "--encoding=UTF-8", "--format=" + "%x00".join(FIELDS)]
    output = git.run("log", "-z", *options, tip, "--", *(f":(literal){path}" for path in paths))
    fields = output.decode(errors="replace").split("\0")
    return [_outline(*fields[n : n + len(FIELDS)]) for n in range(0, len(fields) - 1, len(FIELDS))]


def with_paths(git: Git, found: Sequence[Outline], only: Iterable[str] = ()) -> list[Outline]:
    """Add the paths that each commit changed, or those among `only`, in git's order. A merge has none."""
    options = ("-r", "-z", "--root", "--no-abbrev", "--no-renames", "--stdin", "--", *(f":(literal){p}" for p in only))
    changed: dict[str, dict[str, str]] = {outline.commit.id: {} for outline in found}
    stdin = "".join(f"{id}\n" for id in changed).encode()
    tokens = iter(os.fsdecode(git.run("diff-tree", *options, stdin=stdin) if found else b"").split("\0"))
    paths: dict[str, str] = {}
    for token in tokens:
        if token.startswith(":"):
            paths[next(tokens)] = token
        elif token:
            paths = changed[token]
    counts = {id: sum(path.endswith(".md") for path in paths) for id, paths in changed.items()}
    return [replace(o, paths=changed[o.commit.id], documents=counts[o.commit.id]) for o in found]


def with_first_paths(git: Git, found: Sequence[Outline]) -> list[Outline]:
    """Add the paths, but of a large commit's documents only the first. Those are remembered, as a commit is final."""
    known = {o.commit.id: kept for o in found if (kept := _first_paths.get(o.commit.id))}
    for outline in with_paths(git, [o for o in found if o.commit.id not in known]):
        known[outline.commit.id] = outline.paths, outline.documents
        if outline.documents > _FIRST_DOCUMENTS:
            first = {*islice(filter(is_document, outline.paths), _FIRST_DOCUMENTS)}
            first.update(path_of(doc) for pair in outline.commit.message.moved for doc in pair)
            paths = {path: line for path, line in outline.paths.items() if path in first or not path.endswith(".md")}
            if len(_first_paths) >= _REMEMBERED:
                _first_paths.clear()
            known[outline.commit.id] = _first_paths[outline.commit.id] = paths, outline.documents
    return [replace(o, paths=known[o.commit.id][0], documents=known[o.commit.id][1]) for o in found]


def _outline(id: str, parents: str, author: str, seconds: str, name: str, email: str, text: str) -> Outline:
    without_lists = "\n".join(line for line in text.split("\n") if not line.startswith(_LISTS))
    return Outline(parse_commit(id, parents, author, seconds, name, email, without_lists), text, {})


def _is_about(line: str, docs: set[str]) -> bool:
    found = _CLAIMED_DOC.search(line) if line.startswith(_CLAIM) else None
    return found is None or found[1] in docs
