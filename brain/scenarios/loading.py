"""Read a scenario file, and check all of it before any of it runs."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, is_dataclass
from datetime import date
from pathlib import Path
from typing import Self

from yaml import MappingNode, Node

from brain.agent.prompting import TOOLS, checked_arguments
from brain.errors import BrainError, NotFound
from brain.importers.files import read_bytes
from brain.markdown.yaml_text import MAX_BYTES, compose, line_of, pairs
from brain.model import ToolCall
from brain.scenarios.actions import ACTIONS, Action, Chat, Day, Observe, Switch
from brain.scenarios.declarations import MAIN, HostTool, Source, WorkspaceSetup, day_of
from brain.scenarios.matching import holds
from brain.scenarios.probes import PROBES, Answered, Called, Probe, Recalled, Written
from brain.scenarios.reader import located, read
from brain.scenarios.script import Call
from brain.validation import check_known

MAX_STEPS = 1000
MAX_WORKSPACES = 10
SHIPPED = Path(__file__).parent / "shipped"
_START = date(2026, 3, 2)
_STEPS = ACTIONS | PROBES


@dataclass(frozen=True)
class ScenarioStep:
    does: Action | Probe
    line: int

    @classmethod
    def from_node(cls, node: Node) -> Self:
        if isinstance(node.value, str):
            check_known(node.value, _STEPS, "unknown step {}")
            given: dict[str, Node] = {node.value: MappingNode("", [], node.start_mark)}
        else:
            given = pairs(node, _STEPS)
        if len(given) != 1:
            raise BrainError(f"a step does one thing, not {len(given)}", "start each with its own dash")
        ((name, value),) = given.items()
        return cls(read(_STEPS[name], value), line_of(node))


@dataclass(frozen=True, kw_only=True)
class Scenario(WorkspaceSetup):
    about: str
    steps: tuple[ScenarioStep, ...]
    adversarial: bool = False
    start: str = _START.isoformat()
    workspaces: dict[str, WorkspaceSetup] = field(default_factory=dict)
    sources: dict[str, Source] = field(default_factory=dict)
    tools: dict[str, HostTool] = field(default_factory=dict)

    @property
    def first_day(self) -> date:
        return day_of(self.start, _START)

    @property
    def layouts(self) -> dict[str, WorkspaceSetup]:
        return {**self.workspaces, MAIN: self}


def scenario_files(*paths: str | os.PathLike[str]) -> list[Path]:
    """List these files and the YAML files under these folders; with no path, the scenarios that ship with brain."""
    found: list[Path] = []
    for path in [Path(path).expanduser() for path in paths] or [SHIPPED]:
        inside = sorted(file for file in path.rglob("*") if file.suffix in (".yaml", ".yml") and file.is_file())
        if not inside and not path.is_file():
            raise NotFound("there is no scenario here", "name a .yaml file, or a folder of them", str(path))
        found += inside or [path]
    return list(dict.fromkeys(found))


def load(path: Path) -> Scenario:
    try:
        node = compose(read_bytes(path, MAX_BYTES), is_plain=True)
        if node is None:
            raise BrainError("the file is empty", "a scenario needs `about` and `steps`")
        scenario: Scenario = read(Scenario, node)
        _check(scenario, {name: line_of(value) for name, value in pairs(node).items()})
    except BrainError as error:
        raise BrainError(error.message, error.hint, str(path), error.line or 1) from None
    return scenario


def _check(scenario: Scenario, lines: dict[str, int]) -> None:
    if len(scenario.steps) > MAX_STEPS:
        raise BrainError(f"there are over {MAX_STEPS:,} steps", line=scenario.steps[MAX_STEPS].line)
    if len(scenario.layouts) > MAX_WORKSPACES:
        raise BrainError(f"there are over {MAX_WORKSPACES} workspaces", line=lines["workspaces"])
    if MAIN in scenario.workspaces:
        raise BrainError(f"{MAIN!r} is the scenario's own workspace", "use another name", line=lines["workspaces"])
    if not any(isinstance(step.does, Probe) for step in scenario.steps):
        raise BrainError("there is no probe, so nothing could fail", f"add {', '.join(PROBES)}", line=lines["steps"])
    with located(lines.get("start", 1)):
        today = scenario.first_day
    said = "\n".join(_texts(scenario))
    for step in scenario.steps:
        with located(step.line):
            today = _check_step(scenario, step.does, today, said)
    for source in scenario.sources.values():
        with located(lines["sources"]):
            check_known(source.workspace, scenario.layouts, "unknown workspace {}")
        for when, version in source.versions.items():
            with located(version.line):
                if day_of(when, scenario.first_day) > today:
                    raise BrainError(f"the clock never reaches the version of {when}", "add a `day` step")


def _check_step(scenario: Scenario, step: Action | Probe, today: date, said: str) -> date:
    """Check one step, and return the day that the clock shows after it."""
    for call in step.calls if isinstance(step, Chat | Answered) else ():
        with located(call.line):
            _check_call(scenario, call)
    for phrase in step.lacks if isinstance(step, Written | Recalled | Called | Answered) else ():
        if not holds(said, phrase):
            raise BrainError(
                f"nothing in the scenario says {phrase!r}, so it is sure to be absent", "check its spelling"
            )
    match step:
        case Switch():
            check_known(step.name, scenario.layouts, "unknown workspace {}")
        case Called():
            check_known(step.tool, scenario.tools, "unknown tool {}")
        case Observe(at=str(when)):
            day_of(when, scenario.first_day)
        case Day():
            if (day := day_of(step.to, scenario.first_day)) < today:
                raise BrainError(f"the clock would go back from {today} to {day}", "back-date an observation with `at`")
            return day
    return today


def _check_call(scenario: Scenario, call: Call) -> None:
    check_known(call.tool, [*TOOLS, *scenario.tools], "unknown tool {}")
    if call.tool in TOOLS:
        checked_arguments(ToolCall("", call.tool, call.arguments))
    else:
        for name in call.arguments:
            check_known(name, scenario.tools[call.tool].takes, "unknown argument {}")


def _texts(value: object) -> Iterator[str]:
    """Yield every text that a scenario puts in: all but its description and what its probes expect."""
    if isinstance(value, Answered):
        value = (value.ask, value.calls)
    elif isinstance(value, Scenario):
        value = {name: inner for name, inner in vars(value).items() if name != "about"}
    elif is_dataclass(value) and not isinstance(value, Probe):
        value = tuple(vars(value).values())
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | tuple):
        for inner in value.items() if isinstance(value, dict) else value:
            yield from _texts(inner)
