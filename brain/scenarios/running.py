"""Run a scenario in workspaces of its own, and say what failed."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import indent

from brain.errors import BrainError, explained
from brain.scenarios.actions import Action
from brain.scenarios.loading import Scenario, ScenarioStep, load
from brain.scenarios.probes import Probe
from brain.scenarios.world import World, sensitivities


@dataclass(frozen=True)
class Failure:
    """A step that failed, with the digest that it was given, or else a digest of its subject at that moment."""

    line: int
    day: int
    message: str
    digest: str


@dataclass(frozen=True)
class Outcome:
    name: str
    path: str
    about: str
    adversarial: bool
    probes: int
    failures: tuple[Failure, ...]

    @property
    def passed(self) -> bool:
        return not self.failures

    def explain(self) -> str:
        """Each failure with its place and its digest."""
        return "\n".join(
            f"{self.path}:{f.line}: day {f.day}: {f.message}\n{indent(f.digest or '(an empty digest)', '  | ')}"
            for f in self.failures
        )


def run_scenario(path: str | os.PathLike[str], model: str | None = None, base_url: str | None = None) -> Outcome:
    """Run one file. `model` takes the `answered` probes; a file that is not a scenario raises `BrainError`."""
    file = Path(path)
    scenario = load(file)
    with ExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory(prefix="brain-scenario-", ignore_cleanup_errors=True))
        world = World(stack, scenario.first_day, scenario.tools, model, base_url)
        try:
            world.lay_out(Path(folder), scenario.layouts, scenario.sources)
        except (BrainError, OSError) as error:
            raise BrainError(f"the scenario cannot be set up: {explained(error)}", path=str(file)) from None
        failures = tuple(_play(scenario, world))
    probes = sum(isinstance(step.does, Probe) for step in scenario.steps)
    return Outcome(file.stem, str(file), scenario.about, scenario.adversarial, probes, failures)


def assert_scenario(path: str | os.PathLike[str], model: str | None = None, base_url: str | None = None) -> None:
    """For a test: run one file, and raise `AssertionError` with the digest if it fails."""
    __tracebackhide__ = True
    outcome = run_scenario(path, model, base_url)
    if not outcome.passed:
        raise AssertionError(f"{outcome.about}\n{outcome.explain()}")


def _play(scenario: Scenario, world: World) -> Iterator[Failure]:
    """Run the steps and yield the failures. A failed action ends the run, since later steps depend on it."""
    for step in scenario.steps:
        world.tick()
        try:
            if isinstance(step.does, Action):
                step.does.run(world)
            elif complaints := list(step.does.check(world)):
                yield _failure(world, step, "; ".join(complaints))
        except (BrainError, OSError) as error:
            yield _failure(world, step, explained(error))
            if isinstance(step.does, Action):
                return


def _failure(world: World, step: ScenarioStep, message: str) -> Failure:
    digest = _digest_for(world, vars(step.does)) if world.seen is None else world.seen
    return Failure(step.line, (world.now - world.morning_of(world.start)).days, message, digest)


def _digest_for(world: World, fields: dict[str, object]) -> str:
    query = " ".join(str(fields[name]) for name in ("ask", "topic", "at", "doc", "file") if fields.get(name))
    user = str(fields["user"]) if fields.get("user") else None
    try:
        return world.workspace.digest(query, user=user, sensitivities=sensitivities(bool(fields.get("sensitive")))).text
    except BrainError as error:
        return f"(no digest: {error})"
