"""Writing down what a directory says: owners, addresses, units, limits, details and vendors not to use."""

from collections import defaultdict
from decimal import Decimal

from brain.editing.rules import rules_of
from brain.importers.jobs.catalogue import Catalogue, Known
from brain.importers.jobs.changes import Changes
from brain.importers.jobs.directories import INSURANCE, Listed
from brain.index import line_history, queries
from brain.markdown.ids import WORKSPACE
from brain.markdown.model import Entry
from brain.markdown.operations import Add, Remove, SetField
from brain.markdown.sections import SectionKind
from brain.rules.grammar.model import money
from brain.text.normalize import links, name_key, tags, text_print, with_tag
from brain.text.secrets import may_hold_a_code
from brain.text.topics import DEFAULT

_BAN_REASON = "marked do not use in the vendor directory"
_UNMOVED = "it is the limit of an owner that the building does not belong to"


def _line(limit: Decimal) -> str:
    return f"default: over {money(limit)}"


class Records:
    def __init__(self, changes: Changes, catalogue: Catalogue) -> None:
        self.written = 0
        self._changes = changes
        self._catalogue = catalogue
        self._view = changes.plan.view
        self._limits: dict[Known, Decimal] = {}
        # The buildings that the export gives another owner, and that stay where they are until a person agrees.
        self._unmoved: set[Known] = set()
        # The values under each label of each document, and whether they stood in a column of codes.
        self._facts: defaultdict[tuple[Known, str], dict[str, bool]] = defaultdict(dict)

    def take(self, listed: Listed) -> None:
        """Make a row's documents, and collect its lines and its limit for `finish`."""
        owner = self._catalogue.ensure("owner", listed.owner) if listed.owner else None
        known = self._catalogue.ensure(listed.type, listed.party, owner, listed.street)
        if listed.do_not_use is not None:
            self._ban(known, listed.do_not_use)
        if not known.exists:
            return
        if owner and known.owner is owner:
            self.set_owner(known, owner)
        elif owner:
            self._changes.warnings.append(f"line {listed.line} gives {known.id} a second owner; the first one stays")
        if listed.limit:
            if self._limits.setdefault(known, listed.limit) != listed.limit:
                self._changes.warnings.append(f"the rows give {known.id} several limits; the lowest counts")
            self._limits[known] = min(self._limits[known], listed.limit)
        if listed.street and listed.type == "property":
            self._alias(known, listed.street)
        units = [self._catalogue.ensure("unit", unit, known) for unit in listed.units]
        if listed.trades:
            self._facts[known, "Trades"][listed.trades] = False
        for fact in listed.facts:
            subject = {"row": known, "owner": owner, "unit": next(iter(units), None)}[fact.subject]
            if subject and subject.exists:
                self._facts[subject, fact.label][fact.value] = fact.is_code

    def finish(self) -> None:
        """Write what several rows may speak of, once."""
        for (known, label), values in self._facts.items():
            # Others read one date from this line. The earliest is the one to warn of.
            text = f"{label}: {min(values) if label == INSURANCE else '; '.join(values)}"
            if any(values.values()) or may_hold_a_code(text):
                text = with_tag(text, "sensitive")
            self._add(known.id, self._view.config.notes_section(known.id, known.type), text, label)
        buildings = self._catalogue.buildings() if self._limits else {}
        for known in [known for known in self._limits if known in self._unmoved]:
            self._set_limit(known.id, self._limits.pop(known), (_UNMOVED,))
        for parent in dict.fromkeys(known.parent for known in self._limits):
            self._write_limits(parent, buildings.get(parent, []))
        for known, limit in self._limits.items():
            if known.type != "property":
                self._set_limit(known.id, limit)

    def _write_limits(self, owner: str | None, buildings: list[Known]) -> None:
        """Put a limit that all of an owner's buildings share on the owner, where one later line can change it."""
        given = {known: self._limits[known] for known in buildings if known in self._limits}
        above = self._catalogue.current(owner) if owner else None
        if above and above.exists and above not in self._limits and len(given) == len(buildings) > 1:
            if len(set(given.values())) == 1:
                limit = given[buildings[0]]
                # The owner's own word has come since the buildings were given this limit.
                has_spoken = any(not is_ours and amount != limit for _, amount, is_ours in self._defaults(above.id))
                ended = [self._is_ended(known.id, _line(limit)) for known in buildings]
                if any(ended) or (has_spoken and any(self._has_had(known.id, limit) for known in buildings)):
                    return
                self._set_limit(above.id, limit)
                if limit in (amount for _, amount, _ in self._defaults(above.id)):
                    for known in buildings:
                        self._drop_limit(known.id)
                return
            self._drop_limit(above.id)
        inherited = self._defaults(above.id) if above and above.exists else []
        for known, limit in given.items():
            if any(amount == limit for _, amount, _ in inherited):
                self._drop_limit(known.id)
            elif not (
                above and above.exists and self._is_ended(above.id, _line(limit)) and not self._defaults(known.id)
            ):
                is_looser = any(amount < limit and not is_ours for _, amount, is_ours in inherited)
                self._set_limit(known.id, limit, ("it loosens a limit that the owner has set",) if is_looser else ())

    def _defaults(self, doc: str) -> list[tuple[Entry, Decimal, bool]]:
        """A document's standing limits for all work, each with its line and whether a directory wrote it."""
        plan = self._changes.plan
        return [
            (slot.after, rule.limit or Decimal(0), bool((claim := plan.claim(slot)) and claim.origin == "record"))
            for slot in plan.open(doc).draft.slots
            for rule in rules_of(plan.book, slot.after)
            if slot.after and rule.verb in ("over", "from", "always") and DEFAULT in rule.topics
            if not (rule.condition or rule.start or rule.end)
        ]

    def _set_limit(self, doc: str, limit: Decimal, doubts: tuple[str, ...] = ()) -> None:
        text = _line(limit)
        if not self._was_refused(doc, text):
            section = self._section(SectionKind.APPROVAL, "Approvals")
            self.written += self._changes.make(Add(doc, section, text), doubts=doubts)

    def _drop_limit(self, doc: str) -> None:
        for entry, _, is_ours in self._defaults(doc):
            self.written += is_ours and self._changes.make(Remove(entry.id))

    def _alias(self, known: Known, street: str) -> None:
        if name_key(street) in known.keys:
            return
        if (holder := self._catalogue.take_name(known, street)) is not known:
            self._changes.warnings.append(f"{street!r} names {holder.id}, so in {known.id} it is a line and no alias")
            self._facts[known, "Address"][street] = False
            return
        removals = self._view.unfiltered.removals(known.id)
        if not any(removal.text.startswith("aliases:") and street in removal.text for removal in removals):
            aliases = self._changes.plan.open(known.id).draft.values("aliases")
            self.written += self._changes.make(SetField(known.id, "aliases", [*aliases, street]))

    def set_owner(self, known: Known, owner: Known) -> None:
        if not (known.exists and owner.exists) or known.parent == owner.id or known in self._unmoved:
            return
        move = SetField(known.id, "parent", owner.id)
        if self._was_refused(known.id, f"parent: {owner.id}") or not self._changes.make(move):
            self._unmoved.add(known)
        else:
            known.parent = owner.id
            self.written += 1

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
        warning = f"lines under {usual} are only notes; brain.toml has no section of kind {kind}"
        self._changes.warnings.append(warning)
        return usual

    def _add(self, doc: str, section: str, text: str, key: str | None = None) -> None:
        if not self._was_refused(doc, text):
            self.written += self._changes.make(Add(doc, section, text, key))

    def _was_refused(self, doc: str, text: str) -> bool:
        """A directory that still says what a person has since removed or overruled brings no news."""
        if self._was_removed(doc, text):
            shown = text.partition(":")[0] if "sensitive" in tags(text) else text
            self._changes.warnings.append(f"a person removed or rejected {shown!r} in {doc}, so it stays out")
            return True
        return self._was_overruled(doc, text)

    def _was_overruled(self, doc: str, text: str) -> bool:
        line = self._view.index, doc, text_print(text)
        return queries.record_was_overruled(*line) or line_history.record_was_ended(*line)

    def _is_ended(self, doc: str, text: str) -> bool:
        return self._was_removed(doc, text) or self._was_overruled(doc, text)

    def _was_removed(self, doc: str, text: str) -> bool:
        return self._view.unfiltered.was_removed(doc, text)

    def _has_had(self, doc: str, limit: Decimal) -> bool:
        has = any(amount == limit for _, amount, _ in self._defaults(doc))
        return has or line_history.was_imported(self._view.index, doc, text_print(_line(limit)))
