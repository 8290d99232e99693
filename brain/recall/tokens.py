"""Estimate a text's tokens, erring high, with no tokenizer to install."""

import math
import re

from brain.text.memo import memoized

_MAX_CHARS_A_TOKEN = 3.5
# Each match counts as one token: up to five letters of a word, two capitals, a digit, a sign, or a run of spaces.
_ASCII_TOKEN = re.compile(r"[A-Z]?[a-z]{1,5}|[A-Z]{1,2}|[!-~\n\t]| {2,4}| (?=\d)")
# Ids, keys and hashes split into far smaller pieces than words do.
_CODE = re.compile(r"\b(?:[A-Za-z]++\d|\d++[A-Za-z])\w{2,}|[b-df-hj-np-tv-xz]{5,}", re.ASCII)


@memoized
def _pieces(line: str) -> int:
    return len(_ASCII_TOKEN.findall(line)) + sum(len(code) // 3 for code in _CODE.findall(line))


def estimate_tokens(text: str) -> int:
    # A line is counted when it is packed, and again as part of the whole.
    tokens = sum(map(_pieces, text.split("\n"))) + text.count("\n")
    if not text.isascii():
        # A rare character can cost a token for each of its bytes, a common one about one token.
        extra_bytes = len(text.encode(errors="replace")) - len(text)
        tokens += extra_bytes
    return max(tokens, math.ceil(len(text) / _MAX_CHARS_A_TOKEN))
