"""Decode a file's bytes, and encode the text back into the very same bytes."""

import codecs
import re
from dataclasses import dataclass

from brain.errors import BrainError

_BOMS = ((codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"))
_UTF8_SEQUENCE = re.compile(rb"[\xc2-\xc5][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}")
_HINT = "save the file as UTF-8"


@dataclass(frozen=True)
class Encoding:
    codec: str = "utf-8"
    bom: bytes = b""

    def encode(self, text: str, path: str) -> bytes:
        try:
            return self.bom + text.encode(self.codec)
        except UnicodeEncodeError as error:
            message = f"the file is saved as {self.codec}, which has no {text[error.start]!r}"
            raise BrainError(message, _HINT, path, text.count("\n", 0, error.start) + 1) from None


def decode(data: bytes, path: str) -> tuple[str, Encoding]:
    """Read UTF-8, UTF-16 or Windows-1252."""
    encoding = _detect(data)
    body = data[len(encoding.bom) :]
    try:
        text = body.decode(encoding.codec)
    except UnicodeDecodeError as error:
        line = body.count(b"\n", 0, error.start) + 1
        raise BrainError("these bytes are not UTF-8, UTF-16 or Windows-1252", _HINT, path, line) from None
    if "\0" in text:
        raise BrainError("this is binary data, not text", _HINT, path, text.count("\n", 0, text.index("\0")) + 1)
    return text, encoding


def _detect(data: bytes) -> Encoding:
    for bom, codec in _BOMS:
        if data.startswith(bom):
            return Encoding(codec, bom)
    if b"\0" in data:
        even, odd = data[0::2].count(0), data[1::2].count(0)
        if len(data) % 2 == 0 and max(even, odd) > len(data) / 4 and min(even, odd) < len(data) / 20:
            return Encoding("utf-16-le" if odd > even else "utf-16-be")
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        # UTF-8 with one stray byte would also decode as Windows-1252, into nonsense.
        if not _UTF8_SEQUENCE.search(data):
            return Encoding("cp1252")
    return Encoding()
