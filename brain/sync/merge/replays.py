"""Judge the machine edits that a rebase or a cherry-pick laid over a person's work.

They passed the gate on another history. One that now brings back a removed line, or removes a line that a person has
made theirs, is taken back.
"""

from collections.abc import Container, Iterator
from contextlib import suppress
from functools import cache

from brain.editing import entries
from brain.editing.check_guard import CheckGuard
from brain.editing.gate import BRINGS_BACK, Gate
from brain.editing.plan import Effect, OpenDocument, Plan
from brain.editing.review_queue import ReviewQueue
from brain.editing.writer import AGENT, WriteTransaction
from brain.errors import BrainError
from brain.index import queries
from brain.index.view import View
from brain.markdown.draft import Slot
from brain.markdown.operations import Add
from brain.store import reflog
from brain.store.commits import Message, removal_marks
from brain.store.git import Git
from brain.store.log import has_nonce, oldest_first, read_commits
from brain.sync.merge import questions
from brain.sync.merge.questions import MergeQuestion, provenance_of
from brain.sync.merge.sides import SideChange
from brain.text.normalize import gist


def judge_replays(write: WriteTransaction) -> None:
    view = write.view.as_owner()
    plan, queue, guard = Plan(view), ReviewQueue(view), CheckGuard(view)
    asked: list[MergeQuestion] = []
    replays = queries.replayed(view.index)
    meant = _picked_again(view.index.git, {replayed.commit for replayed in replays if not replayed.is_removal})
    for replayed in (*replays, *_under_marks(view)):
        with suppress(BrainError):  # A file that is gone or cannot be read stays as it is.
            open = plan.open(next(filter(view.has_file, view.names.later_ids(replayed.doc)), replayed.doc))
            if replayed.is_removal:
                put_back(plan, open, replayed.section, replayed.text)
            elif replayed.commit not in meant:
                asked += _take_out(plan, open, replayed, guard)
    try:
        built = plan.build()
    except BrainError as error:
        write.warnings.append(f"the machine edits of a rebase stand unjudged: {error}")
        return
    message = Message("Judge the machine edits of a rebase", "", "agent", "judge", "", built.wrote, built.dropped)
    questions.ask(view, built, message, queue, asked)
    # Other clones lack this reflog, and judge nothing that a write has followed.
    if (rewrites := built.rewrites | queue.rewrites()) or meant:
        write.commit(rewrites, message, AGENT)


def _under_marks(view: View) -> Iterator[queries.Replayed]:
    """Find the machine's lines that stood when a removal of them arrived that is only a hash, and so took none out."""
    marks, git, former_ids = queries.unjudged_marks(view.index), view.index.git, cache(view.names.former_ids)
    for doc, text, written in queries.claimed_lines(view.index) if marks else ():
        found = {marks[mark] for mark in removal_marks(former_ids(doc), text) if mark in marks}
        if any(commit != written and git.merge_base(written, commit) == written for commit in found):
            yield queries.Replayed(written, doc, "", text, False)


def _picked_again(git: Git, commits: set[str]) -> set[str]:
    """Choose those that a person picked onto a history that had had them, and so means to have their lines again.

    The log cannot tell: a rebase too lays a copy of a commit over its original.
    """
    if not commits or not (picks := reflog.picks(git)):
        return set()
    replayed = read_commits(git, *commits)
    nonces = {commit.message.nonce for commit in replayed}
    copies = (pick for pick in read_commits(git, *picks) if pick.message.nonce in nonces and pick.parents)
    again = {pick.message.nonce for pick in copies if has_nonce(git, pick.message.nonce, pick.parents[0])}
    return {commit.id for commit in replayed if commit.message.nonce in again}


def put_back(plan: Plan, open: OpenDocument, title: str, text: str, despite: Container[str] = ()) -> None:
    """Restore a person's line that went elsewhere, unless a person removed it in a commit that is not in `despite`."""
    removals = (removal for removal in plan.view.unfiltered.removals(open.doc) if removal.commit not in despite)
    is_removed = gist(text) in (gist(removal.text) for removal in removals)
    marks = removal_marks(plan.view.names.former_ids(open.doc), text)
    is_marked = any(queries.was_consumed(plan.view.index, mark) for mark in marks)
    if not open.draft.saying(text) and not is_removed and not is_marked:
        sections = open.draft.document._sections
        section = next((section for section in sections if section.title == title), None) or open.draft.section(title)
        plan.apply([Effect("add", open, None, open.draft.entry(section, text), Slot(section, None, None))])


def _take_out(plan: Plan, open: OpenDocument, replayed: queries.Replayed, guard: CheckGuard) -> list[MergeQuestion]:
    slot: Slot | None = next((slot for slot in open.draft.saying(replayed.text) if plan.claim(slot)), None)
    if slot is None or (entry := slot.after) is None or (claim := plan.claim(slot)) is None:
        return []
    provenance = provenance_of(plan.view, SideChange(None, entry, claim.origin, claim))
    effect = Effect("add", open, None, entry, slot, None, claim, claim.key)
    if not Gate(plan, guard=guard).undoes_a_removal(effect, provenance):
        return []
    git = plan.view.index.git
    (commit,) = read_commits(git, replayed.commit)
    later = {found.id for found in oldest_first(git, "HEAD", after=next(iter(commit.parents), None))}
    earlier = {removal.commit for removal in plan.view.unfiltered.removals(open.doc)} - later
    if not Gate(plan, guard=guard, commits=earlier).undoes_a_removal(effect, provenance):
        return []
    plan.apply([entries.remove(plan, open, slot)])
    addition = Add(open.doc, slot.section.title, entry.text, claim.key)
    return [MergeQuestion(open.doc, [addition], (BRINGS_BACK,), provenance)]
