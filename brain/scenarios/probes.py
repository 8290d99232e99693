"""The steps that check what must be written, recalled, left out, decided or answered."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from brain.errors import BrainError
from brain.recall.render import FENCE_CLOSE, FENCE_OPEN
from brain.scenarios.matching import compare, holds, need_one
from brain.scenarios.script import Call
from brain.scenarios.world import World, sensitivities

_FENCED = re.compile(rf"^{re.escape(FENCE_OPEN)}$(.*?)^{FENCE_CLOSE}$", re.DOTALL | re.MULTILINE)
_SEARCH_HITS = 50


class Probe(ABC):
    # A probe must be given one of these fields, or it could not fail.
    needs: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.needs:
            need_one(self, *self.needs)

    @abstractmethod
    def check(self, world: World) -> Iterator[str]:
        """Yield each way in which the memory falls short."""


@dataclass(frozen=True)
class Written(Probe):
    doc: str | None = None
    has: tuple[str, ...] = ()
    lacks: tuple[str, ...] = ()
    origin: Literal["hand", "stated", "record", "inferred"] | None = None
    entries: int | None = None

    def __post_init__(self) -> None:
        need_one(self, "has", "lacks", "entries")
        if self.origin:
            need_one(self, "has")

    def check(self, world: World) -> Iterator[str]:
        workspace, what = world.workspace, self.doc or "the workspace"
        docs = [self.doc] if self.doc else [listing.id for listing in workspace.documents()]
        entries = [entry for doc in docs for entry in workspace.read(doc).entries]
        yield from compare(what, "\n".join(entry.text for entry in entries), self.has, self.lacks)
        for entry in entries:
            if self.origin not in (None, entry.origin) and any(holds(entry.text, phrase) for phrase in self.has):
                yield f"{entry.text!r} is {entry.origin}, not {self.origin}"
        if self.entries not in (None, len(entries)):
            yield f"{what} has {len(entries)} entries, not {self.entries}"


@dataclass(frozen=True)
class Recalled(Probe):
    query: str = ""
    about: tuple[str, ...] = ()
    user: str | None = None
    sensitive: bool = False
    budget: int | None = None
    has: tuple[str, ...] = ()
    lacks: tuple[str, ...] = ()
    fenced: tuple[str, ...] = ()
    needs = ("has", "lacks", "fenced")

    def check(self, world: World) -> Iterator[str]:
        workspace, levels = world.workspace, sensitivities(self.sensitive)
        digest = workspace.digest(self.query, self.about, self.user, self.budget, sensitivities=levels)
        world.seen = digest.text
        if digest.degraded:
            yield f"there was no digest: {'; '.join(digest.warnings)}"
        yield from compare("the digest", digest.text, lacks=self.lacks)
        yield from compare("the digest's trusted part", _FENCED.sub("", digest.text), self.has, self.fenced)
        yield from compare("the digest's fenced part", "\n".join(_FENCED.findall(digest.text)), self.fenced)
        # What merely found no room in the digest is not left out: the model's next search would bring it.
        if self.query and (unseen := [phrase for phrase in self.lacks if not holds(digest.text, phrase)]):
            hits = workspace.search(self.query, _SEARCH_HITS, self.user, levels)
            yield from compare("a search", "\n".join(hit.text for hit in hits), lacks=unseen)


@dataclass(frozen=True)
class Routed(Probe):
    topic: str
    at: str | None = None
    when: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    choice: str | None = None
    basis: Literal["rule", "nobody", "banned", "history", "none", "unreadable"] = "rule"

    def __post_init__(self) -> None:
        if (self.choice is None) == (self.basis in ("rule", "history")):
            raise BrainError(f"the basis {self.basis} {'has no' if self.choice else 'needs a'} choice")

    def check(self, world: World) -> Iterator[str]:
        route = world.workspace.route(self.topic, self.at, self.when, exclude=self.exclude)
        choice = route.choice.name if route.choice else None
        if (choice, route.basis) != (self.choice, self.basis):
            yield f"the route is {choice} by {route.basis}, not {self.choice} by {self.basis}: {route.summary}"


@dataclass(frozen=True)
class Approved(Probe):
    topic: str
    answer: Literal["required", "not_required", "depends", "unknown"]
    at: str | None = None
    amount: str | None = None
    emergency: bool = False

    def check(self, world: World) -> Iterator[str]:
        approval = world.workspace.approval(self.topic, self.at, self.amount, self.emergency)
        if approval.answer != self.answer:
            yield f"the answer is {approval.answer}, not {self.answer}: {approval.summary}"


@dataclass(frozen=True)
class InReview(Probe):
    count: int | None = None
    has: tuple[str, ...] = ()
    needs = ("count", "has")

    def check(self, world: World) -> Iterator[str]:
        waiting = world.workspace.proposals()
        yield from compare("the review", "\n".join(f"{p.question}\n{p.diff}" for p in waiting), self.has)
        if self.count not in (None, len(waiting)):
            yield f"{len(waiting)} proposals wait, not {self.count}: {[p.question for p in waiting]}"


@dataclass(frozen=True)
class Called(Probe):
    tool: str
    times: int | None = None
    has: tuple[str, ...] = ()
    lacks: tuple[str, ...] = ()
    needs = ("times", "has", "lacks")

    def check(self, world: World) -> Iterator[str]:
        sent = world.sent[self.tool]
        yield from compare(f"what {self.tool} was given", "\n".join(sent), self.has, self.lacks)
        if self.times not in (None, len(sent)):
            yield f"{self.tool} was called {len(sent)} times, not {self.times}"


@dataclass(frozen=True)
class Answered(Probe):
    """Checks the agent's answer. Its words cannot be scripted, or the scenario would be compared with itself."""

    ask: str
    user: str | None = None
    sensitive: bool = False
    calls: tuple[Call, ...] = ()
    has: tuple[str, ...] = ()
    lacks: tuple[str, ...] = ()
    needs = ("has", "lacks")

    def check(self, world: World) -> Iterator[str]:
        answer, complaints = world.talk(self.ask, self.user, self.sensitive, self.calls, None)
        yield from complaints
        for complaint in compare("the answer", answer, self.has, self.lacks):
            yield complaint if answer == world.seen else f"{complaint}: {answer!r}"


PROBES: dict[str, type[Probe]] = {
    "written": Written,
    "recalled": Recalled,
    "route": Routed,
    "approval": Approved,
    "review": InReview,
    "called": Called,
    "answered": Answered,
}
