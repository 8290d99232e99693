"""Find the turn in which the person said what a model quotes."""

import re
import unicodedata

from brain.text.wordlists import CHARACTER_WORDS

_WORD = re.compile(rf"[{CHARACTER_WORDS}]|[^\W{CHARACTER_WORDS}]+(?:[.,']\w+)*")
# A word or two can be found in nearly any turn, and would lend the person's authority to anything.
_FEWEST_WORDS = 3


class Quotes:
    """The person's turns in one conversation."""

    def __init__(self) -> None:
        self._turns: dict[str, str] = {}

    def hear(self, observation_id: str, text: str) -> None:
        """Make a turn quotable."""
        self._turns[observation_id] = _words(text)

    def evidence(self, quote: str) -> list[str]:
        """The id of the latest turn that holds the quote's words in a row, or nothing."""
        words = _words(quote)
        if len(words.split()) < _FEWEST_WORDS:
            return []
        return [turn for turn, said in self._turns.items() if words in said][-1:]


def _words(text: str) -> str:
    plain = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    return f" {' '.join(_WORD.findall(plain))} "
