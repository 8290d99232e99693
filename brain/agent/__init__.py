"""A conversation in which a model uses and edits a workspace."""

from brain.agent.loop import Agent
from brain.agent.turn import Turn

__all__ = ["Agent", "Turn"]
