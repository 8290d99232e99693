"""Put every pending fact through the gate, and make one commit with the ids that were consumed."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from brain.consolidation.archive import drop_expired, keep_to_caps
from brain.consolidation.echo import Echoes
from brain.consolidation.filing import home_of, with_day, with_speaker
from brain.consolidation.habits import learn_habits
from brain.consolidation.patterns import notice_new_parents, notice_patterns
from brain.consolidation.pruning import prune_as_set
from brain.consolidation.spoken_rules import spoken_rule
from brain.editing import documents, entries, review, rules
from brain.editing.changeset import Changeset, plan_batch
from brain.editing.edit import plan_warnings
from brain.editing.hand_edits import uncommitted_removals
from brain.editing.plan import Built, Effect
from brain.editing.provenance import Provenance
from brain.editing.writer import WriteTransaction
from brain.errors import BrainError, explained
from brain.index import gaps
from brain.index.snapshot import Removal
from brain.index.view import View
from brain.markdown.diff import text_diff
from brain.markdown.ids import WORKSPACE, id_of, is_document
from brain.markdown.operations import Add, Create, Operation
from brain.markdown.sections import RULE_KINDS
from brain.progress import batches
from brain.store.commits import Message
from brain.store.git import Identity
from brain.store.observation import Observation
from brain.text.encoding import decode
from brain.text.normalize import count, with_tag

AUTHOR = Identity("consolidation", "consolidation@brain.invalid")
_MAX_SUGGESTIONS = 20
# What a run is to do. It may be called again with a fresh run, so it changes nothing else.
Work = Callable[["Run"], None]


@dataclass(frozen=True)
class Consolidated:
    """What a run did, or would do. The observations behind `problems` stay pending.

    `documents` are those that changed; `calls` and `tokens` are what a model was asked and used.
    """

    consumed: int
    applied: int
    unchanged: int
    dropped: int
    proposals: tuple[str, ...]
    problems: tuple[str, ...]
    warnings: tuple[str, ...]
    diff: str
    commit: str | None = None
    documents: tuple[str, ...] = ()
    calls: int = 0
    tokens: int = 0


def preview(view: View, work: Work | None = None) -> Consolidated:
    run, built = _planned(view, uncommitted_removals(view), work)
    report = run.report(built)
    return replace(report, warnings=(*gaps.history_warnings(view.index), *report.warnings))


def consolidate(write: WriteTransaction, work: Work | None = None) -> Consolidated:
    run, built = _planned(write.view, (), work)
    report, changes = run.report(built), run.changes
    title = f"Consolidate {count(report.consumed, 'observation')}" if report.consumed else "Tidy up"
    message = Message(changes.subject(title), source="agent", action="consolidate")
    commit = changes.commit(write, built, message, journal=True)
    warnings = (*write.warnings, *plan_warnings(run.plan, built), *report.warnings, *prune_as_set(write))
    return replace(report, commit=commit, warnings=warnings)


def _planned(view: View, uncommitted: Sequence[Removal], work: Work | None) -> tuple["Run", Built]:
    """Plan a run. A document that cannot take its lines holds up its own facts and no others."""
    pending = [] if work else list(view.observations.pending())
    doubtful = gaps.waiting_facts(view.index)
    if gaps.is_shallow(view.index):
        # The rest can wait for the history, which is better than asking a person about each.
        pending, doubtful = [o for o in pending if o.source == "human" and o.kind != "event"], []
    blocked: dict[str, BrainError] = {}

    def fill(changes: Changeset) -> Run:
        run = Run(changes, blocked)
        for fact in doubtful:
            run.take(fact)
        if work:
            work(run)
        else:
            run.take_all(pending)
        notice_patterns(view, changes.queue)
        changes.consumed += [*run.consumed, *notice_new_parents(changes.plan, changes.queue)]
        return run

    while True:
        try:
            _, built, run = plan_batch(view, AUTHOR, fill, uncommitted)
        except BrainError as error:
            if not error.path or not is_document(error.path) or id_of(error.path) in blocked:
                raise
            blocked[id_of(error.path)] = error
        else:
            return run, built


class Run:
    """Files observations into a changeset, and counts what became of them."""

    def __init__(self, changes: Changeset, blocked: dict[str, BrainError]) -> None:
        self.changes = changes
        self.plan = changes.plan
        self.consumed: list[str] = []
        # Messages that an earlier run consumed, and that a model has read in this one.
        self.read_late: list[str] = []
        self.outcomes: Counter[str] = Counter()
        self._blocked = blocked
        self._echoes = Echoes(self.plan.view)
        self._problems: list[str] = []
        self._warnings: list[str] = []
        self._guesses = 0
        review.close_stale(self.plan.view, changes.queue)

    def take_all(self, pending: list[Observation]) -> None:
        for batch in batches(pending, 200, "consolidating"):
            for observation in batch:
                self.take(observation)
        self.tend(pending)

    def tend(self, pending: Sequence[Observation]) -> None:
        self._warnings += learn_habits(self.changes, pending)
        drop_expired(self.plan)
        self._warnings += keep_to_caps(self.plan)

    def take(self, observation: Observation) -> None:
        try:
            if observation._is_claim and self._echoes.is_echo(observation):
                self.outcomes["unchanged"] += 1
            elif observation._is_claim:
                self.outcomes[self.file(observation)] += 1
            elif observation.kind == "message" and observation.source == "human":
                self.outcomes.update(self._hear(observation))
        except entries.Superseded:
            self.outcomes["unchanged"] += 1
        except BrainError as error:
            self._problems.append(f"observation {observation.id}: {explained(error)}")
            return
        self.consumed.append(observation.id)

    def _hear(self, message: Observation) -> Iterator[str]:
        """A rule from one user's private message is asked about, since it would hold for everybody."""
        plan = self.plan
        spoken = spoken_rule(plan.book, message.text)
        if spoken is None:
            return
        with suppress(BrainError):  # A message is not a claim: if it cannot be placed, it stays a message.
            open = documents.open_document(plan, spoken.place or message.about or WORKSPACE)
            doubts: tuple[str, ...] = () if spoken.is_certain else ("it may not have been meant as a lasting rule",)
            doubts += ("it was said in one user's own conversation",) if message.user else ()
            for rule in spoken.rules if plan.book.vendors.is_place(open.doc) else ():
                section = plan.view.config.section_for(rule.kind, (s.title for s in open.draft.document._sections))
                fact = replace(message, text=str(rule), about=open.doc, section=section, key=None, user=None)
                yield self.file(fact, doubts)

    def file(self, observation: Observation, doubts: tuple[str, ...] = ()) -> str:
        plan, provenance = self.plan, Provenance(observation.origin, observation.at, (observation,))
        home = home_of(plan, observation)
        operations: list[Operation] = []
        effects: list[Effect] = []
        if isinstance(home, Create):
            operations.append(home)
            effects += documents.create(plan, home, provenance)
        open = effects[0].open if effects else documents.open_document(plan, home.id or "")
        if open.doc in self._blocked:
            raise self._blocked[open.doc]
        text, config = _tagged(observation), plan.view.config
        noted = with_day(with_speaker(text, observation), observation, config.zone)
        if noted != text and config.section_kind(observation.section or "") not in RULE_KINDS:
            text = text if rules.rule_section(plan.book, open.draft, text) else noted
        effects += entries.add(plan, open, observation.section, text, observation.key, provenance)
        changed = (effect.slot.section.title for effect in effects if effect.slot and effect.action != "confirm")
        operations.append(Add(open.doc, observation.section or next(changed, ""), text, observation.key))
        outcome = self.changes.submit(effects, provenance, operations, doubts).outcome
        is_guess = isinstance(home, Create) and not home.user and observation.about != WORKSPACE
        if is_guess and observation.about and outcome == "applied":
            self._suggest(open.doc, observation.about)
        return outcome

    def _suggest(self, doc: str, about: str) -> None:
        self._guesses += 1
        near = self.plan.view.names.near(about, cutoff=0.8) if self._guesses <= _MAX_SUGGESTIONS else []
        if near:
            self._warnings.append(f"{about!r} is now the new document {doc}; if it meant {near[0]}, merge the two")

    def report(self, built: Built) -> Consolidated:
        diffs = []
        for path, rewrite in sorted(built.rewrites.items()):
            versions = (None if data is None else decode(data, path)[0] for data in (rewrite.before, rewrite.after))
            diffs.append(text_diff(path, *versions))
        return Consolidated(
            consumed=len(self.consumed) + len(self.read_late),
            applied=self.outcomes["applied"],
            unchanged=self.outcomes["unchanged"],
            dropped=self.outcomes["dropped"],
            proposals=tuple(proposal.id for proposal in self.changes.queue.added()),
            problems=tuple(self._problems),
            warnings=tuple(self._warnings),
            diff="".join(diffs),
            documents=tuple(sorted(map(id_of, built.rewrites))),
        )


def _tagged(observation: Observation) -> str:
    text = observation.text
    for tag in ("pinned", "public"):
        text = with_tag(text, tag) if tag in (*observation.tags, observation.sensitivity) else text
    return text
