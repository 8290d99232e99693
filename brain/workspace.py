"""The public interface. Each method checks its arguments and hands the work to the layer that does it.

A method imports its layer when it is first called, so that a process that only reads starts quickly.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, Literal, ParamSpec, Self, TypeVar

from brain import config
from brain.config import Config
from brain.editing import observing, setup
from brain.editing.handle import Handle, plain_errors
from brain.editing.observing import Observed
from brain.editing.writer import WriteTransaction
from brain.errors import BrainError, NotFound, Problem
from brain.index.access import OWNER, Access
from brain.index.listing import Listing
from brain.index.view import View
from brain.markdown.model import Document
from brain.markdown.operations import Merge, Operation
from brain.recall.budget import Budget
from brain.recall.digest import Digest, Request, digest
from brain.recall.filters import Filters, checked_query
from brain.recall.items import Item
from brain.recall.search import search
from brain.recall.tokens import estimate_tokens
from brain.store import merge_driver
from brain.store.observation import Observation
from brain.store.proposals import Proposal
from brain.telemetry import Telemetry, measured
from brain.text.normalize import DEFAULT_SENSITIVITIES
from brain.times import Clock, system_clock

if TYPE_CHECKING:
    from brain.checks.runner import Checked
    from brain.consolidation.pruning import Pruned
    from brain.consolidation.run import Consolidated
    from brain.editing.edit import Change
    from brain.erase.report import Erased
    from brain.history.changes import EntryChange
    from brain.history.inspection import Inspected
    from brain.history.log import Time
    from brain.history.revisions import Revision
    from brain.history.why import Blame, Why
    from brain.importers.report import Imported
    from brain.inbox.messages import Unread
    from brain.index.mentions import Mention
    from brain.maintenance.doctor import Checkup
    from brain.maintenance.stats import Stats
    from brain.model import Model
    from brain.quality.bisect import Culprit
    from brain.quality.feedback import Receipt
    from brain.quality.health import Health
    from brain.quality.sweep.run import Swept
    from brain.rules.approval import Amount, Approval
    from brain.rules.job_history import Job
    from brain.rules.listing import RuleLine
    from brain.rules.route import Route
    from brain.rules.vendors import Vendor
    from brain.sync.run import Synced
    from brain.triage.run import Triage

_P = ParamSpec("_P")
_R = TypeVar("_R")


class Workspace:
    """One tenant's memory: a folder of markdown in a git repository of its own.

    It is safe to share between threads, and between processes by path.
    """

    def __init__(self, handle: Handle, access: Access = OWNER, telemetry: Telemetry | None = None) -> None:
        self._telemetry = telemetry
        self._handle = handle
        self._access = access
        # For the past: the workspace that it was opened from, and the same moment for narrower readers.
        self._present: Self | None = None
        self._narrowed: dict[Access, Self] = {}

    def close(self) -> None:
        """Let go of the index. A later call opens it again."""
        self._handle.close()
        for narrowed in self._narrowed.values():
            narrowed.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def path(self) -> Path:
        return self._handle.index.git.root

    @property
    def config(self) -> Config:
        with plain_errors():
            return self._handle.index.config

    def _read(self, work: Callable[Concatenate[View, _P], _R], *args: _P.args, **kwargs: _P.kwargs) -> _R:
        return self._handle.read(self._access, lambda view: work(view, *args, **kwargs))

    def _write(self, work: Callable[Concatenate[WriteTransaction, _P], _R], *args: _P.args, **kwargs: _P.kwargs) -> _R:
        return self._handle.write(self._access, lambda write: work(write, *args, **kwargs))

    def _owner(self, action: str) -> Handle:
        if is_view(self):
            raise BrainError(f"a view cannot {action}", "use the workspace itself")
        return self._handle

    @classmethod
    def create(
        cls, path: str | os.PathLike[str], template: str | os.PathLike[str] = "general", clock: Clock | None = None
    ) -> Self:
        """Make a workspace from `general`, `property` or a folder. Notes that are there already are kept."""
        root = setup.workspace_root(path)
        with plain_errors():
            setup.lay_out(root, template)
        workspace = cls.open(root, clock)
        workspace.edit([])
        return workspace

    @classmethod
    def open(cls, path: str | os.PathLike[str], clock: Clock | None = None, telemetry: Telemetry | None = None) -> Self:
        """Open a workspace. `clock` gives the time, with its zone; `telemetry` is told counts and timings."""
        root = setup.workspace_root(path)
        if not (root / config.FILE).is_file():
            raise NotFound(f"{root} is not a workspace: it has no {config.FILE}", f"make one with `brain init {root}`")
        workspace = cls(Handle.of(root, clock or system_clock, _judge_merge), OWNER, telemetry)
        _ = workspace.config
        merge_driver.install(workspace._handle.index.git)
        return workspace

    def view(self, user: str | None = None, sensitivities: Iterable[str] = DEFAULT_SENSITIVITIES) -> Self:
        """The same workspace with every read limited, history too."""
        access = self._access.narrowed(user, sensitivities)
        if self._present is None or access == self._access:
            view = type(self)(self._handle, access, self._telemetry)
            view._present = self._present
            return view
        if access not in self._narrowed:
            from brain.history.past import narrow_past

            present = self._present.view(access.user, access.sensitivities)
            self._narrowed[access] = type(self)(present._read(narrow_past, self._handle), access)
            self._narrowed[access]._present = present
        return self._narrowed[access]

    def as_of(self, when: Time) -> Self:
        """The memory as it was at a commit or a time, read-only. A date means the end of that day."""
        from brain.history.past import open_past

        past = type(self)(self._read(open_past, when), self._access)
        past._present = self._present or self
        return past

    # Recalling

    def read(self, doc: str) -> Document:
        """A document by id, name, alias or `ref`, as it is on disk now."""
        return self._read(View.read, doc)

    def documents(
        self,
        type: str | None = None,
        used_since: Time | None = None,
        unused_since: Time | None = None,
        by_use: bool = False,
    ) -> list[Listing]:
        """The documents, by id or by their last use in a digest. The arguments about use also fill in `last_used`."""
        from brain.history import inspection

        return self._read(inspection.documents, type, used_since, unused_since, by_use)

    @measured
    def digest(
        self,
        query: str = "",
        about: str | Sequence[str] = (),
        user: str | None = None,
        budget: int | None = None,
        max_chars: int | None = None,
        sensitivities: Iterable[str] = DEFAULT_SENSITIVITIES,
        turn: str | None = None,
        *,
        max_items: int | None = None,
        per_kind: Mapping[str, Budget | int] | None = None,
        counter: Callable[[str], int] | None = None,
        speaker: str | None = None,
        tags: Iterable[str] = (),
        since: Time | None = None,
        until: Time | None = None,
        kinds: Iterable[str] = (),
        explain: bool = False,
        session: str | None = None,
    ) -> Digest:
        """The lines that matter to `query`, as prompt text of at most `budget` tokens and `max_chars` characters.

        With neither, the limit is 2,000 tokens unless configured. `session` names a conversation: what it has been
        given is left out, and what has changed since is said.
        """
        total = Budget(self.config.budget if budget is None and max_chars is None else budget, max_chars, max_items)
        filters = Filters(speaker, tags, since, until, kinds)
        counter = counter or estimate_tokens
        request = Request(query, _listed(about), total, per_kind or {}, filters, counter, explain, turn)
        reader = self.view(user, sensitivities)
        if session is None:
            return reader._read(digest, request)
        from brain.recall.session import session_digest

        return reader._read(session_digest, request, session)

    @measured
    def search(
        self,
        query: str,
        k: int = 10,
        user: str | None = None,
        sensitivities: Iterable[str] = DEFAULT_SENSITIVITIES,
        *,
        speaker: str | None = None,
        tags: Iterable[str] = (),
        since: Time | None = None,
        until: Time | None = None,
        kinds: Iterable[str] = (),
    ) -> list[Item]:
        """The `k` best entries, observations and past jobs, best first."""
        filters = Filters(speaker, tags, since, until, kinds)
        return self.view(user, sensitivities)._read(search, query, k, filters, is_view(self))

    @measured
    def mentions(self, text: str) -> list[Mention]:
        """The documents that a text refers to, in its order. A mention that is ambiguous or doubtful has no `doc`."""
        return self._read(View.mentions, checked_query(text))

    def embed(self) -> int:
        """Compute the embeddings that are missing, ahead of the digests that would; say how many that was."""
        from brain.recall.semantic import embed

        self._owner("embed")
        return self._read(embed)

    def inspect(self, doc: str) -> list[Inspected]:
        """Each entry of a document with its support, its rivals and its last use."""
        from brain.history import inspection

        return self._read(inspection.inspect, doc)

    def tool_affinities(self, user: str | None = None) -> dict[str, float]:
        """A score from -1 to 1 for each tool that the user's agent has called lately, the best first."""
        from brain.consolidation.habits import tool_affinities

        return self.view(user)._read(tool_affinities)

    def export(
        self,
        format: Literal["jsonl", "agents"] = "jsonl",
        budget: int | None = None,
        user: str | None = None,
        sensitivities: Iterable[str] = DEFAULT_SENSITIVITIES,
    ) -> str:
        """The memory as JSON Lines, or as the text of an AGENTS.md: whole, or cut to `budget` tokens."""
        from brain.history.export import export

        return self.view(user, sensitivities)._read(export, format, budget)

    # Changing the memory

    @measured
    def edit(
        self,
        operations: Iterable[Operation],
        source: str = "agent",
        evidence: Iterable[str | Observation] = (),
        author: str | None = None,
        reason: str = "",
    ) -> Change:
        """Apply all the operations in one commit, or propose them all. Pending hand edits are committed first."""
        from brain.editing import edit

        checked = edit.checked(operations, reason)
        cited = _listed(evidence)
        return self._write(edit.edit, checked, source, cited, author, reason)

    @measured
    def observe(
        self,
        text: str,
        source: str,
        kind: str = "message",
        about: str | None = None,
        section: str | None = None,
        key: str | None = None,
        speaker: str | None = None,
        user: str | None = None,
        session: str | None = None,
        at: Time | None = None,
        id: str | None = None,
        tags: Sequence[str] = (),
        sensitivity: str | None = None,
    ) -> Observation:
        """Put an observation in the journal. It is on disk and recallable on return; the same id twice is once."""
        fields = {name: value for name, value in locals().items() if name != "self"}
        observation = observing.prepare(self._handle, self._access, fields)
        observing.record(self._handle, [observation], may_repeat=id is not None)
        return observation

    @measured
    def observe_many(self, observations: Iterable[Mapping[str, Any]]) -> Observed:
        """Observe each mapping of `observe`'s fields. If one of them is wrong, none is written."""
        return observing.record_many(self._handle, self._access, observations)

    @measured
    def consolidate(
        self,
        dry_run: bool = False,
        *,
        model: str | Model | Literal[False] | None = None,
        base_url: str | None = None,
        api_key: str | None = None,
        since: Time | None = None,
    ) -> Consolidated:
        """Turn pending facts and records into lines; with a model, messages too. Check `problems` for what failed.

        The model is `model`, or else the one that `brain.toml` names; `False` means none. With `since` it also reads
        the inbox's messages from that time on, and `dry_run` only counts them.
        """
        from brain.consolidation import start
        from brain.quality.kill_criteria import enforce_daily

        self._owner("consolidate")
        if not dry_run:
            enforce_daily(self._handle)
        return start.consolidate(self._handle, dry_run, model, base_url, api_key, since=since)

    @measured
    def inbox(self, limit: int | None = 200) -> list[Unread]:
        """The trusted messages that no model or person has read, newest first; all of them with `limit=None`.

        To file one, make an edit with its id as `evidence`.
        """
        from brain.inbox.messages import inbox

        return self._read(inbox, limit)

    def dismiss(self, ids: str | Iterable[str], author: str | None = None) -> Change:
        """Take messages out of the inbox, as a person who finds nothing to keep in them."""
        from brain.consolidation.dismissal import dismiss

        return self._write(dismiss, _listed(ids), author)

    def import_memory(
        self, path: str | os.PathLike[str], source: str = "human", dry_run: bool = False, author: str | None = None
    ) -> Imported:
        """Bring in a folder of notes, a file such as CLAUDE.md, a chat transcript or another program's memory."""
        from brain.importers.memories import MemoryImport

        return MemoryImport(self._owner("import"), source, dry_run, author).run(Path(path).expanduser())

    def pin(self, id: str, author: str | None = None) -> Change:
        """Pin an entry, as a person."""
        from brain.editing.pins import pinning

        return self.edit([self._read(pinning, id, True)], "human", author=author)

    def unpin(self, id: str, author: str | None = None) -> Change:
        """Unpin an entry, as a person."""
        from brain.editing.pins import pinning

        return self.edit([self._read(pinning, id, False)], "human", author=author)

    def merge(self, doc: str, into: str, author: str | None = None) -> Change:
        """Merge one document into another, as a person."""
        return self.edit([Merge(doc, into)], "human", author=author)

    def configure(self, name: str, value: str) -> None:
        """Change one setting of `brain.toml`, as a person; the file's comments stay."""
        self._owner("configure")
        self._write(setup.set_setting, name, value)

    def proposals(self) -> list[Proposal]:
        """The machine edits that wait for a person, oldest first."""
        from brain.editing import review

        self._handle.judge_merges()
        return self._read(review.listed)

    @measured
    def approve(self, id: str, author: str | None = None) -> Change:
        """Apply a proposal as `stated`. If its target has changed, close it and raise `Conflict`."""
        from brain.editing import review

        return self._write(review.approve, id, author)

    @measured
    def reject(self, id: str, author: str | None = None, reason: str = "") -> Change:
        """Close a proposal. Its text stays out unless there is new evidence and a person says yes."""
        from brain.editing import review

        return self._write(review.reject, id, author, reason)

    # Deciding by rules

    @measured
    def route(
        self,
        topic: str,
        at: str | None = None,
        when: str | Sequence[str] = (),
        on: Time | None = None,
        exclude: str | Sequence[str | Vendor] = (),
    ) -> Route:
        """Which vendor to send for `topic` at a place, with the lines that say so."""
        from brain.quality.feedback import with_receipt
        from brain.rules import route

        return self._read(lambda s: with_receipt(s, route.route(s, topic, at, _listed(when), on, _listed(exclude))))

    @measured
    def approval(
        self,
        topic: str,
        at: str | None = None,
        amount: Amount | None = None,
        emergency: bool = False,
        on: Time | None = None,
    ) -> Approval:
        """Whether to ask before spending `amount`. No rule gives `unknown`, never `not_required`."""
        from brain.quality.feedback import with_receipt
        from brain.rules import approval

        return self._read(lambda s: with_receipt(s, approval.approval(s, topic, at, amount, emergency, on)))

    @measured
    def triage(
        self,
        text: str,
        at: str | None = None,
        amount: Amount | None = None,
        emergency: bool = False,
        when: str | Sequence[str] = (),
        on: Time | None = None,
    ) -> Triage:
        """Find a work order's place, trade, vendor, approval and digest. Only `emergency` can waive an approval."""
        from brain.triage.run import triage

        return self._read(triage, text, at, amount, emergency, _listed(when), on)

    def rules(self, at: str | None = None, on: Time | None = None) -> list[RuleLine]:
        """Every rule line in force at a place, nearest first, and how it was understood."""
        from brain.rules.listing import rules_at

        return self._read(rules_at, at, on)

    @measured
    def import_jobs(
        self,
        path: str | os.PathLike[str],
        map: Mapping[str, str] | None = None,
        dates: Literal["dmy", "mdy"] | None = None,
        dry_run: bool = False,
        author: str | None = None,
    ) -> Imported:
        """Import an export of orders, or a directory, in one commit. `map` gives fields their headers."""
        from brain.importers.jobs import export, run

        self._owner("import")
        found = export.read_export(path, self.config, map, dates)
        return self._read(run.preview, found) if dry_run else self._write(run.run, found, author)

    def log_job(
        self, topic: str, at: str, vendor: str, id: str | None = None, on: date | str | None = None, asked: bool = False
    ) -> Job:
        """Add one job to the history. It is committed on return; the same id twice is once.

        `asked` says that somebody was asked to approve it.
        """
        from brain.consolidation.patterns import notice_after
        from brain.importers.jobs import live
        from brain.store.events import APPROVAL_ASKED

        def log_and_notice(write: WriteTransaction) -> Job:
            job = live.log_job(write, topic, at, vendor, id, on)
            if asked and self.config.ingest:
                self.observe(job.topic, "record", "event", job.place, key=APPROVAL_ASKED, at=on, id=f"asked:{job.id}")
                write.view.index.follow_journal()
            notice_after(write, job)
            return job

        return self._write(log_and_notice)

    # History and erasure

    def log(
        self,
        doc: str | None = None,
        author: str | None = None,
        origin: str | None = None,
        since: Time | None = None,
        until: Time | None = None,
        limit: int | None = None,
        commit: str | None = None,
        start: int = 0,
    ) -> list[Revision]:
        """The commits, newest first, each with its changes to entries.

        Those of a commit of over 1,000 documents come in pages: give that `commit`, and its `next_start` as `start`.
        """
        from brain.history import log

        return self._read(log.log, doc, author, origin, since, until, limit, commit, start)

    def diff(self, since: Time | None = None, until: Time | None = None, doc: str | None = None) -> list[EntryChange]:
        """The entries that differ between two commits or times; by default the last commit and the files now."""
        from brain.history import log

        return self._read(log.diff, since, until, doc)

    def blame(self, doc: str) -> list[Blame]:
        """Each entry of a document, with who wrote it and when."""
        from brain.history import why

        return self._read(why.blame, doc)

    def why(self, id: str) -> Why:
        """Who wrote an entry, when, why, on what evidence and in place of what. The entry may be gone."""
        from brain.history import why

        return self._read(why.why, id)

    def undo(self, commit: str, author: str | None = None, reason: str = "") -> Change:
        """Take a commit back with a new one. Later edits stay, and `warnings` says where they were in the way."""
        from brain.history import undo

        self._owner("undo")
        return self._write(undo.undo, commit, author, reason)

    @measured
    def erase(
        self,
        text: str | None = None,
        entry: str | None = None,
        doc: str | None = None,
        user: str | None = None,
        speaker: str | None = None,
        dry_run: bool = False,
        confirmed: Erased | None = None,
    ) -> Erased:
        """Remove one thing for good from the files, the journal and all of history, and verify that it is gone.

        With a dry run's result as `confirmed`, it raises `Conflict` and changes nothing if there is more to erase.
        """
        from brain.erase import run

        given = {"text": text, "entry": entry, "doc": doc, "user": user, "speaker": speaker}
        return run.erase(self._owner("erase"), given, dry_run, confirmed)

    # Measuring whether it helps

    def receipt(self, id: str) -> Receipt:
        """What a digest or a lookup gave at the time."""
        from brain.quality import feedback

        return self._read(feedback.receipt, id)

    def feedback(
        self,
        receipt: str,
        helpful: bool | None = True,
        used: bool | None = None,
        wrong: bool = False,
        cross_user: bool = False,
    ) -> None:
        """Record whether an answer helped, drew on recall, was made `wrong` by it, or held another user's memory."""
        from brain.quality import feedback, kill_criteria

        self._handle.refuse_past()
        if receipt == "":  # A degraded digest has none, and that must not break the turn.
            return
        self._read(feedback.record_feedback, receipt, helpful, used, wrong, cross_user)
        kill_criteria.after_feedback(self._handle, receipt, wrong, cross_user)

    def health(self, weeks: int = 12) -> Health:
        """Drift by week, the hold-out margin and the kill criteria; one that is met trips now."""
        from brain.quality import health

        self._owner("see the health")
        return self._write(health.health, weeks)

    def lift(self, criterion: str, author: str | None = None, reason: str = "") -> Change:
        """Lift a kill criterion that has tripped, as a person."""
        from brain.quality import kill_criteria

        self._owner("lift a trip")
        return self._write(kill_criteria.lift, criterion, author, reason)

    def check(self) -> list[Checked]:
        """Ask every question of `checks.yaml`. A file that cannot be read whole is an error."""
        from brain.checks.runner import run_checks

        self._owner("run the checks")
        return self._read(run_checks)

    def bisect(self, name: str | None = None) -> Culprit:
        """Find what broke the check with this name, or the first one that fails. No file is touched."""
        from brain.quality.bisect import bisect

        self._owner("bisect")
        return self._read(bisect, name)

    def sweep(
        self,
        *,
        model: str | Model | Literal[False] | None = None,
        base_url: str | None = None,
        api_key: str | None = None,
    ) -> Swept:
        """Find the lines that a record or a newer line contradicts, and propose to remove them.

        The model is `brain.toml`'s, if it names one; `model=False` calls none.
        """
        from brain.quality.sweep.run import sweep

        return sweep(self._owner("sweep"), model, base_url, api_key)

    # Maintenance

    def lint(self) -> list[Problem]:
        """The faults and doubtful lines in the workspace's files."""
        from brain.maintenance import lint

        return self._read(lint.lint)

    def fix(self, problems: Sequence[Problem], author: str | None = None) -> Change:
        """Accept, as a person, the rewrites that `lint` offered in these problems' `fix`."""
        from brain.maintenance.rule_lint import fix_operations

        return self.edit(self._read(fix_operations, problems), "human", author=author, reason="Accepted from lint.")

    @measured
    def prune(self, dry_run: bool = False) -> Pruned:
        """Take consumed events of over a week, and messages past `memory.keep_messages_days`, out of the journal."""
        from brain.consolidation import pruning

        self._owner("prune")
        return self._read(pruning.preview) if dry_run else self._write(pruning.prune)

    def stats(self) -> Stats:
        """How much the memory holds, and how much is waiting."""
        from brain.maintenance import stats

        self._owner("count")
        return self._read(stats.stats)

    def doctor(self) -> Checkup:
        """Check git, the index and the journal, and repair what can be repaired."""
        from brain.maintenance import doctor

        return doctor.doctor(self._owner("repair"))

    @measured
    def sync(self, remote: str = "origin") -> Synced:
        """Merge by entry with a git remote, given by name or address, and push. An unreachable one is a warning."""
        from brain.sync.run import sync

        return sync(self._owner("sync"), remote)

    def watch(self, stop: threading.Event) -> Iterator[Revision | Problem | Consolidated | Synced | BrainError]:
        """Commit a person's saves, and consolidate, sweep and sync when due, until `stop`; yield what happens."""
        from brain.maintenance.watch import watch

        self._owner("watch").refuse_past()
        return watch(self._handle, stop)


def read_view(
    workspace: Workspace, work: Callable[Concatenate[View, _P], _R], *args: _P.args, **kwargs: _P.kwargs
) -> _R:
    """Run a read that has no public method. This package's entry points use it; `work` gets the filtered view."""
    return workspace._read(work, *args, **kwargs)


def is_view(workspace: Workspace) -> bool:
    return not workspace._access.every_user


def owners_handle(workspace: Workspace) -> Handle:
    """The way to the files for the owner's background jobs. A view has none."""
    return workspace._owner("do the owner's work")


def current_time(workspace: Workspace) -> datetime:
    return workspace._handle.now()


def _listed(given: object) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given] if given else []


def _judge_merge(write: WriteTransaction, merge: str) -> None:
    from brain.sync.merge.gate import judge

    judge(write, merge)
