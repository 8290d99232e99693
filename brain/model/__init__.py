"""The one place that talks to a language model."""

from brain.model.client import Model
from brain.model.failures import ModelError
from brain.model.reply import Json, Reply, ToolCall

__all__ = ["Json", "Model", "ModelError", "Reply", "ToolCall"]
