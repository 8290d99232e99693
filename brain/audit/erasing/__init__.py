"""Erasing: taking something out of the memory, its history and everything derived from them."""

from brain.audit.erasing.report import Erased
from brain.audit.erasing.run import erase

__all__ = ["Erased", "erase"]
