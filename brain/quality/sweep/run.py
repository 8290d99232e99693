"""The sweep: finding lines that a newer one contradicts, and asking a person about each. It changes no document."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from typing import Literal

from brain.editing import review
from brain.editing.handle import Handle, plain_errors
from brain.editing.plan import Plan
from brain.editing.provenance import Provenance
from brain.editing.resolve import apply_all
from brain.editing.review_queue import ReviewQueue
from brain.editing.writer import WriteTransaction
from brain.errors import BrainError
from brain.index.access import OWNER
from brain.index.view import View
from brain.markdown.operations import Remove
from brain.model import Model
from brain.model.choice import chosen
from brain.quality.sweep.conflicts import Comparer, Contradiction, How
from brain.quality.sweep.kept import Kept
from brain.quality.sweep.model import Opinion, consult
from brain.quality.sweep.statements import Statement, by_subject
from brain.store.commits import Message
from brain.store.git import Identity
from brain.store.log import summaries
from brain.store.receipts import read_receipts
from brain.text.normalize import count, one_line

AUTHOR = Identity("sweep", "sweep@brain.invalid")
_INTERVAL = timedelta(weeks=1)
# Review must stay small. The rest are asked about as these are settled.
_MAX_OPEN = 20
_MAX_QUOTE_CHARS = 200
_SPEAKERS = {"record": "a record", "inferred": "a later inference"}


@dataclass(frozen=True)
class Finding:
    """An entry, and the better founded statement that contradicts it. `proposal` is the open one for that entry."""

    id: str
    doc: str
    text: str
    against: str
    how: How
    proposal: str | None


@dataclass(frozen=True)
class Swept:
    """A sweep's result: `checked` counts entries; `findings` are all that stand, `proposals` those it opened."""

    checked: int
    findings: tuple[Finding, ...]
    proposals: tuple[str, ...] = ()
    calls: int = 0
    problems: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    commit: str | None = None

    @property
    def found(self) -> int:
        return len(self.findings)


def sweep(
    handle: Handle,
    model: str | Model | Literal[False] | None = None,
    base_url: str | None = None,
    api_key: str | None = None,
    stop: Callable[[], bool] = lambda: False,
) -> Swept:
    handle.refuse_past()
    with plain_errors():
        connect = chosen(handle.index.config, model, base_url, api_key)
    groups, conflicts = handle.read(OWNER, _survey)
    opinion = Opinion()
    if connect:
        opinion = consult(handle, groups, connect, stop)
        conflicts += handle.read(OWNER, partial(_weighed, opinion))
    checked = sum(bool(statement.entry) for group in groups for statement in group)
    swept = handle.write(OWNER, partial(_raise, conflicts, checked)) if conflicts else Swept(checked, ())
    handle.read(OWNER, lambda view: view.leave_receipt("sweep", [], checked=checked, found=swept.found))
    warnings = (*swept.warnings, *opinion.warnings)
    return replace(swept, calls=opinion.calls, problems=tuple(opinion.problems), warnings=warnings)


def _survey(view: View) -> tuple[list[list[Statement]], list[Contradiction]]:
    view.index.rescan()
    groups, comparer = by_subject(view), Comparer(view)
    return groups, [found for group in groups if len(group) > 1 for found in comparer.within(group)]


def _weighed(opinion: Opinion, view: View) -> list[Contradiction]:
    comparer = Comparer(view)
    pairs = (pair for pair in opinion.pairs if all(statement.still_stands(view) for statement in pair))
    return [found for pair in pairs for found in comparer.between(*pair)]


def _raise(conflicts: Sequence[Contradiction], checked: int, write: WriteTransaction) -> Swept:
    view, queue = write.view, ReviewQueue(write.view)
    review.close_stale(view, queue, AUTHOR.name)
    waiting = {target.entry: proposal.id for proposal in queue.open.values() for target in proposal.targets}
    room = _MAX_OPEN - sum(proposal.author == AUTHOR.name for proposal in queue.open.values())
    kept = Kept(view)
    findings: dict[str, Finding] = {}
    for conflict in conflicts:
        entry = conflict.stale.entry
        stands = conflict.stale.still_stands(view) and conflict.newer.still_stands(view)
        if entry and stands and entry.id not in findings and not kept.covers(conflict):
            id = waiting.get(entry.id) or (_propose(view, queue, conflict) if len(queue.added()) < room else None)
            findings[entry.id] = Finding(entry.id, entry.doc, entry.text, conflict.newer.text, conflict.how, id)
    opened, commit = tuple(proposal.id for proposal in queue.added()), None
    if rewrites := queue.rewrites():
        subject = f"Ask about {count(len(opened), 'contradicted line')}" if opened else "Close stale proposals"
        commit = write.commit(rewrites, Message(subject, source="agent", action="sweep"), AUTHOR, journal=True)
    if unasked := sum(finding.proposal is None for finding in findings.values()):
        findings_left = count(unasked, "finding")
        write.warnings.append(f"{findings_left} must wait for a later sweep; settle the open proposals first")
    return Swept(checked, tuple(findings.values()), opened, warnings=tuple(write.warnings), commit=commit)


def _propose(view: View, queue: ReviewQueue, conflict: Contradiction) -> str | None:
    stale, newer = conflict.stale, conflict.newer
    cited = (o for o in map(view.observations.get, newer.evidence) if o and o.user in (None, stale.user))
    plan, provenance = Plan(view), Provenance("inferred", view.now, tuple(cited))
    operations = [Remove(stale.source.id)]
    try:
        apply_all(plan, operations, provenance)
    except BrainError:
        return None  # Its file is broken, which lint reports.
    speaker = _SPEAKERS.get(newer.origin, "another line")
    # Whoever may see the doubted line gets the question, and may not be allowed the other.
    says = f"says {_quote(newer.text)}" if newer.is_open(view) else "that is not shown here says otherwise"
    question = f"In {plan.effects[0].open.doc}, remove {_quote(stale.text)}? {speaker.capitalize()} {says}."
    reason = f"{'a model found that ' if conflict.how == 'model' else ''}{speaker} contradicts it"
    proposal = queue.offer(operations, plan.effects, (reason,), provenance, AUTHOR.name, "", question)
    return proposal.id if proposal else None


def _quote(text: str) -> str:
    line = one_line(text)
    return f'"{line if len(line) <= _MAX_QUOTE_CHARS else line[: _MAX_QUOTE_CHARS - 1] + "…"}"'


def is_due(handle: Handle) -> bool:
    """Whether a week has passed since this machine's last sweep, and since the workspace was made."""
    index, now = handle.index, handle.now()
    sweeps = [receipt.at for receipt in read_receipts(index.root, now - _INTERVAL) if receipt.kind == "sweep"]
    born = min(commit.at for commit in summaries(index.git, "HEAD", roots=True))
    return not any(now - _INTERVAL < at <= now for at in (*sweeps, born))
