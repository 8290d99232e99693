"""Edit a client's files, changing as little as possible, and remember enough to take the change back."""

import copy
import json
import re
import tomllib
from pathlib import Path
from typing import Any, TypeVar

from brain.errors import BrainError
from brain.integrations.coding_agents import jsonc, toml_tables
from brain.store import files

Keys = tuple[str, ...]
_HINT = "mend the file and try again; nothing was changed"
# What only a hook, a server entry or a comment of ours holds.
_OURS = re.compile(r'-m brain\.integrations\.|"mcp",\s*"--client"|`brain connect')
_Part = TypeVar("_Part", dict[str, Any], list[Any])


class File:
    """Change `text`, then `save`. Line ends, a byte order mark, the mode and a symbolic link are kept.

    `earlier` holds what stood in the file before it was first connected, as far as undoing needs it.
    """

    def __init__(self, path: Path, earlier: dict[str, Any] | None = None) -> None:
        self.path = path
        try:
            raw = path.read_bytes().decode() if path.exists() else ""
        except UnicodeDecodeError:
            raise self.fault("this is not UTF-8 text") from None
        self._mark = "\ufeff" if raw.startswith("\ufeff") else ""
        self._line_end = "\r\n" if 0 < raw.count("\n") == raw.count("\r\n") else "\n"
        self.text = self._read = raw.removeprefix(self._mark).replace(self._line_end, "\n")
        self.earlier = dict(earlier or {}) if _OURS.search(self.text) else {}
        if path.exists() and not self.text:
            self.earlier["empty"] = True

    def fault(self, message: str, line: int | None = None) -> BrainError:
        return BrainError(message, _HINT, str(self.path), line)

    def set_first_lines(self, lines: str, is_wanted: bool) -> None:
        """Add lines at the top, where they depend on nothing else in the file, or remove them."""
        if not is_wanted:
            self.text = self.text.replace(lines, "")
        elif lines not in self.text:
            self.text = lines + self.text

    def rendered(self) -> str:
        return self.text

    def is_changed(self) -> bool:
        return self.rendered() != self._read

    def is_connected(self) -> bool:
        return bool(_OURS.search(self.rendered()))

    def save(self) -> None:
        text, target = self.rendered(), self.path.resolve()
        if not text and not self.path.is_symlink() and "empty" not in self.earlier:
            self.path.unlink()
            return
        files.make_folders(target.parent)
        # Clients put keys and sign-ins into these files later.
        if not target.exists():
            target.touch(0o600)
        data = self._mark + text.replace("\n", self._line_end)
        files.write_synced(target, data.encode(errors="backslashreplace"), target)


class Json(File):
    """Change values with `put`. A file that could not be written back faithfully is an error from the start."""

    def __init__(self, path: Path, earlier: dict[str, Any] | None = None) -> None:
        super().__init__(path, earlier)
        self._before = self._parsed(self.text)
        self.data = copy.deepcopy(self._before)

    def part(self, keys: Keys, empty: _Part) -> _Part:
        """Return a copy of the object or list under the keys, or else `empty`, whose type it must have."""
        found = self.part(keys[:-1], {}).get(keys[-1], empty) if len(keys) > 1 else self.data.get(keys[0], empty)
        if not isinstance(found, type(empty)):
            raise self.fault(f"{'.'.join(keys)} must be {'a list' if isinstance(empty, list) else 'an object'}")
        return copy.copy(found)

    def put(self, keys: Keys, value: Any) -> None:
        """Set a value, or with `None` remove it. What becomes empty goes too, unless it was there and empty before."""
        parent = self.part(keys[:-1], {}) if len(keys) > 1 else self.data
        name, found = json.dumps(keys), parent.get(keys[-1])
        if found == value or (found is None and value in ({}, [])):
            return
        if found in ({}, []):
            self.earlier[name] = found
        if value is None or (value in ({}, []) and name not in self.earlier):
            del parent[keys[-1]]
        else:
            parent[keys[-1]] = value
        if len(keys) > 1:
            self.put(keys[:-1], parent)

    def rendered(self) -> str:
        if self.data == self._before:
            return self.text
        text = self._updated()
        if self._parsed(text) != self.data:
            raise self.fault("I can't change this file without disturbing the rest of it")
        return text

    def _updated(self) -> str:
        is_blank = not jsonc.strict(self.text).strip()
        if self.path.exists() and not self._before:
            self.earlier["without settings"] = self.text
        start = (
            self.text + "\n" * (not self.text.endswith("\n") and bool(self.text)) + "{}\n" if is_blank else self.text
        )
        text = jsonc.updated(start, self._before, self.data)
        earlier = str(self.earlier.get("without settings", "{}" if self.path.is_symlink() else ""))
        # A comment that was written meanwhile keeps the file.
        is_as_before = "".join(text.split()) in ("".join(earlier.split()) + end for end in ("", "{}"))
        return earlier if not self.data and is_as_before else text

    def _bare(self, text: str) -> str:
        return text

    def _parsed(self, text: str) -> dict[str, Any]:
        try:
            bare = self._bare(text)
            data = json.loads(bare, object_pairs_hook=self._without_duplicates) if bare.strip() else {}
        except json.JSONDecodeError as error:
            raise self.fault(f"this is not valid JSON: {error.msg}", error.lineno) from None
        except (ValueError, RecursionError) as error:
            raise self.fault(f"this is not valid JSON: {error}") from None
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


class JsonWithComments(Json):
    def _bare(self, text: str) -> str:
        return jsonc.strict(text)


class Toml(Json):
    def set_first_lines(self, lines: str, is_wanted: bool) -> None:
        """Call this before `put`, since the text is read again."""
        super().set_first_lines(lines, is_wanted)
        self._before, self.data = self._parsed(self.text), self._parsed(self.text)

    def _updated(self) -> str:
        return toml_tables.updated(self.text, self._before, self.data)

    def _parsed(self, text: str) -> dict[str, Any]:
        try:
            return tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise self.fault(f"this is not valid TOML: {error}") from None
