"""Report what an erasure removes, in numbers and names."""

from dataclasses import dataclass
from typing import Literal

from brain.erase import verify
from brain.erase.plan import ErasurePlan
from brain.markdown.model import HEADER
from brain.text.normalize import count, one_line, plain


@dataclass(frozen=True)
class Erased:
    """What was erased, or would be.

    `entries` stood in the files, and `earlier_entries` only in history. `files` are the working files that change,
    and `commits` counts those that get a new id. `unreached` names the copies that are left. Only a dry run has
    `lines`, the text of the entries; `commit` is the record.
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
    struck = targets.phrase.redact if targets.phrase else str
    return Erased(
        status="planned" if has_work else "nothing",
        entries=len(current),
        earlier_entries=len(earlier),
        observations=len(targets.observations & {observation.id for observation in survey.observations}),
        proposals=len(plan.scrubber.proposals),
        jobs=len(plan.scrubber.jobs),
        commits=len(plan.commits),
        documents=tuple(map(struck, sorted(plan.documents))),
        files=tuple(struck(path) for path, rewrite in sorted(plan.files.items()) if rewrite.before is not None),
        unreached=tuple(verify.unreached(plan)),
        lines=tuple(f"{entry.doc}: {one_line(entry.text)}" for entry in (*current, *earlier)),
    )
