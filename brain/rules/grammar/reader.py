"""Reads one entry of a routing or approval section, and flags it if any word is in doubt."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from itertools import groupby

from brain.markdown.sections import SectionKind
from brain.rules.grammar.dates import split_dates
from brain.rules.grammar.layouts import Context, Unreadable, row_lines, split_children
from brain.rules.grammar.model import Reading, Rule
from brain.rules.grammar.parse import MAX_TOKENS, parse
from brain.rules.grammar.productions import matches
from brain.rules.grammar.ranks import rank_of_a_thing
from brain.rules.grammar.tokens import NameLookup, Token, Vocabulary, has, no_names, significant, tokenize, values
from brain.rules.grammar.words import RULE_CONTENT, WARY, Symbol
from brain.text import code
from brain.text.normalize import plain, words

MAX_LINE_CHARS = 2000
# Each opening that is never closed costs a pass over the rest.
_MAX_STRUCK_CHARS = 10_000
_SWITCHED_OFF = re.compile(r"~~.*?~~|<!--.*?-->|<(s|del|strike)>.*?</\1>", re.DOTALL)
_DECORATION = re.compile(
    r"^\[[xX]\] +|(?<!\S)#(?:pinned|sensitive|private|public)\b|\*+|`|(?<!\w)_+|_+(?!\w)", re.IGNORECASE
)
_MARKERS_IN_CODE = re.compile(r" `(?:\((?:from|until) [^()`]*\)|#[\w-]+)`", re.IGNORECASE)
# A word that the grammar does not know is left for it to judge: it may be a vendor's name.
_VALUES: tuple[list[Symbol], ...] = ([], [Symbol.TOPIC], [Symbol.VENDOR], [Symbol.AMOUNT], [Symbol.UNKNOWN])
_MARKDOWN_LINK = re.compile(r"(?<!\[)\[([^\[\]]+)\]\([^()\s]*\)")
_REASON = re.compile(r"\s--\s|\s*—\s*|\s–\s")
_NOTE = re.compile(
    r"^(?:stand-?in |backup |acting )?approver\b|\bapproves? (?:while|when|during)\b|\b(?:bids|quotes|estimates)\b"
    r"|\b(?:monthly|yearly|annual|quarterly) (?:cap|budget|limit)|\b(?:cap"
    r"|budget)\b.*(?:a|per|each|/) ?(?:month|year)\b",
    re.IGNORECASE,
)
_SPEAKS_OF_ASKING = re.compile(
    r"\b(?:approval|ask|ok|okay|permission|never|call|text|signs?|signoff|authori[sz]\w+|(?:must|to) approve"
    r"|approves? (?:all|any|every)\w*|owner (?:before|first))\b",
    re.IGNORECASE,
)
_NARROWS = re.compile(r"(?:for|except|unless|but|only|until|till|through|from|after)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Reader:
    """Reads the entries of one kind of section. With `today` it guesses doubtful dates, which is only for a rewrite."""

    kind: SectionKind
    vocabulary: Vocabulary
    names: NameLookup = no_names
    today: date | None = None

    def tokens(self, text: str) -> list[Token]:
        return tokenize(text, self.kind, self.vocabulary, self.names)

    def read(self, text: str, headings: Sequence[str] = (), columns: Sequence[str] = ()) -> Reading:
        """Read one entry. `headings` are those between the section's own and the entry."""
        active = text if len(text) > _MAX_STRUCK_CHARS else _SWITCHED_OFF.sub(" ", text)
        if text.startswith("[ ]") or (active != text and self.is_empty(active)):
            return Reading()
        try:
            if len(text) > MAX_LINE_CHARS:
                raise Unreadable(f"it is too long for a rule: over {MAX_LINE_CHARS:,} characters")
            active = self._without_code(active)
            context = self.context(headings)
            if columns:
                lines = row_lines(active, columns, lambda title: bool(self.vocabulary.condition(title)))
                return Reading(tuple(rule for line in lines for rule in self.line(line, context)))
            return Reading(tuple(self._item(active, context)))
        except Unreadable as flaw:
            opening = cleaned(text[:MAX_LINE_CHARS])
            is_note = _NOTE.search(opening) and not _SPEAKS_OF_ASKING.search(text) and text.count("$") < 2
            return Reading(is_note=True) if is_note and self.kind == SectionKind.APPROVAL else Reading(flaw=str(flaw))

    def _without_code(self, text: str) -> str:
        """Drop the dates and tags that stand in code. Code may spell one value, or stand in a reason, and no more."""
        text = code.sub_outside(_MARKERS_IN_CODE, "", text)
        shadow = code.masked(text)
        for span in code.spans(text):
            if span.kind != "inline":
                raise Unreadable("a code block is not read as a rule")
            inside, line_start = text[span.start : span.end], shadow.rfind("\n", 0, span.start) + 1
            is_value = "[[" not in inside and [t.symbol for t in significant(self.tokens(inside))] in _VALUES
            if not is_value and " -- " not in shadow[line_start : span.start]:
                raise Unreadable("what stands between backticks is not read as a rule")
        return text

    def is_empty(self, text: str) -> bool:
        """Whether the text says no more than a topic, as when the rest is struck out."""
        return matches("no_rule*", self.tokens(cleaned(text[:MAX_LINE_CHARS])))

    def context(self, headings: Sequence[str]) -> Context:
        context = Context()
        for title in headings:
            context = context.under(cleaned(title), self.tokens(cleaned(title)))
        return context

    def _item(self, text: str, context: Context) -> list[Rule]:
        own, children = split_children(text)
        if children:
            with suppress(Unreadable):
                inner = context.under(title := cleaned(" ".join(own)), self.tokens(title))
                rules = [r for child in children if not child.startswith("[ ]") for r in self.line(child, inner)]
                return self._ranked_together(rules, [" ".join(own), *children], ", ", context)
            return self._joined([" ".join(own), *children], ", ", context)
        if len(own) > 1:
            # Lines typed without bullets; or one wrapped line, if some of them cannot stand alone.
            with suppress(Unreadable):
                rules = [rule for line in own for rule in self.line(line, context)]
                return self._ranked_together(rules, own, " ", context)
        return self._joined(own, " ", context)

    def _ranked_together(self, rules: list[Rule], lines: Sequence[str], joint: str, context: Context) -> list[Rule]:
        """Prefer one ranking where a backup's line continues the line above it."""
        if any(rule.is_backup for rule in rules) and not any(line.startswith("[ ]") for line in lines):
            with suppress(Unreadable):
                if len(joined := self._joined(lines, joint, context)) == 1 and not rules[0].is_backup:
                    return joined
        return rules

    def _joined(self, lines: Sequence[str], joint: str, context: Context) -> list[Rule]:
        """Read several lines as one. A reason may run on over them, but must not swallow a rule."""
        opening = next((n for n, line in enumerate(lines) if _REASON.search(line)), len(lines))
        rules = self.line(joint.join(lines), context)
        for line in lines[opening + 1 :] if any(rule.reason for rule in rules) else ():
            said = significant(self.tokens(cleaned(line)))
            if has(said, Symbol.VENDOR, Symbol.AMOUNT) or matches("opening ANY*", said):
                raise Unreadable("what follows its reason may be another rule")
        return rules

    def line(self, text: str, context: Context) -> list[Rule]:
        """Read one line. What follows ` -- ` is a reason, unless the dash turns out to be the line's colon."""
        flaw = None
        for dash in list(_REASON.finditer(text))[:2]:
            rule_text, reason = text[: dash.start()], cleaned(text[dash.end() :])
            try:
                rules = self._rules(rule_text, context)
            except Unreadable as error:
                flaw = flaw or (error if "--" in dash[0] else None)
                continue
            said = significant(self.tokens(reason))
            is_strict = all(rule.verb in ("ban", "nobody", "always") for rule in rules)
            if matches("banned", said) and not is_strict:
                raise Unreadable("its reason reads as a ban")
            # A typeset dash is also how people add "fired" to a name, so it gives a reason only where that is safe.
            is_typed_out = "[[" in rule_text or (": " in rule_text and self.kind == SectionKind.APPROVAL)
            is_aside = WARY.isdisjoint(words(reason)) and not has(said, *RULE_CONTENT, Symbol.NEVER, Symbol.IS_BANNED)
            if "--" in dash[0] or (not _NARROWS.match(reason) if is_strict else is_typed_out and is_aside):
                return [replace(rule, reason=reason) for rule in rules]
        try:
            return self._rules(text, context)
        except Unreadable as error:
            raise flaw or error from None

    def _rules(self, text: str, context: Context) -> list[Rule]:
        dated = split_dates(cleaned(text), self.today)
        if dated.doubt and not (self.today and (dated.start or dated.end)):
            raise Unreadable(dated.doubt)
        tokens = self.tokens(dated.text)
        rules = parse(tokens, self.kind)
        if not rules or (len(rules) > 1 and (dated.start or dated.end)):
            raise Unreadable(_flaw(dated.text, tokens, self.kind))
        if thing := rank_of_a_thing(dated.text, tokens, any(rule.is_backup for rule in rules)):
            raise Unreadable(f"{thing!r} may be the work, and not a vendor's rank")
        if context.topics and any(re.search("else|other", rest) for rest in values(tokens, Symbol.EVERYTHING)):
            raise Unreadable("it stands under one topic, and speaks of the others")
        return [
            replace(context.complete(rule, significant(tokens)), start=dated.start, end=dated.end) for rule in rules
        ]


def cleaned(text: str) -> str:
    return plain(_DECORATION.sub(" ", _MARKDOWN_LINK.sub(r"\1", plain(text))))


def _flaw(text: str, tokens: Sequence[Token], kind: SectionKind) -> str:
    if len(significant(tokens)) > MAX_TOKENS:
        return f"it is too long for a rule: over {MAX_TOKENS} words and signs"
    if "?" in values(tokens, Symbol.UNKNOWN):
        return "it has a question mark, so it may be undecided"
    runs = [list(run) for symbol, run in groupby(tokens, lambda token: token.symbol) if symbol is Symbol.UNKNOWN]
    if quoted := [run[n : n + 6] for run in runs for n in range(0, len(run), 6)][:3]:
        said = (text[part[0].start : part[-1].end] for part in quoted)
        return f"I can't account for {', '.join(map(repr, said))}"
    return f"it does not read as {'a routing' if kind == 'routing' else 'an approval'} rule"
