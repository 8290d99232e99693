"""The public front. Each method checks its arguments and hands the work to the layer that does it.

A method imports its layer when it is first called, so that a process that only reads starts quickly.
"""

from brain.workspace.front import Workspace

__all__ = ["Workspace"]
