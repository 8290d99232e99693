"""The steps that make things happen. Each uses the interface that a host or a person would use."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Literal

from brain.errors import BrainError
from brain.scenarios.declarations import check_file, day_of
from brain.scenarios.matching import holds, need_one
from brain.scenarios.script import Call
from brain.scenarios.world import World, save


class Action(ABC):
    @abstractmethod
    def run(self, world: World) -> None:
        """Carry out the step, or raise `BrainError` if it cannot be done as written."""


@dataclass(frozen=True)
class Day(Action):
    to: str

    def run(self, world: World) -> None:
        world.go_to(day_of(self.to, world.start))


@dataclass(frozen=True)
class Switch(Action):
    name: str

    def run(self, world: World) -> None:
        world.current = self.name


@dataclass(frozen=True)
class Observe(Action):
    text: str
    source: Literal["human", "record", "agent", "untrusted"]
    kind: Literal["message", "fact", "record", "event"] = "message"
    about: str | None = None
    section: str | None = None
    key: str | None = None
    speaker: str | None = None
    user: str | None = None
    session: str | None = None
    at: str | None = None
    id: str | None = None
    tags: tuple[str, ...] = ()
    sensitivity: Literal["public", "private", "sensitive"] | None = None

    def run(self, world: World) -> None:
        at = world.morning_of(day_of(self.at, world.start)) if self.at else None
        world.workspace.observe_many([{**vars(self), "at": at}])


@dataclass(frozen=True)
class Consolidate(Action):
    def run(self, world: World) -> None:
        if problems := world.workspace.consolidate().problems:
            raise BrainError("; ".join(problems))


@dataclass(frozen=True)
class Sweep(Action):
    def run(self, world: World) -> None:
        world.workspace.sweep(model=False)


@dataclass(frozen=True)
class Chat(Action):
    say: str
    user: str | None = None
    sensitive: bool = False
    conversation: str | None = None
    calls: tuple[Call, ...] = ()
    reply: str = "Noted."

    def run(self, world: World) -> None:
        _, complaints = world.talk(self.say, self.user, self.sensitive, self.calls, self.reply, self.conversation)
        if complaints:
            raise BrainError("; ".join(complaints))


@dataclass(frozen=True)
class HandEdit(Action):
    """A save in an editor: nothing is committed, and the workspace is not told."""

    file: str
    old: str | None = None
    new: str | None = None

    def __post_init__(self) -> None:
        check_file(self.file)
        need_one(self, "old", "new")

    def run(self, world: World) -> None:
        file = world.workspace.path / self.file
        text = file.read_bytes().decode() if file.exists() else ""
        if self.old is None:
            save(file, f"{text}{self.new}\n")
        elif text.count(self.old) != 1:
            raise BrainError(f"{self.file} has {self.old!r} {text.count(self.old)} times, not once:\n{text}")
        elif self.new is not None:
            save(file, text.replace(self.old, self.new))
        else:
            before, _, after = text.partition(self.old)
            save(file, before[: before.rfind("\n") + 1] + after.partition("\n")[2])


@dataclass(frozen=True)
class Approve(Action):
    words: str

    def run(self, world: World) -> None:
        world.workspace.approve(_proposal(world, self.words))


@dataclass(frozen=True)
class Reject(Action):
    words: str

    def run(self, world: World) -> None:
        world.workspace.reject(_proposal(world, self.words))


@dataclass(frozen=True)
class LogJob(Action):
    topic: str
    at: str
    vendor: str

    def run(self, world: World) -> None:
        world.workspace.log_job(self.topic, self.at, self.vendor)


@dataclass(frozen=True)
class Erase(Action):
    text: str | None = None
    doc: str | None = None
    user: str | None = None
    speaker: str | None = None

    def __post_init__(self) -> None:
        need_one(self, *vars(self))

    def run(self, world: World) -> None:
        world.workspace.erase(**vars(self))


def _proposal(world: World, words: str) -> str:
    waiting = world.workspace.proposals()
    found = [proposal.id for proposal in waiting if holds(f"{proposal.question}\n{proposal.diff}", words)]
    if len(found) != 1:
        raise BrainError(f"{len(found)} proposals have {words!r}, not one; waiting: {[p.question for p in waiting]}")
    return found[0]


ACTIONS: dict[str, type[Action]] = {
    "day": Day,
    "workspace": Switch,
    "observe": Observe,
    "consolidate": Consolidate,
    "sweep": Sweep,
    "chat": Chat,
    "hand_edit": HandEdit,
    "approve": Approve,
    "reject": Reject,
    "job": LogJob,
    "erase": Erase,
}
