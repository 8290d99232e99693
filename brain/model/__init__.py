"""The one place that talks to a language model."""

from brain.model.client import Model
from brain.model.failures import ModelError, TooLong
from brain.model.reply import Json, Reply, ToolCall

__all__ = ["Json", "Model", "ModelError", "Reply", "TooLong", "ToolCall"]
