"""Keep codes out of a request: each goes as a placeholder, and is put back in the lines that the model writes."""

import re
from collections.abc import Iterator

from brain.consolidation.extraction.protocol import BadReply
from brain.index.view import View
from brain.text.normalize import with_tag
from brain.text.secrets import bare_codes, secret_spans
from brain.text.terms import terms

_PLACEHOLDER = re.compile(r"\[CODE ?(\d{1,4})\]", re.IGNORECASE)
HIDDEN = "[hidden]"


class Codes:
    """The codes of one request. The same value has the same placeholder throughout."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def hide(self, view: View, text: str, follows_a_code: bool = False) -> str:
        """Put placeholders for the codes. With `follows_a_code`, a bare number may be that code's correction."""
        parts, end = [], 0
        for start, stop in sorted(self._spans(view, text, follows_a_code), key=lambda span: (span[0], -span[1])):
            if stop > end:
                start = max(start, end)
                number = self._numbers.setdefault(text[start:stop], len(self._numbers) + 1)
                parts += [text[end:start], f"[CODE{number}]"]
                end = stop
        return "".join([*parts, text[end:]])

    def _spans(self, view: View, text: str, follows_a_code: bool) -> Iterator[tuple[int, int]]:
        spans = secret_spans(text)
        for start, stop in bare_codes(text):
            value = text[start:stop]
            if follows_a_code or value in self._numbers or view.unfiltered.is_in_a_secret(terms(value)):
                spans.append((start, stop))
        mentions = view.names.mentions(text) if spans else []
        for start, stop in spans:
            # A house number is part of a name, and the model needs it to tell the place.
            around = (m for m in mentions if m._span[0] <= start and stop <= m._span[1])
            named = filter(None, (view.names.get(doc) for mention in around for doc in mention.candidates))
            documents = filter(None, (view.document(listing.id)[0] for listing in named))
            if not any(text[start:stop] in name.split() for d in documents for name in (d.name, *d.aliases)):
                yield start, stop

    def restore(self, line: str) -> str:
        """Put the codes back, and mark a line that holds one."""
        values = {number: value for value, number in self._numbers.items()}
        if HIDDEN in line or any(int(number) not in values for number in _PLACEHOLDER.findall(line)):
            raise BadReply("a line has a placeholder that stands for nothing")
        restored = _PLACEHOLDER.sub(lambda found: values[int(found[1])], line)
        return line if restored == line else with_tag(restored, "sensitive")


def has_placeholder(text: str) -> bool:
    return bool(_PLACEHOLDER.search(text))


def without_placeholders(text: str) -> str:
    return _PLACEHOLDER.sub("", text)
