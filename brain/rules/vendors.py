"""Resolves the vendor names in rules and jobs to documents."""

import re
from dataclasses import dataclass

from brain.index.listing import Listing
from brain.index.view import View
from brain.markdown.ids import WORKSPACE
from brain.rules.grammar.words import BUSINESS, REMARKS, TRADE_NAME, Symbol
from brain.text.normalize import name_key
from brain.text.topics import singular

_MAX_NAMESAKES = 20
# Towing, Sanitation, Waterworks: no list has every trade.
_NAMES_A_TRADE = re.compile(r".{3,}(?:ing|tion|ical|work|scape|care|tech|ist|ment|ance|ry)s?")


@dataclass(frozen=True)
class Vendor:
    """A firm or person to send. A name in brackets needs no document, and then has no `id`."""

    id: str | None
    name: str
    ref: str | None = None

    @property
    def _key(self) -> str:
        return self.id or name_key(self.name)


def _is_closed(listing: Listing) -> bool:
    return listing.sensitivity == "sensitive" or listing.user is not None


class Vendors:
    """The names that a rule may use: a document's own, or a firm's without its trade (`Rivas Plumbing`, `Rivas`)."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._called: dict[str, Vendor] = {}
        self._keys: dict[str, frozenset[str]] = {}

    def called(self, name: str) -> Vendor:
        if name not in self._called:
            found = self._view.names.matching(name)
            found = [d for d in found if not self._is_place(d)] or found or self._short_for(name_key(name))
            only = found[0] if len(found) == 1 else None
            self._called[name] = Vendor(only.id, only.name, only.ref) if only else Vendor(None, name)
        return self._called[name]

    def keys(self, name: str) -> frozenset[str]:
        """Everybody that the name could mean. A ban on an ambiguous name holds for all of them."""
        if name not in self._keys:
            vendor, key = self.called(name), name_key(name)
            others = () if vendor.id else self._view.names.matching(name) or self._short_for(key)
            self._keys[name] = frozenset({vendor._key, *(listing.id for listing in others)})
        return self._keys[name]

    def lookup(self, key: str) -> tuple[tuple[Symbol, str] | None, bool]:
        """Tell the tokenizer who has this name, and whether a longer name starts with it."""
        following = [name for name in self._view.names.keys_from(key, 2) if name <= f"{key} ~"]
        if not following:
            return None, False
        found = self._view.names.called(key, _MAX_NAMESAKES) or self._short_for(key)
        found = [listing for listing in found if not self._is_place(listing)] or found
        if len(found) != 1:
            return None, following != [key]
        if self._is_place(found[0]):
            return (Symbol.PLACE, found[0].id), following != [key]
        # Whoever may see the line learns no more of a closed document than the line says.
        return (Symbol.VENDOR, key if _is_closed(found[0]) else self.link_name(found[0])), following != [key]

    def link_name(self, listing: Listing) -> str:
        """The name to put in brackets; the id, where the name would not lead back to the document."""
        is_usable = not set("[]|#") & set(listing.name) and self.called(listing.name).id == listing.id
        return listing.name if is_usable else listing.id

    def near(self, name: str) -> str | None:
        found = filter(None, map(self._view.names.get, self._view.names.spelt_like(name, cutoff=0.85)))
        return next((self.link_name(d) for d in found if not (self._is_place(d) or _is_closed(d))), None)

    def is_place(self, doc: str) -> bool:
        listing = self._view.names.get(doc)
        return listing is not None and self._is_place(listing)

    def _is_place(self, listing: Listing) -> bool:
        """Whether the document can hold rules, or stands on a scope chain."""
        config = self._view.config
        kind = config.type_of(listing.id, listing.type)
        return config.holds_rules(kind) or bool(listing.parent) or listing.id == WORKSPACE

    def _short_for(self, key: str) -> list[Listing]:
        """List the firms whose name is this and then words for a trade or a business."""
        if not key or self._is_trade(key):
            return []
        longer = self._view.names.called_between(f"{key} ", f"{key} ~", _MAX_NAMESAKES)
        firms = [(name[len(key) :], listing) for name, listing in longer if not self._is_place(listing)]
        found = {listing for rest, listing in firms if self._is_trade(rest)}
        is_distinctive = key not in REMARKS and not all(map(self._is_business, key.split()))
        others = [rest.split() for rest, listing in firms if listing not in found] if is_distinctive else []
        # These words are weaker evidence, so every firm that starts alike counts as a rival, and all must be known.
        is_short = any(all(self._is_business(w) or _NAMES_A_TRADE.fullmatch(w) for w in rest) for rest in others)
        if is_short and (found or len(longer) < _MAX_NAMESAKES):
            found = {listing for _, listing in firms}
        return sorted(found, key=lambda listing: listing.id)

    def _is_business(self, word: str) -> bool:
        return self._is_trade(word) or any(
            singular(word) in known for known in (BUSINESS, self._view.config.topics.words)
        )

    def _is_trade(self, text: str) -> bool:
        return all(word in TRADE_NAME or self._view.config.topics.find(word) for word in text.split())
