"""Judging a merge: each side's machine edits meet the gate again, now that the other side's work is there."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from brain import config
from brain.editing import entries, review, rules
from brain.editing.check_guard import CheckGuard
from brain.editing.gate import Gate
from brain.editing.plan import Effect, OpenDocument, Plan
from brain.editing.provenance import Provenance
from brain.editing.review_queue import ReviewQueue
from brain.editing.writer import AGENT, WriteTransaction
from brain.errors import BrainError
from brain.index import queries
from brain.markdown.draft import Slot
from brain.markdown.ids import ARCHIVE, has_id, id_of
from brain.markdown.model import HEADER, Document, Entry, statements
from brain.markdown.operations import Add, Remove
from brain.markdown.parse import parse
from brain.store.commits import Claim, Message
from brain.store.log import read_commits
from brain.store.proposals import Proposal, is_proposal, read_proposal
from brain.sync.merge import questions
from brain.sync.merge.conflicts import find_conflicts
from brain.sync.merge.documents import section_for
from brain.sync.merge.origins import settle_origins
from brain.sync.merge.questions import MergeQuestion, provenance_of
from brain.sync.merge.replays import judge_replays, put_back
from brain.sync.merge.sides import DocumentIds, MergeBase, Side, SideChange, changes_by_side
from brain.sync.merge.trees import merge_base_of
from brain.text.normalize import plain, text_print, with_tag


@dataclass(frozen=True)
class _Case:
    """A machine's change that stands in the merged document. `slot` has its line, unless it is a removal."""

    change: SideChange
    open: OpenDocument
    slot: Slot
    side: Side
    other: Side
    provenance: Provenance
    # Whether the line that it replaced or removed may come back: the other side left that alone.
    may_restore: bool
    held: Claim | None = None


def judge(write: WriteTransaction, merge: str) -> None:
    view = write.view.as_owner()
    git = view.index.git
    (commit,) = read_commits(git, merge)
    if not commit.parents[1:]:
        judge_replays(write)
        return
    theirs, ours = commit.parents if commit.message.action == "sync" else commit.parents[::-1]
    if None in git.blobs([f"{parent}:{config.FILE}" for parent in commit.parents]):
        return  # A merge from before the folder was a workspace.
    typed_since = Side.of(git, "HEAD", merge).typed if git.head() != merge else set()
    recheck = _Recheck(Plan(view), merge_base_of(git, ours, theirs), typed_since)
    queue = ReviewQueue(view)
    review.close_stale(view, queue)
    queue.thin_out(recheck.rejected)
    try:
        built = recheck.run().build()
    except BrainError as error:
        write.warnings.append(f"the machine edits of the merge {merge[:8]} stand unjudged: {error}")
        return
    dropped = tuple(dict.fromkeys((*built.dropped, *recheck.gone)))
    wrote = tuple(claim for claim in built.wrote if claim.id in dropped or not recheck.is_in_force(claim.id, claim))
    message = Message("Judge the machine edits of a merge", "", "agent", "judge", merge, wrote, dropped)
    questions.ask(view, built, message, queue, recheck.questions)
    if (rewrites := built.rewrites | queue.rewrites()) or message.wrote or message.dropped:
        write.commit(rewrites, message, AGENT)


class _Recheck:
    def __init__(self, plan: Plan, merge_base: MergeBase, typed_since: set[str]) -> None:
        self._typed = typed_since
        self._plan = plan
        self._view = plan.view
        self._merge_base = merge_base
        self._sides = merge_base.our_side, merge_base.their_side
        # A side may have worked under a name that the document had lost before the merge base.
        for side in self._sides:
            side.typed |= queries.later_entry_ids(plan.view.index, side.typed) - side.claims.keys()
        self._guard = CheckGuard(plan.view)
        self._checks_fail = self._guard.watch_only_failing()
        self._rejections = [list(self._rejected_on(side)) for side in self._sides]
        self.rejected = self._rejections[0] + self._rejections[1]
        self.questions: list[MergeQuestion] = []
        # The claims of entries that the merge left out.
        self.gone: list[str] = []

    def is_in_force(self, id: str, claim: object) -> bool:
        return queries.has_live_claim(self._view.index, id) and self._view.last_claim(id) == claim

    def _rejected_on(self, side: Side) -> Iterator[Proposal]:
        rejections = (commit for commit in side.commits.values() if commit.message.action == "reject")
        changes = [c for commit in rejections for c in commit.files if is_proposal(c.path) and c.before]
        for change, data in zip(changes, self._merge_base.git.blobs([c.before or "" for c in changes]), strict=True):
            with suppress(BrainError):
                yield read_proposal(change.path, data or b"")

    def _touched(self, number: int) -> set[str]:
        """List the documents that a side changed, even if it ended where it began: a removal still counts."""
        side = self._sides[number]
        paths = {change.path for commit in side.commits.values() for change in commit.files}
        docs = {id_of(path) for path in paths if has_id(path)}
        docs |= {claim.doc for claim in side.claims.values()}
        return docs | {target.doc for proposal in self._rejections[number] for target in proposal.targets}

    def run(self) -> Plan:
        touched = self._touched(0), self._touched(1)
        on_both_sides = touched[0] & touched[1]
        for n in (0, 1):
            touched[n].update(touched[1 - n] if self._sides[n].may_overrule(self._sides[1 - n]) else ())
        if not all(touched) and not self._checks_fail:
            return self._plan
        documents = [self._merge_base.ids_of(doc) for doc in sorted(touched[0] | touched[1])]
        # Where the merge kept a moved document apart, its lines did not move.
        documents = [
            DocumentIds(ids.doc, ids.doc, ids.doc) if ids.merged != ids.doc and self._view.has_file(ids.doc) else ids
            for ids in documents
        ]
        # A document's new id is covered along with its old one, unless the other side has that id too.
        heirs = {ids.merged for ids in documents if ids.merged != ids.doc} - on_both_sides
        documents = [ids for ids in documents if ids.doc not in heirs]
        read = []
        for ids, data in zip(documents, self._merge_base.versions(documents), strict=True):
            base, *versions = (parse(ids.doc, version or b"") for version in data)
            read.append((ids, versions, changes_by_side(self._sides, base, versions)))
        has_rules = [any(self._is_rule(c) for _, _, changes in read for c in changes[n]) for n in (0, 1)]
        cases: list[_Case] = []
        for ids, versions, changes in read:
            is_shared = ids.doc in touched[0] and ids.doc in touched[1]
            affected = [
                [c for c in changes[n] if is_shared or self._checks_fail or (has_rules[1 - n] and self._is_rule(c))]
                for n in (0, 1)
            ]
            if is_shared or any(affected):
                with suppress(BrainError):  # A file that cannot be read stays as it is.
                    cases += self._open(ids, versions, affected)
        for case in cases:
            self._take_back(case)
        for case in sorted(cases, key=lambda case: (case.provenance.at, case.side is self._sides[0])):
            self._try_again(case)
        return self._plan

    def _is_rule(self, change: SideChange) -> bool:
        changed = [entry for entry in (change.before, change.after) if entry]
        return any(e.text.startswith("parent:") or rules.rules_of(self._plan.book, e) for e in changed)

    def _open(self, ids: DocumentIds, versions: list[Document], changes: list[list[SideChange]]) -> list[_Case]:
        for n in (0, 1):
            self._unarchive(ids, n, changes)
        if not self._view.has_file(ids.merged):
            self.questions += questions.about_deletion(self._view, ids.merged, versions, changes)
            # A claim without a document would pass to a person's line of the same words in another.
            claimed = {id for side in self._sides for id, claim in side.claims.items() if claim.doc == ids.merged}
            self.gone += sorted(id for id in claimed if queries.has_live_claim(self._view.index, id))
            return []
        open = self._plan.open(ids.merged)
        for side, version in zip(self._sides, versions, strict=True):
            self._typed |= side.typed_ids(version, ids.merged) if ids.merged != ids.doc else set()
        self.gone += settle_origins(self._plan, open, ids, self._sides, changes, self._typed)
        # Where a person's side left the file as it was, the merge took the machine's version whole.
        for own, other in zip(changes, self._sides[::-1], strict=True):
            for line in (c.after for c in own if c.origin == "hand" and c.after and c.after == c.before):
                put_back(self._plan, open, line.section, line.text, despite=other.commits)
        conflicts = find_conflicts(changes[0], changes[1])
        self.questions += filter(None, [questions.about_conflict(self._plan, open, c, versions) for c in conflicts])
        for n in (0, 1):
            self.questions += questions.about_verdicts(self._view, open, changes[n], self._rejections[1 - n])
        return [case for n in (0, 1) for case in self._cases(open, n, changes, versions[1 - n])]

    def _unarchive(self, ids: DocumentIds, number: int, changes: list[list[SideChange]]) -> None:
        """Remove from the archive a line that one side's cap put there, if the other side changed or removed it."""
        own, others = (
            {claim.print: claim for claim in side.claims.values() if claim.doc.startswith(f"{ARCHIVE}/{ids.doc}/")}
            for side in (self._sides[number], self._sides[1 - number])
        )
        for text in (c.before.text for c in changes[1 - number] if c.before):
            for print in {text_print(text), text_print(with_tag(text, "sensitive"))} - others.keys():
                if (claim := own.get(print)) and self._view.has_file(claim.doc):
                    archive = self._plan.open(claim.doc)
                    if (slot := archive.draft.slot(claim.id)) and self._plan.claim(slot):
                        self._plan.apply([entries.remove(self._plan, archive, slot)])

    def _cases(
        self, open: OpenDocument, number: int, changes: list[list[SideChange]], others: Document
    ) -> Iterator[_Case]:
        side, other = self._sides[number], self._sides[1 - number]
        contested = {c.before.id for c in changes[1 - number] if c.before}
        theirs = {plain(entry.text) for entry in statements(others)}
        slots = {plain(slot.after.text): slot for slot in open.draft.slots if slot.after}
        for c in changes[number]:
            entry = c.entry
            if c.is_final or entry.section == HEADER:
                continue
            slot = slots.pop(plain(entry.text), None)
            may_restore = c.before is not None and c.before.id not in contested
            provenance = provenance_of(self._view, c)
            if c.after and slot and (held := self._plan.claim(slot)) and plain(entry.text) not in theirs:
                yield _Case(c, open, slot, side, other, provenance, may_restore, held)
            elif not c.after and not slot and may_restore and (self._checks_fail or self._is_rule(c)):
                yield _Case(c, open, Slot(section_for(open.draft, entry), None, None), side, other, provenance, True)

    def _take_back(self, case: _Case) -> None:
        if case.change.after:
            self._plan.apply([entries.remove(self._plan, case.open, case.slot)])
        else:
            self._restore(case)

    def _restore(self, case: _Case) -> None:
        slot, before = case.slot, case.change.before
        if before and case.may_restore:
            entry = case.open.draft.entry(slot.section, before.text, slot.before)
            self._plan.apply([Effect("add", case.open, None, entry, slot, None, self._view.last_claim(before.id))])

    def _try_again(self, case: _Case) -> None:
        plan, open, slot, claim = self._plan, case.open, case.slot, case.change.claim
        if self._counts_already(case):
            return self._restore(case)
        try:
            effects = self._effects(case)
        except entries.Superseded:
            return None
        verdict = Gate(plan, guard=self._guard, commits=case.other.commits).judge(effects, case.provenance)
        if not verdict.reasons:
            return plan.apply(effects)
        if slot.before is None:
            assert slot.after is not None
            operation: Add | Remove = Remove(slot.after.id)
        else:
            operation = Add(open.doc, slot.section.title, slot.before.text, claim.key if claim else None)
            if all(effect.before is None and not effect.rivals for effect in effects):
                self._restore(case)
        if not verdict.replay:
            replaced = slot.after.text if slot.after and slot.before else None
            self.questions.append(MergeQuestion(open.doc, [operation], verdict.reasons, case.provenance, replaced))
        return None

    def _counts_already(self, case: _Case) -> bool:
        """Whether both sides consolidated its evidence. The remote's result stands, as does a duplicate's."""
        claim = case.change.claim
        if claim is None or not claim.evidence or claim.id not in case.side.consolidated:
            return False
        duplicate = case.other.claims.get(claim.id)
        if duplicate and set(claim.evidence) <= set(duplicate.evidence):
            return True
        return case.side is self._sides[0] and set(claim.evidence) <= case.other.cited

    def _effects(self, case: _Case) -> list[Effect]:
        """What making the change now would do, with its line left where it stands and as it is claimed."""
        plan, open, slot = self._plan, case.open, case.slot
        line = slot.before
        if line is None:
            return [entries.remove(plan, open, slot)] if slot.after else []
        back = Effect("add", open, None, line, slot, None, case.held, case.held.key if case.held else None)
        try:
            found = list(entries.add(plan, open, slot.section.title, line.text, back.key, case.provenance))
        except BrainError:
            return [back]
        if not found or not _writes(found[0], line):
            return found
        first = found[0]
        displaced = [entries.remove(plan, open, first.slot)] if first.before and first.slot else []
        return [replace(back, rivals=first.rivals), *displaced, *found[1:]]


def _writes(effect: Effect, line: Entry) -> bool:
    written = None if effect.action == "confirm" else effect.after
    return written is not None and plain(written.text) == plain(line.text)
