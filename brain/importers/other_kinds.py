"""Recognise the files that people offer for import and that hold nothing to read: photos, Word files and the like."""

import io
import re
import zipfile
from contextlib import suppress

from brain.errors import BrainError

_AS_TEXT = "copy its text into a .txt file, or its table into a spreadsheet, and import that"
_EXPORT = "export the data as CSV or XLSX, or type it into a .txt file"
_PHOTO, _WORD = ("a photo or a picture", _EXPORT), ("a Word file", _AS_TEXT)
# By the bytes that they begin with, since a file's name may say anything.
_OPENINGS = {
    rb"\xff\xd8\xff|\x89PNG\r\n|GIF8[79]a|II\*\x00|MM\x00\*|RIFF....WEBP|BM....\x00{4}": _PHOTO,
    rb"\x00...ftyp(?:hei|hev|mif|avi)": _PHOTO,
    rb"\x00...ftyp|RIFF....(?:WAVE|AVI )|ID3[\x02-\x04]|OggS\x00": ("a video or a recording", _EXPORT),
    rb"%PDF-": ("a PDF", _AS_TEXT),
    rb"\{\\rtf": _WORD,
}
_MEMBERS = {
    "word/document.xml": _WORD,
    "ppt/presentation.xml": ("a PowerPoint file", _AS_TEXT),
    "Index/Document.iwa": ("a Pages or Numbers file", _EXPORT),
    "content.xml": ("an OpenDocument file", _EXPORT),
}


def refuse_other_kinds(data: bytes, path: str) -> None:
    if found := _kind_of(data):
        raise BrainError(f"this is {found[0]}, which is no export", found[1], path, kind="no_export", what=found[0])


def _kind_of(data: bytes) -> tuple[str, str] | None:
    if data.startswith(b"PK\x03\x04"):
        with (
            suppress(zipfile.BadZipFile, ValueError, NotImplementedError),
            zipfile.ZipFile(io.BytesIO(data)) as archive,
        ):
            return next((_MEMBERS[name] for name in archive.namelist() if name in _MEMBERS), None)
    if data.startswith(b"\xd0\xcf\x11\xe0") and "WordDocument".encode("utf-16-le") in data:
        return _WORD
    return next((kind for opening, kind in _OPENINGS.items() if re.match(opening, data, re.DOTALL)), None)
