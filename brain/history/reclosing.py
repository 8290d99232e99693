"""Keep what an undo writes as closed as it was, where the heading, column, lead-in or header that closed it is gone."""

from brain.history.revisions import History
from brain.index.fields import STRUCTURAL
from brain.index.view import View
from brain.markdown.draft import Draft
from brain.markdown.model import NOBODY, Document, Entry, content_key, field_entry, is_stricter, sensitivity_of
from brain.markdown.splice import Spliced, splice
from brain.text.normalize import strictest, with_tag


class Floors:
    """The least sensitivity of each line, once a commit that made `new` of `old` is taken back in `current`.

    Only what that very commit closed may open.
    """

    def __init__(self, view: View, old: Document, new: Document, current: Document) -> None:
        self.old = old
        self._has_same_readers = (old.sensitivity, old.user) == (new.sensitivity, new.user)
        self._past = History(view.narrowed(None if current.user == NOBODY else current.user)).past
        self._levels: dict[tuple[str, str], str] = {}
        was, became = ({content_key(entry): entry.sensitivity for entry in document.entries} for document in (old, new))
        for entry in current.entries:
            is_as_left = became.get(content_key(entry)) == entry.sensitivity
            self._raise(entry, was.get(content_key(entry), entry.sensitivity) if is_as_left else entry.sensitivity)

    def restoring(self, entry: Entry, old: Entry, new: Entry | None, now: Entry | None) -> None:
        """Note that `entry` brings back `old`, which the commit made `new`, and which stands as `now`."""
        self._raise(entry, old.sensitivity)
        if new and now and is_stricter(now.sensitivity, new.sensitivity):
            self._raise(entry, now.sensitivity)
        is_closed_by_it = not self._has_same_readers or (new and is_stricter(new.sensitivity, old.sensitivity))
        # The read filter knows what has been closed since, even if that is gone again.
        if not is_closed_by_it and not self._past.may_see(old, self.old):
            self._raise(entry, "sensitive")

    def _raise(self, entry: Entry, level: str) -> None:
        self._levels[content_key(entry)] = strictest(level, self._levels.get(content_key(entry), level))

    def enforced(self, spliced: Spliced) -> bytes:
        """Tag each line that stands more openly than it may. Only a parsed document knows what heads its lines."""
        draft = Draft(spliced.document)
        for slot, entry in zip(draft.slots, spliced.document.entries, strict=True):
            level = self._levels.get(content_key(entry), "public")
            if is_stricter(level, entry.sensitivity):
                draft.put(slot, draft.entry(slot.section, with_tag(entry.text, level), entry))
        return spliced.data if all(slot.after is slot.before for slot in draft.slots) else splice(draft).data


def has_left_its_user(old: Document, current: Document) -> bool:
    """Tell whether one user's text would go to other readers, which no tag can prevent."""
    return old.user not in (None, current.user)


def opens_field(name: str, old: Document, current: Document) -> bool:
    """Tell whether a header field's old value would stand more openly than it did."""
    if name in STRUCTURAL or not old._header.values(name):
        return False
    field = field_entry(old.id, name, ())
    return has_left_its_user(old, current) or is_stricter(sensitivity_of(old, field), sensitivity_of(current, field))
