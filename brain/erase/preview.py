"""List all that an erasure changes beside the entries, for a person to confirm.

No line has a commit's id or a count in it, so a line is new only if there is more to erase.
"""

from collections.abc import Iterator
from pathlib import Path

from brain.erase.plan import ErasurePlan
from brain.markdown.model import HEADER
from brain.store.commits import Message
from brain.store.observation import Observation
from brain.store.repository import read_objects
from brain.text.normalize import one_line

_ALWAYS = "git's reflogs and unreachable objects, the caches, and the receipts but for their counts"


def changes(plan: ErasurePlan) -> tuple[str, ...]:
    observations = {o.id: o for o in plan.survey.observations if o.id in plan.targets.observations}
    said = map(observation_line, sorted(observations.values(), key=lambda o: (o.received, o.id)))
    others = dict.fromkeys((*_in_files(plan), *_in_commits(plan), *_in_refs(plan), _ALWAYS))
    return tuple(map(one_line, (*said, *others)))


def observation_line(o: Observation) -> str:
    fields = {"by": o.speaker, "of user": o.user, "about": o.about, "under": o.section, "in session": o.session}
    whose = "".join(f" {word} {value}" for word, value in fields.items() if value)
    tags = "".join(f" #{tag}" for tag in (*o.tags, *(["sensitive"] if o.sensitivity == "sensitive" else ())))
    return one_line(f"observation{whose}: {o._statement()}{tags}")


def _in_files(plan: ErasurePlan) -> Iterator[str]:
    survey, scrubber = plan.survey, plan.scrubber
    for entry in survey.entries.values():
        if entry.section == HEADER and entry.id in plan.targets.entries and not plan.targets.quotes:
            yield f"header of {entry.doc}: {entry.text}"
    yield from (f"in {path}: {line.strip()}" for path, line in scrubber.struck)
    yield from (f"file name: {old} becomes {new}" for old, new in scrubber.renamed.items())
    questions = {proposal.id: proposal.question for proposal in survey.proposals}
    yield from (f"proposal {path}: {questions.get(Path(path).stem, '')}" for path in sorted(scrubber.proposals))
    yield from (f"job: {row}" for row in sorted(scrubber.jobs))


def _in_commits(plan: ErasurePlan) -> Iterator[str]:
    for commit in plan.survey.commits:
        if (reworded := plan.commits.get(commit.id)) and reworded.message is not None:
            old, new = commit.message, Message.parse(reworded.message.decode(errors="replace"))
            if (old.subject, old.reason) != (new.subject, new.reason):
                yield f"commit message: {old.subject} {old.reason}"
    signed = [id for id, reworded in plan.commits.items() if reworded.people]
    for found in read_objects(plan.survey.git, signed, "reading authors"):
        yield from (f"author: {person}" for _, person in plan.messages.erased_people(found.data.partition(b"\n\n")[0]))


def _in_refs(plan: ErasurePlan) -> Iterator[str]:
    refs = plan.survey.refs
    for name, found in zip(refs, read_objects(plan.survey.git, list(refs.values()), "reading refs"), strict=True):
        if plan.scrubber.holds(short := name.split("/", 2)[-1]):
            yield f"name of a branch or tag: {short}"
        if found.kind == "tag":
            header, _, message = found.data.partition(b"\n\n")
            yield from (f"author: {person}" for _, person in plan.messages.erased_people(header))
            if plan.messages.of_object(message) != message:
                yield f"message of the tag {short}: {message.decode(errors='replace')}"
