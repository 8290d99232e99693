"""Telling our own digest when it comes back as an observation."""

import re

from brain.recall.render import FENCE_CLOSE, FENCE_OPEN, PROVENANCE

_MARK = re.compile(
    rf"{PROVENANCE}|\[older; a newer line differs\]"
    rf"|{re.escape(FENCE_OPEN)}|^{FENCE_CLOSE}$|^\((?:.{{0,40}}Left out: .* for more|More was left out)\.\)$"
    r"|^## \d{4}-\d\d-\d\d\n- ",
    re.MULTILINE,
)


def bears_our_marks(text: str) -> bool:
    return bool(_MARK.search(text))
