"""Find the trade of a work order, and whether it sounds urgent."""

import re

from brain.index.view import View
from brain.rules.topic_guesses import likely_topics

_URGENT = re.compile(r"\b(?:emergency|urgent|flood\w*|burst|fire|gas|spark\w*|no heat)\b", re.IGNORECASE)


def trades_of(view: View, text: str) -> list[str]:
    """The topics that the text may be about. It is sure only if there is one."""
    return likely_topics(view.config.topics, text)[:3]


def is_urgent(text: str) -> bool:
    return bool(_URGENT.search(text))
