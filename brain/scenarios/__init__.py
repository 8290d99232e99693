"""Scripted days in the life of a memory, with probes of what it must then write, recall, decide and answer."""

from brain.scenarios.loading import scenario_files
from brain.scenarios.running import Failure, Outcome, assert_scenario, run_scenario

__all__ = ["Failure", "Outcome", "assert_scenario", "run_scenario", "scenario_files"]
