"""Tell which earlier imports were of the same file, since every project and every user has a CLAUDE.md.

An import's commit names the file in its reason, with hashes that stand for its project.
"""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from brain.history.why import blame
from brain.importers.instructions import Instructions
from brain.index.view import View
from brain.markdown.diff import pair_up
from brain.markdown.ids import WORKSPACE, path_of
from brain.store import log
from brain.store.commits import IMPORTED, Message
from brain.store.git import Git
from brain.text.normalize import gist, short_hash

_REASON = re.compile(r"Imported from (.*?)(?: \(project ([a-z\d ]+)\))?\.", re.DOTALL)
# The mark of a reason that names no project. The file that takes over its lines carries it from then on.
_UNMARKED = "earlier"
_MAX_NAMESAKES = 100


@dataclass(frozen=True)
class Source:
    """A file by its path in its project. Two projects are one if they share a mark."""

    name: str
    marks: frozenset[str]

    @property
    def reason(self) -> str:
        return f"Imported from {self.name} (project {' '.join(sorted(self.marks))})."

    def wrote(self, reason: str | None) -> bool:
        """Tell whether a commit with this reason imported the same file."""
        other = source_in(reason)
        return other is not None and other.name == self.name and not other.marks.isdisjoint(self.marks)


def source_in(reason: str | None) -> Source | None:
    found = _REASON.fullmatch(reason or "")
    return Source(found[1], frozenset((found[2] or _UNMARKED).split())) if found else None


def history_of(view: View, doc: str) -> dict[str, Message]:
    """Map the commits that changed a document to their messages, newest first."""
    head = view.index.meta("head")
    return {commit.id: commit.message for commit in log.changes_to(view.index.git, head, path_of(doc))} if head else {}


def imports_among(commits: dict[str, Message]) -> dict[str, str]:
    return {id: message.reason for id, message in commits.items() if message.reason.startswith(IMPORTED[:-1])}


def placed(view: View, file: Instructions) -> tuple[str, Source]:
    """Choose the file's document, and name the file. A rule for some paths shares its document with no other."""
    source = Source(file.name, _marks(file.project))
    if file.doc == WORKSPACE:
        reasons = imports_among(history_of(view, WORKSPACE)) if view.has_file(WORKSPACE) else {}
        return WORKSPACE, _with_unmarked(view, WORKSPACE, file, source, reasons)
    docs = [file.doc, *(f"{file.doc}-{number}" for number in range(2, _MAX_NAMESAKES))]
    for doc in filter(view.has_file, docs):
        reasons = imports_among(history_of(view, doc))
        known, last = _with_unmarked(view, doc, file, source, reasons), next(iter(reasons.values()), None)
        if known.wrote(last) if source_in(last) else _has_paths(view, doc, file):
            return doc, known
    return next((doc for doc in docs if not view.has_file(doc)), f"{file.doc}-{min(source.marks)}"), source


def _marks(project: Path) -> frozenset[str]:
    """Worktrees share their git folder, and clones their remote. No path or address is written down."""
    git, home = Git(project), Path.home().resolve()
    place = git.common.resolve().as_posix().removesuffix("/.git") if git.exists else project.as_posix()
    remote = git.setting("remote.origin.url").rstrip("/").removesuffix(".git") if git.exists else ""
    # One repository has an address for SSH and another for HTTPS.
    address = re.sub(r"^(?:\w+://)?(?:[^/@]+@)?([^/:]+)(?::\d+(?=/))?[:/]", r"\1/", remote)
    names = (name.removeprefix(f"{home.as_posix()}/") for name in (place, address) if name)
    return frozenset(short_hash(name)[:8] for name in names)


def _with_unmarked(view: View, doc: str, file: Instructions, source: Source, reasons: dict[str, str]) -> Source:
    """Give the source the imports of its name that name no project, unless they seem to be of another file."""
    unmarked = Source(source.name, frozenset([_UNMARKED]))
    claims = {reason for reason in reasons.values() if unmarked.wrote(reason)}
    heirs = [reason for reason in claims if source_in(reason) != unmarked]
    if heirs or not claims:
        is_same = any(map(source.wrote, heirs))
    else:
        ids = {line.id for line in blame(view, doc) if reasons.get(line.commit or "") in claims}
        is_same = _has_paths(view, doc, file) or _is_revision(view, doc, ids, file)
    return replace(source, marks=source.marks | unmarked.marks) if is_same else source


def _has_paths(view: View, doc: str, file: Instructions) -> bool:
    return bool(file.paths) and view.unfiltered.load(doc)[1]._header.values("paths") == file.paths


def _is_revision(view: View, doc: str, ids: set[str], file: Instructions) -> bool:
    """Tell whether the file still has half of these lines. A user's own may be a project's copy, so must have all."""
    olds = {gist(e.text): replace(e, section="") for e in view.unfiltered.load(doc)[1].entries if e.id in ids}
    passages = (passage for node in file.root.walk() for passage in node.passages)
    news = {gist(p.entry.text): replace(p.entry, doc=doc, section="") for p in passages}
    lacking = [entry for key, entry in olds.items() if key not in news]
    if not olds or 2 * len(lacking) > len(olds):
        return False
    rewordings = pair_up(lacking, [entry for key, entry in news.items() if key not in olds])
    return not file.is_users or all(new for _, new in rewordings)
