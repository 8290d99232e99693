"""Report what an erasure removes, in numbers and names."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Literal

from brain.erase import preview, verify
from brain.erase.plan import ErasurePlan
from brain.errors import Conflict
from brain.markdown.model import HEADER
from brain.text.normalize import count, one_line, plain


@dataclass(frozen=True)
class Erased:
    """What was erased, or would be.

    `entries` stood in the files, and `earlier_entries` only in history. `files` are the working files that change,
    and `commits` counts those that get a new id. `unreached` names the copies that are left. Only a dry run has
    `lines`, the text of the entries, and `changes`, which lists all else: observations, headings, names, authors and
    commit messages. `commit` is the record.
    """

    status: Literal["erased", "planned", "nothing"]
    entries: int
    earlier_entries: int
    observations: int
    proposals: int
    jobs: int
    commits: int
    documents: tuple[str, ...]
    files: tuple[str, ...]
    unreached: tuple[str, ...]
    lines: tuple[str, ...] = ()
    commit: str | None = None
    changes: tuple[str, ...] = ()

    @property
    def summary(self) -> str:
        counts = {
            "entry": self.entries,
            "earlier entry": self.earlier_entries,
            "document": len(self.documents),
            "observation": self.observations,
            "proposal": self.proposals,
            "job": self.jobs,
        }
        taken = ", ".join(count(number, noun) for noun, number in counts.items() if number) or "no whole entry"
        return f"{taken}; {count(len(self.files), 'file')} changed, {count(self.commits, 'commit')} rewritten"


def report(plan: ErasurePlan, has_work: bool) -> Erased:
    survey, targets = plan.survey, plan.targets
    going = [e for e in survey.entries.values() if e.id in targets.entries and (e.section != HEADER or targets.quotes)]
    current = [entry for entry in going if entry.id in survey.current]
    # An entry that moved had several ids, and is one entry.
    moved = (entry for entry in going if not plan.lineage.same(entry.id) & survey.current)
    earlier = list({(min(plan.lineage.same(entry.id)), plain(entry.text)): entry for entry in moved}.values())
    return Erased(
        status="planned" if has_work else "nothing",
        entries=len(current),
        earlier_entries=len(earlier),
        observations=len(targets.observations & {observation.id for observation in survey.observations}),
        proposals=len(plan.scrubber.proposals),
        jobs=len(plan.scrubber.jobs),
        commits=len(plan.commits),
        documents=tuple(sorted(plan.documents)),
        files=tuple(path for path, rewrite in sorted(plan.files.items()) if rewrite.before is not None),
        unreached=tuple(verify.unreached(plan, has_work)),
        lines=tuple(f"{entry.doc}: {one_line(entry.text)}" for entry in (*current, *earlier)),
        changes=preview.changes(plan) if has_work else (),
    )


def without_text(planned: Erased, plan: ErasurePlan) -> Erased:
    """Take what was erased out of a report, which may be logged."""
    struck = plan.targets.phrase.redact if plan.targets.phrase else str
    documents, files = (tuple(map(struck, names)) for names in (planned.documents, planned.files))
    return replace(planned, documents=documents, files=files, lines=(), changes=())


def refuse_more(planned: Erased, confirmed: Erased) -> None:
    """Refuse a plan that takes anything which the confirmed preview did not show."""
    now, then = (Counter((*shown.lines, *shown.changes, *shown.documents)) for shown in (planned, confirmed))
    if now - then or planned.observations > confirmed.observations:
        raise Conflict(
            "there is more to erase than the preview showed, so the erasure was stopped",
            "preview it again",
            kind="erasure_grew",
        )
