"""Work out everything that one erasure changes, before anything is changed."""

from dataclasses import dataclass, field

from brain import config
from brain.erase.commit_messages import Messages
from brain.erase.lineage import Lineage
from brain.erase.near_misses import NearMisses
from brain.erase.scrubber import Scrubber
from brain.erase.survey import Survey, Version
from brain.erase.targets import Chooser
from brain.errors import BrainError
from brain.markdown.ids import id_of, is_document
from brain.store.commits import Commit, Message
from brain.store.git import Git
from brain.store.repository import read_objects
from brain.store.transaction import Rewrite
from brain.text.normalize import text_print


@dataclass(frozen=True)
class Reworded:
    """What changes in a commit beside its files."""

    message: bytes | None = None
    people: list[tuple[str, bytes, bytes]] = field(default_factory=list)


class ErasurePlan:
    def __init__(self, git: Git, choose: Chooser) -> None:
        self.survey = survey = Survey(git)
        self.lineage = Lineage(survey)
        self.targets = choose(survey, self.lineage)
        self.scrubber = Scrubber(survey, self.targets)
        self.near_misses = NearMisses(self.targets.phrase)
        # The versions that change, with their new bytes.
        self.contents: dict[Version, bytes | None] = {}
        self.files: dict[str, Rewrite] = {}
        self._scrub([version for version in survey.versions if is_document(version[0])])
        self._add_traces()
        self._scrub([version for version in survey.versions if not is_document(version[0])])
        left = {path for path, blob in survey.documents if self.contents.get((path, blob), b"") is not None}
        self.documents = {id_of(path) for path, _ in survey.documents if path not in left}
        self.messages = Messages(survey, self.lineage, self.scrubber, self.documents)
        # The commits that get a new id, parents first.
        self.commits: dict[str, Reworded] = {}
        self._reword()
        self._check_settings()

    def _scrub(self, versions: list[Version]) -> None:
        for (path, blob), data in self.survey.contents(versions, "planning the erasure"):
            new, to = self.scrubber.scrub((path, blob), data), self.scrubber.renamed.get(path, path)
            self._refuse_leftover(new or b"", to)
            if new is not None:
                self.near_misses.note_file(to, new, self.survey.working.get(path) == blob)
            if new == data and to == path:
                continue
            self.contents[path, blob] = new
            if self.survey.working.get(path) == blob:
                moved = {to: Rewrite(None, new)} if new is not None else {}
                self.files |= {path: Rewrite(data, new)} if to == path else {**moved, path: Rewrite(data, None)}

    def _add_traces(self) -> None:
        entries, successors = self.survey.entries, self.scrubber.successors
        changed = self.scrubber.traces | successors.keys()
        staying = [successors.get(id, entry) for id, entry in entries.items() if id not in self.targets.entries]
        prints = {text_print(entries[id].text) for id in changed if id in entries}
        self.scrubber.traces = (changed | prints) - {h for entry in staying for h in (entry.id, text_print(entry.text))}

    def _reword(self) -> None:
        survey, renamed = self.survey, self.scrubber.renamed
        stored = read_objects(survey.git, [commit.id for commit in survey.commits], "reading commit messages")
        for commit, found in zip(survey.commits, stored, strict=True):
            header, _, text = found.data.partition(b"\n\n")
            new = self.messages.of_commit(commit, text)
            self._refuse_leftover(new, f"commit {commit.id[:8]}")
            reworded = Reworded(None if new == text else new, list(self.messages.people(header)))
            self._note_near_miss(commit, new, keeps_author=not reworded.people)
            has_files = any((c.path, c.after) in self.contents or c.path in renamed for c in commit.files)
            if has_files or reworded != Reworded() or any(parent in self.commits for parent in commit.parents):
                self.commits[commit.id] = reworded

    def _note_near_miss(self, commit: Commit, text: bytes, keeps_author: bool) -> None:
        message = Message.parse(text.decode(errors="replace"))
        for said in (message.subject, message.reason, commit.author if keeps_author else ""):
            self.near_misses.note_commit(said)

    def _refuse_leftover(self, data: bytes, where: str) -> None:
        if self.scrubber.holds(data):
            message = f"the text cannot be taken out of {where}: it is part of the format, such as a date or a field"
            raise BrainError(message, "give more of the text, or erase by entry")

    def _check_settings(self) -> None:
        if self.scrubber.holds((self.survey.git.branch() or "").removeprefix("refs/heads/")):
            raise BrainError(
                "the text is in the name of the current branch",
                "rename it with `git branch -m` first",
                kind="erasure_refused",
            )
        if rewrite := self.files.get(config.FILE):
            try:
                config.load_config(rewrite.after or b"")
            except BrainError:
                raise BrainError(
                    "a setting needs this text", "change it by hand first", config.FILE, kind="erasure_refused"
                ) from None
