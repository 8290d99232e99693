"""Find the files to read in an export of ChatGPT or Claude, zipped or unpacked."""

import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from brain.errors import BrainError
from brain.importers.files import read_bytes
from brain.importers.folders import files_in
from brain.markdown.ids import is_hidden

_CHATS = re.compile(r"conversations(?:-\d+)?\.json")
_NAMED = 5


def is_unpacked(folder: Path) -> bool:
    return folder.is_dir() and any(map(_CHATS.fullmatch, os.listdir(folder)))


def is_zipped(file: Path) -> bool:
    """Whether a zip file holds an export. A workbook is a zip file too."""
    try:
        with zipfile.ZipFile(file) as archive:
            return any(map(_is_read, archive.namelist()))
    except (OSError, zipfile.BadZipFile):
        return False


def _is_read(name: str) -> bool:
    base = PurePosixPath(name).name
    return base == "memories.json" or bool(_CHATS.fullmatch(base))


def members(path: Path, warnings: list[str]) -> Iterator[tuple[str, bytes]]:
    """Yield the name and the bytes of each file of conversations or memories, and name the others in `warnings`."""
    if path.is_dir():
        names = [file.relative_to(path).as_posix() for file in files_in(path)]
        yield from ((name, read_bytes(path / name)) for name in filter(_is_read, names))
    else:
        try:
            with zipfile.ZipFile(path) as archive:
                names = sorted(name for name in archive.namelist() if not name.endswith("/"))
                for name in filter(_is_read, names):
                    yield name, read_bytes(f"{path}/{name}", stream=archive.open(name))
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise BrainError(f"the zip file cannot be read: {error}", "download it again", str(path)) from None
    others = [name for name in names if not _is_read(name) and not is_hidden(PurePosixPath(name).name)]
    if others:
        more = f" and {len(others) - _NAMED:,} more" if others[_NAMED:] else ""
        first = sorted(others, key=lambda name: not name.endswith(".json"))[:_NAMED]
        warnings.append(f"only conversations and memories are read; left out: {', '.join(first)}{more}")
