"""Edit a JSON settings file, changing as little of it as possible."""

import json
import re
from pathlib import Path
from typing import Any

from brain.errors import BrainError
from brain.store import files

_HINT = "mend the file and try again; nothing was changed"


class Settings:
    """Change `data`, then `save`. A file that could not be written back faithfully is an error from the start."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._text = path.read_bytes().decode() if path.exists() else ""
            self._before, self.data = self._parsed(), self._parsed()
        except json.JSONDecodeError as error:
            raise BrainError(f"this is not valid JSON: {error.msg}", _HINT, str(path), error.lineno) from None
        except (ValueError, RecursionError) as error:
            raise BrainError(f"this is not valid JSON: {error}", _HINT, str(path)) from None

    def part(self, name: str) -> dict[str, Any]:
        """A copy of the object under `name`."""
        found = self.data.get(name, {})
        if not isinstance(found, dict):
            raise self.fault(f"{name} must be an object")
        return dict(found)

    def put(self, name: str, value: dict[str, Any]) -> None:
        """Set the object under `name`; one that has become empty goes."""
        if value:
            self.data[name] = value
        elif self.data.get(name):
            del self.data[name]

    def fault(self, message: str) -> BrainError:
        return BrainError(message, _HINT, str(self.path))

    def save(self) -> bool:
        """Whether there was anything to write. Order, indent, line ends, mode and a symbolic link are kept."""
        if self.data == self._before:
            return False
        if not self.data and not self.path.is_symlink():
            self.path.unlink()
            return True
        indent = re.search(r"^[ \t]+", self._text, re.MULTILINE)
        text = json.dumps(self.data, indent=indent[0] if indent else 2, ensure_ascii=False)
        text += "\n" if self._text.endswith("\n") or not self._text else ""
        text = text.replace("\n", "\r\n") if "\r\n" in self._text else text
        mark = "\ufeff" if self._text.startswith("\ufeff") else ""
        target = self.path.resolve()
        files.make_folders(target.parent)
        files.write_synced(target, (mark + text).encode(errors="backslashreplace"), target if target.exists() else None)
        return True

    def _parsed(self) -> dict[str, Any]:
        text = self._text.removeprefix("\ufeff")
        data = json.loads(text, object_pairs_hook=self._without_duplicates) if text.strip() else {}
        if not isinstance(data, dict):
            raise self.fault("the settings must be an object")
        return data

    def _without_duplicates(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if key in found:
                raise self.fault(f"{key!r} is there twice, and one would be lost")
            found[key] = value
        return found
