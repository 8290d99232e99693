"""Writing down what a directory says: owners, limits, vendors not to use."""

from brain.importers.jobs.catalogue import Catalogue, Known
from brain.importers.jobs.changes import Changes
from brain.importers.jobs.directories import Listed
from brain.index import queries
from brain.markdown.ids import WORKSPACE
from brain.markdown.operations import Add, Remove, SetField
from brain.markdown.sections import SectionKind
from brain.text.normalize import gist, links, text_print

_BAN_REASON = "marked do not use in the vendor directory"


class Records:
    def __init__(self, changes: Changes, catalogue: Catalogue) -> None:
        self.written = 0
        self._changes = changes
        self._catalogue = catalogue
        self._view = changes.plan.view

    def take(self, listed: Listed) -> None:
        owner = self._catalogue.ensure("owner", listed.owner) if listed.owner else None
        known = self._catalogue.ensure(listed.type, listed.party, owner)
        if listed.do_not_use is not None:
            self._ban(known, listed.do_not_use)
        if not known.exists:
            return
        if owner:
            self.set_owner(known, owner)
        if listed.limit:
            amount = f"{listed.limit:,.2f}".removesuffix(".00")
            self._add(known.id, self._section(SectionKind.APPROVAL, "Approvals"), f"default: over ${amount}")
        notes = self._view.config.notes_section(known.id, known.type)
        for key, value in (("Trades", listed.trades), ("Liability insurance expires", listed.insured_until)):
            if value:
                self._add(known.id, notes, f"{key}: {value}", key)

    def set_owner(self, known: Known, owner: Known) -> None:
        if known.exists and owner.exists and known.parent != owner.id:
            known.parent = owner.id
            if not self._was_refused(known.id, f"parent: {owner.id}"):
                self.written += self._changes.make(SetField(known.id, "parent", owner.id))

    def _ban(self, vendor: Known, is_banned: bool) -> None:
        """Only a ban that a directory gave is lifted by one."""
        is_plain = not self._catalogue.is_shared(vendor.name) and not set(vendor.name) & set("[]|#")
        top = self._view.names.get(WORKSPACE)
        ours = [
            entry
            for entry in (self._view.entries(top) if top else ())
            if entry.text.endswith(_BAN_REASON) and vendor in map(self._catalogue.current, links(entry.text))
        ]
        if is_banned and not ours:
            text = f"never [[{vendor.name if is_plain else vendor.id}]] -- {_BAN_REASON}"
            self._add(WORKSPACE, self._section(SectionKind.ROUTING, "Vendors"), text)
        for entry in () if is_banned else ours:
            self.written += self._changes.make(Remove(entry.id))

    def _section(self, kind: SectionKind, usual: str) -> str:
        if found := self._view.config.section_for(kind, [usual]):
            return found
        warning = f"brain.toml has no section of kind {kind}, so lines under {usual} are only notes"
        self._changes.warnings.append(warning)
        return usual

    def _add(self, doc: str, section: str, text: str, key: str | None = None) -> None:
        if not self._was_refused(doc, text):
            self.written += self._changes.make(Add(doc, section, text, key))

    def _was_refused(self, doc: str, text: str) -> bool:
        """A directory that still says what a person has since removed or overruled brings no news."""
        if any(gist(removal.text) == gist(text) for removal in self._view.unfiltered.removals(doc)):
            self._changes.warnings.append(f"a person removed or rejected {text!r} in {doc}, so it stays out")
            return True
        return queries.record_was_overruled(self._view.index, doc, text_print(text))
