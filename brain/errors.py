"""Errors that say where the fault is and what to do next."""

from dataclasses import dataclass


def _locate(message: str, path: str | None, line: int | None) -> str:
    place = f"{path}:{line}" if path and line else path
    return f"{place}: {message}" if place else message


@dataclass(frozen=True)
class Problem:
    """A fault in a file, reported beside the results that still loaded."""

    path: str
    line: int
    message: str
    hint: str = ""
    # For a rule that was not understood: the canonical lines that it probably means.
    fix: str | None = None

    def __str__(self) -> str:
        return _locate(self.message, self.path, self.line)


class BrainError(Exception):
    """Base of every error that brain raises on purpose.

    `kind` names the fault for a program, which should not read `message`. More kinds may come.
    """

    kind = "invalid"

    def __init__(
        self,
        message: str,
        hint: str = "",
        path: str | None = None,
        line: int | None = None,
        kind: str = "",
        **facts: str,
    ) -> None:
        super().__init__(message, hint, path, line)
        self.message = message
        self.hint = hint
        self.path = path
        self.line = line
        self.kind = kind or self.kind
        # What the message quotes, for an entry point that words this kind in its own way.
        self._facts = facts

    def __str__(self) -> str:
        return _locate(self.message, self.path, self.line)

    def _as_problem(self, path: str = "", line: int = 1) -> Problem:
        """The same fault as a report; `path` and `line` stand in where the error has no place of its own."""
        return Problem(self.path or path, self.line or line, self.message, self.hint)


class Conflict(BrainError):
    """The memory changed since it was read: read it again, then retry."""

    kind = "conflict"


class NotFound(BrainError):
    """No document, entry, proposal or commit has that name."""

    kind = "not_found"


class Busy(BrainError):
    """Another writer, or a git operation of a person's, holds the workspace."""

    kind = "busy"


def explained(error: Exception) -> str:
    """Any error on one line with its hint, for a list of problems or a log."""
    if not isinstance(error, BrainError):
        return f"{type(error).__name__}: {error}"
    return f"{error} ({error.hint})" if error.hint else str(error)
