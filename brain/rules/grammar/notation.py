"""Matches tokens against productions written in a small BNF.

    name = A b | C      `A` and then `b`, or else `C`. A line that opens with `|` adds another alternative.
    A?  A*  A+  (A B)   at most once, any number of times, at least once, a group

A name in capitals is a `Symbol`, or `ANY` for any token. One in lower case is a production defined further up.
All alternatives are followed at once, so time is linear in the tokens however ambiguous the productions are.
"""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache

from brain.rules.grammar.tokens import Token
from brain.rules.grammar.words import Symbol

# The names that one alternative has yet to match.
_Rest = tuple[str, ...]
_TERMINALS = {"ANY", *Symbol.__members__}


class Grammar:
    """A set of named productions, read at first use."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._start = lru_cache(maxsize=256)(lambda pattern: self._expand([tuple(pattern.split())]))
        self._step = lru_cache(maxsize=4096)(self._advance)

    def matches(self, pattern: str, tokens: Iterable[Token]) -> bool:
        """Whether the tokens, first to last, match a name or a row of names such as `ANY* vendors`."""
        rests = self._start(pattern)
        for token in tokens:
            if not (rests := self._step(rests, token.symbol)):
                return False
        return () in rests

    @cached_property
    def _productions(self) -> dict[str, list[_Rest]]:
        found: dict[str, list[_Rest]] = {}

        def define(name: str, body: str) -> str:
            while group := re.search(r"\(([^()]*)\)", body):
                body = body.replace(group[0], define(f"{name}.{len(found)}", group[1]))
            unknown = {re.sub(r"[?*+]$", "", word) for word in body.replace("|", " ").split()} - {*found, *_TERMINALS}
            options = [tuple(option.split()) for option in body.split("|")]
            if unknown or name in found or not all(options):
                fault = f"uses {min(unknown)}, which is not defined above" if unknown else "is repeated or has a gap"
                raise ValueError(f"the production {name} {fault}")
            found[name] = options
            return name

        parts = re.split(r"(?m)^(\w+) *=", re.sub("#.*", "", self._text))
        for name, body in zip(parts[1::2], parts[2::2], strict=True):
            define(name, body)
        return found

    def _advance(self, rests: frozenset[_Rest], symbol: Symbol) -> frozenset[_Rest]:
        return self._expand([rest[1:] for rest in rests if rest and rest[0] in (symbol.name, "ANY")])

    def _expand(self, pending: list[_Rest]) -> frozenset[_Rest]:
        """Replace each leading name by its alternatives, until all are finished or wait for a token."""
        seen = set()
        while pending:
            if (rest := pending.pop()) not in seen:
                seen.add(rest)
                if rest and (name := rest[0]) not in _TERMINALS:
                    once = name[:-1]
                    repeats = {"?": [(), (once,)], "*": [(), (once, name)], "+": [(once,), (once, name)]}
                    pending += [(*option, *rest[1:]) for option in repeats.get(name[-1]) or self._productions[name]]
        return frozenset(rest for rest in seen if not rest or rest[0] in _TERMINALS)
