"""Memory inside a conversation: `Agent` runs the model itself, and `Session` serves a host that does."""

from brain.agent.host_tools import Tool
from brain.agent.loop import Agent
from brain.agent.session import Session
from brain.agent.turn import Turn

__all__ = ["Agent", "Session", "Tool", "Turn"]
