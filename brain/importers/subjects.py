"""Find which owners, buildings, units and vendors a heading or a line of a firm's notes is about."""

import re
from dataclasses import dataclass, field

from brain.index.listing import Listing
from brain.index.mentions import Mention
from brain.index.view import View
from brain.rules.grammar.reader import cleaned
from brain.text.normalize import words

PLACES = ("owner", "property", "unit")
_LABEL = re.compile(r"(.{1,80}?)(?:[*_]*:[*_]*\s+| +[-–—=]+>? +| \| )(?=\S)")
# Words that may stand around a name in a label, and add nothing to it.
_AROUND_A_NAME = frozenset(
    words("the at for in re about mr mrs ms dr owner building buildings property properties unit apt notes all only")
)
# A heading of these words and of trades does not narrow the lines under it to some of the buildings.
_GENERAL = _AROUND_A_NAME | frozenset(
    words("""a and or of to on our my we who whom what when how call use send list general default defaults misc
    other others stuff things info important rule rules policy policies standing everywhere every everyone company
    wide firm office preferred go vendor vendors contractor contractors trades subs approval approvals limit limits
    spending money ask owners units note maintenance repairs dispatch contacts emergency emergencies after hours
    do not dont never banned backup backups""")
)


@dataclass
class Subjects:
    """`doubts` are names that fit several places. `rest` is the text without a label that only names the subject."""

    rest: str
    places: list[Listing] = field(default_factory=list)
    vendors: list[Listing] = field(default_factory=list)
    doubts: list[Mention] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    is_labelled: bool = False


class SubjectFinder:
    def __init__(self, view: View) -> None:
        self._view = view
        self._found: dict[tuple[str, Listing | None], Subjects] = {}

    def type_of(self, doc: str) -> str | None:
        listing = self._view.names.get(doc)
        kind = self._view.config.type_of(doc, listing.type) if listing else None
        return kind.name if kind else listing.type if listing else None

    def of_line(self, text: str, within: Listing | None) -> Subjects:
        """A label such as `Alder Court:` settles the subject, whatever else the line names."""
        if label := _LABEL.match(text):
            found = self.of(label[1], within)
            if self.is_only_a_name(label[1], within) and len(found.places or found.vendors) == 1 and not found.doubts:
                if found.places:
                    return Subjects(text[label.end() :], found.places, is_labelled=True)
                whole = self.of(text, within)
                # In `Tapp Plumbing: ask for Noor`, Noor works there, though an owner has that first name.
                said = {tuple(words(mention.text)) for mention in whole.mentions}
                places = [p for p in whole.places if self.type_of(p.id) != "owner" or (*words(p.name)[:1],) not in said]
                return Subjects(text, places, found.vendors, whole.doubts, whole.mentions, True)
        return self.of(text, within)

    def of(self, text: str, within: Listing | None = None) -> Subjects:
        if (text, within) not in self._found:
            self._found[text, within] = self._find(text, within)
        return self._found[text, within]

    def _find(self, text: str, within: Listing | None) -> Subjects:
        view, typed = self._view, cleaned(text).rstrip(":")
        found = Subjects(text, mentions=view.names.mentions(typed, within) if within else view.mentions(typed))
        for mention in found.mentions:
            listing = view.names.get(mention.doc) if mention.doc else None
            if listing and self.type_of(listing.id) in PLACES:
                found.places.append(listing)
            elif listing and self.type_of(listing.id) == "vendor":
                found.vendors.append(listing)
            elif not listing and mention._is_name and any(self.type_of(doc) in PLACES for doc in mention.candidates):
                found.doubts.append(mention)
        # An owner beside her building, or a building beside its unit, only says which one is meant.
        above = {up.id for place in found.places for up in view.names.chain(place)[0][1:]}
        found.places = [place for place in dict.fromkeys(found.places) if place.id not in above]
        found.vendors = list(dict.fromkeys(found.vendors))
        return found

    def is_only_a_name(self, text: str, within: Listing | None = None) -> bool:
        mentions = self.of(text, within).mentions
        named = {word for mention in mentions for word in words(mention.text)}
        return bool(mentions) and _AROUND_A_NAME.issuperset(set(words(cleaned(text))) - named)

    def is_general(self, heading: str) -> bool:
        config = self._view.config
        said = words(re.sub(r"\(.*\)", "", cleaned(heading[:200])))
        return bool(config.topics.find(" ".join(said))) or all(w in _GENERAL or config.topics.find(w) for w in said)

    def is_within(self, place: Listing, outer: Listing) -> bool:
        return outer.id in (up.id for up in self._view.names.chain(place)[0])

    def is_lead_in(self, text: str) -> bool:
        """Whether a line that stands alone is meant as a heading: `Alder Court`, `VENDORS`, `For the annex:`."""
        bare = cleaned(text)
        if len(bare) > 80 or ": " in bare or not words(bare):
            return False
        is_short = len(bare.split()) <= 3
        is_titled = is_short and (bare.isupper() or bare.istitle()) and not re.search(r"[.!$]|\d{3}", bare)
        found = self.of(text)
        is_name = self.is_only_a_name(text) and not found.vendors
        return (
            bare.endswith(":") or is_name or (not found.vendors and (is_titled or (is_short and self.is_general(bare))))
        )
