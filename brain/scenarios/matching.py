"""Whether a text holds a phrase."""

import re
from collections.abc import Iterable, Iterator

from brain.errors import BrainError
from brain.text.normalize import plain


def holds(text: str, phrase: str) -> bool:
    """Find a phrase, ignoring case, spacing and typography. Latin words and numbers match whole: no `45` in `450`."""
    wanted = plain(phrase).casefold()
    before, after = (bool(re.match("[a-z0-9]", end)) for end in (wanted[:1], wanted[-1:]))
    pattern = "(?<![a-z0-9])" * before + re.escape(wanted) + "(?![a-z0-9])" * after
    return re.search(pattern, plain(" ".join(text.split())).casefold()) is not None


def compare(what: str, text: str, has: Iterable[str] = (), lacks: Iterable[str] = ()) -> Iterator[str]:
    """Yield a complaint for each phrase of `has` that is absent, and each of `lacks` that is present."""
    yield from (f"{what} lacks {phrase!r}" for phrase in has if not holds(text, phrase))
    yield from (f"{what} has {phrase!r}, which must be left out" for phrase in lacks if holds(text, phrase))


def need_one(step: object, *names: str) -> None:
    if all(getattr(step, name) in (None, ()) for name in names):
        raise BrainError("this step would do or check nothing", f"give one of: {', '.join(names)}")
