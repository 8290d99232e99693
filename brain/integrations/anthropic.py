"""A backend for the memory tool of the `anthropic` SDK."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from anthropic.tools import ToolError
from anthropic.tools.memory import BetaAbstractMemoryTool

from brain.agent.prompting import for_model
from brain.editing.edit import Change
from brain.errors import BrainError
from brain.importers.wrapping import unwrapped, wrapped
from brain.integrations.files import File
from brain.markdown.ids import WORKSPACE, is_document, new_id
from brain.markdown.operations import Operation
from brain.text.normalize import split_lines
from brain.validation import number, one_of, typed
from brain.workspace import Workspace

__all__ = ["MemoryTool"]

_ROOT = "/memories"
_MAX_FILE_CHARS = 100_000
_VIEW_CHARS = 16_000
_MAX_LISTED = 300
_SYSTEM_FILES = ("brain.toml", "checks.yaml")
_TEXT = typed(str, "a string")
_ARGUMENTS = {
    "view": {"path": _TEXT, "view_range": typed(list | None, "a list")},
    "create": {"path": _TEXT, "file_text": _TEXT},
    "str_replace": {"path": _TEXT, "old_str": _TEXT, "new_str": typed(str | None, "a string")},
    "insert": {"path": _TEXT, "insert_line": number("a line number, or 0 for the top", least=0), "insert_text": _TEXT},
    "delete": {"path": _TEXT},
    "rename": {"old_path": _TEXT, "new_path": _TEXT},
}


class MemoryTool(BetaAbstractMemoryTool):
    """`/memories/x.md` is the workspace's `x.md`. Every edit is a gated commit, and sensitive lines stay hidden."""

    def __init__(
        self, workspace: Workspace, on_change: Callable[[Change], object] | None = None, **options: Any
    ) -> None:
        super().__init__(**options)
        self._view = workspace.view()
        self._on_change = on_change

    def call(self, input: object) -> str:
        given: Mapping[str, Any] = input if isinstance(input, Mapping) else {}
        try:
            one_of(*_ARGUMENTS).check("The command", command := given.get("command", ""))
            for name, expected in _ARGUMENTS[command].items():
                expected.check(name, given.get(name), f"{command} takes {', '.join(_ARGUMENTS[command])}")
            return str(getattr(self, f"_{command}_command")(*map(given.get, _ARGUMENTS[command])))
        except BrainError as error:
            raise ToolError(for_model(error)) from None

    def view(self, command: object) -> str:
        return self.call(vars(command))

    # The SDK wants a method for each command, though each of its command objects names itself.
    create = str_replace = insert = delete = rename = view

    def _view_command(self, path: str, view_range: list[Any] | None) -> str:
        if (text := self._text(path)) is None:
            return self._listing(path)
        lines = text.split("\n")
        bounds = view_range or [1, -1]
        if [type(n) for n in bounds] != [int, int] or not 1 <= bounds[0] <= len(lines) or -1 != bounds[1] < bounds[0]:
            raise BrainError(f"view_range must be [first, last] within 1 to {len(lines)}; -1 is the end")
        shown = _numbered(lines, bounds[0], len(lines) if bounds[1] == -1 else bounds[1])
        more = "\n(cut short: use view_range for the rest)" if len(shown) > _VIEW_CHARS else ""
        return f"Here's the content of {path} with line numbers:\n{shown[:_VIEW_CHARS]}{more}"

    def _create_command(self, path: str, text: str) -> str:
        if not _relative(path) or self._below(path):
            raise BrainError(f"{path} is a directory")
        return self._write(path, self._file(path), text) or f"File created successfully at: {path}"

    def _str_replace_command(self, path: str, old: str, new: str | None) -> str:
        file, text = self._existing(path)
        lines = [n for n in range(len(text)) if text.startswith(old, n)] if old and text.count(old) > 1 else []
        if not old or old not in text or lines:
            places = ", ".join(str(text.count("\n", 0, n) + 1) for n in lines[:20])
            cause = f"old_str occurs several times, in lines {places}" if lines else "old_str does not occur"
            raise BrainError(f"No replacement was made in {path}: {cause}")
        line = text.count("\n", 0, text.index(old)) + 1
        note = self._write(path, file, text.replace(old, new or ""))
        snippet = _numbered((self._text(path) or "").split("\n"), max(line - 2, 1), line + (new or "").count("\n") + 2)
        return note or f"The memory file has been edited. Here is the place, with line numbers:\n{snippet}"

    def _insert_command(self, path: str, after: int, addition: str) -> str:
        file, text = self._existing(path)
        lines = split_lines(text)
        if not 0 <= after <= text.count("\n") + 1:
            raise BrainError(f"insert_line must be from 0 to {len(lines)}")
        head = "".join(lines[:after])
        head += "" if not head or head.endswith("\n") else "\n"
        new = head + addition.removesuffix("\n") + "\n" + "".join(lines[after:])
        return self._write(path, file, new) or f"The file {path} has been edited."

    def _delete_command(self, path: str) -> str:
        if not _relative(path):
            raise BrainError(f"{_ROOT} itself cannot be deleted")
        found = self._files_at(path)
        self._commit([operation for file in found for operation in file.write(None)])
        if any(File(self._view, file.doc).document for file in found):
            return f"Removed what could be removed from {path}. The file stays, as part of it is not yours."
        return f"Successfully deleted {path}"

    def _rename_command(self, old: str, new: str) -> str:
        if not _relative(old) or not _relative(new) or self._text(new) is not None or self._below(new):
            raise BrainError(f"{new} exists already" if _relative(old) else f"{_ROOT} itself cannot be renamed")
        if (text := self._text(old)) is None:
            moves = [(file, _relative(new) + file.doc[len(_relative(old)) :]) for file in self._files_at(old)]
            self._commit([operation for file, to in moves for operation in file.move(new_id(to))])
        else:
            self._commit(self._file(old).move(_doc(new), _stored(new, text)))
        return f"Successfully renamed {old} to {new}"

    def _file(self, path: str) -> File:
        return File(self._view, _doc(path))

    def _text(self, path: str) -> str | None:
        return _shown(path, self._file(path)) if _relative(path) else None

    def _existing(self, path: str) -> tuple[File, str]:
        file = self._file(path)
        if (text := _shown(path, file)) is None:
            raise BrainError(f"The file {path} does not exist")
        return file, text

    def _below(self, path: str) -> list[str]:
        folder = _relative(path) + "/" if _relative(path) else ""
        return [listing.id for listing in self._view.documents() if listing.id.startswith(folder)]

    def _files_at(self, path: str) -> list[File]:
        found = (
            [self._file(path)] if self._text(path) is not None else [File(self._view, doc) for doc in self._below(path)]
        )
        if not found:
            raise BrainError(f"The path {path} does not exist")
        return found

    def _listing(self, path: str) -> str:
        top, docs = path.rstrip("/"), self._below(path)
        if not docs and _relative(path):
            raise BrainError(f"The path {path} does not exist")
        depth = len(top.split("/")) + 2
        names = dict.fromkeys("/".join(f"{_ROOT}/{doc}.md".split("/")[:depth]) for doc in docs)
        lines = [f"-\t{top}"]
        for name in list(names)[:_MAX_LISTED]:
            lines += [f"-\t{name.rpartition('/')[0]}/"] if name.count("/") == depth - 1 else []
            document = self._file(name).document if name.endswith(".md") else None
            plain = unwrapped(document.text) if document else None
            size = len((document.text if plain is None else plain).encode()) if document else 0
            lines.append(
                f"{size}B\t{name if plain is None else name.removesuffix('.md')}" if document else f"-\t{name}/"
            )
        lines += [f"({len(names) - _MAX_LISTED} more: view a subdirectory)"] if len(names) > _MAX_LISTED else []
        heading = f"Here're the files and directories up to 2 levels deep in {path}, excluding hidden items:"
        return "\n".join([heading, *dict.fromkeys(lines)])

    def _write(self, path: str, file: File, text: str) -> str | None:
        """Return a note if the memory did not change as asked."""
        if len(text) > _MAX_FILE_CHARS:
            raise BrainError(f"a file may hold {_MAX_FILE_CHARS:,} characters", "split it up")
        if file.document and _shown(path, file) is None:
            raise BrainError(f"{path} would take the place of {path}.md", "choose another name")
        change = self._commit(file.write(_stored(path, text)))
        if change.status == "applied" or _shown(path, file) == text:
            return None
        return f"Nothing changed in {path}: {'; '.join(change.reasons)}. Its layout is kept as it is."

    def _commit(self, operations: Sequence[Operation]) -> Change:
        change = self._view.edit(operations, source="agent", author="memory tool")
        if self._on_change and change.status != "unchanged":
            self._on_change(change)
        if change.status == "proposed":
            raise BrainError(
                f"Not applied: it waits for a person's review, because"
                f" {' and '.join(change.reasons)}. {change.question}"
            )
        return change


def _relative(path: str) -> str:
    if path.rstrip("/") != _ROOT and not path.startswith(_ROOT + "/"):
        raise BrainError(f"The path must start with {_ROOT}/")
    return path[len(_ROOT) :].strip("/")


def _doc(path: str) -> str:
    relative = _relative(path)
    doc = new_id(relative)
    if relative.casefold() in _SYSTEM_FILES or not is_document(doc + ".md") or relative == WORKSPACE:
        raise BrainError(f"{path} is not a memory file", "choose another name")
    return doc


def _shown(path: str, file: File) -> str | None:
    if file.document is None:
        return None
    text = file.document.text.replace("\r\n", "\n")
    return text if path.endswith(".md") else unwrapped(file.document.text)


def _stored(path: str, text: str) -> str:
    return text if path.endswith(".md") else wrapped(text)


def _numbered(lines: list[str], first: int, last: int) -> str:
    return "\n".join(f"{n:>6}\t{line}" for n, line in enumerate(lines[first - 1 : last], first))
