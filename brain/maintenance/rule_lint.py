"""Lint for rules: lines that were not understood, rules that collide, and rules outside their section."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial

from brain.editing.rules import tagged_like
from brain.errors import Conflict, Problem
from brain.index.view import View
from brain.markdown.ids import WORKSPACE, path_of
from brain.markdown.model import Entry
from brain.markdown.operations import Add, Operation, Remove, Replace
from brain.markdown.sections import RULE_KINDS, SectionKind
from brain.rules.ages import Ages
from brain.rules.grammar.model import Rule
from brain.rules.grammar.productions import matches
from brain.rules.grammar.reader import MAX_LINE_CHARS, cleaned
from brain.rules.grammar.tokens import has
from brain.rules.grammar.words import Symbol
from brain.rules.lookup import place_of
from brain.rules.rulebook import Rulebook
from brain.rules.shadows import is_leftover, shadows_at
from brain.text.code import is_all_inline
from brain.text.normalize import name_key

_MAX_PLACES = 10
_EXAMPLES = {
    SectionKind.ROUTING: '"{}: [[Vendor]], then [[Backup]]" or "never [[Vendor]]", with names in brackets and',
    SectionKind.APPROVAL: '"{}: over $500" or "{}: always ask", with',
}
_DISPATCH = re.compile(
    r"\b(?:use|send|call|hire|only|never|ban|banned|goes to|go to|does|handles|avoid|not allowed|blacklisted|backup)\b"
    r"|:",
    re.IGNORECASE,
)
_APPROVAL = re.compile(
    r"\b(?:needs?|requires?|without|get|no) (?:[\w']+ )?(?:approvals?|ok|permission)\b|\b(?:always|never) ask\b"
    r"|\b(?:ask|call|text|check with) (?:the )?owner (?:first )?(?:before|over|above)\b"
    r"|\bbefore (?:\w+ )?spend|\$[\d,.k]+ without asking\b"
    r"|\b(?:nte|not to exceed|limit)(?::| is| to| now){0,3} \$",
    re.IGNORECASE,
)
_STOPS = re.compile(r"\b(?:stop|quit) (?:send|us|call|hir)ing\b", re.IGNORECASE)
_BANS = re.compile(r"\b(?:do not use|don't use|never use|banned|blacklist(?:ed)?|avoid)\b", re.IGNORECASE)


def check_rules(book: Rulebook, entries: Sequence[Entry], is_place: bool) -> Iterator[Problem]:
    seen: dict[tuple[object, ...], Entry] = {}
    for entry in entries:
        kind, problem = book.config.kind(entry._headings), partial(Problem, path_of(entry.doc), entry.line)
        if kind not in RULE_KINDS:
            yield from _possible_rule(book, entry) if is_place else ()
            continue
        reading = book.read(entry)
        if is_all_inline(entry.text):
            yield problem("this line is code, and no rule", "if it should hold, drop the backticks")
        if reading.flaw:
            fix = book.rewrite(entry)
            topic = min(reading.topics, default="plumbing" if kind == SectionKind.ROUTING else "default")
            example = _EXAMPLES[kind].format(topic, topic)
            hint = _offer(entry, fix) if fix else f"write it like {example} any remark after --"
            cause = "" if entry.sensitivity == "sensitive" else f": {reading.flaw}"
            yield problem(f"this rule was not understood{cause}", hint, fix)
        for rule in reading.rules:
            for name in rule.vendors if rule.verb == "ban" and entry.sensitivity != "sensitive" else ():
                if book.vendors.keys(name) == {name_key(name)} and (near := book.vendors.near(name)):
                    yield problem(f"this ban does not hold for {near}", f"if it should, write [[{near}]]")
            for key in exclusive_slots([rule]):
                if (earlier := seen.setdefault(key, entry)) is not entry:
                    yield problem(f"line {earlier.line} has a rule for {key[1]} too", "keep one, or date them")


def exclusive_slots(rules: Iterable[Rule]) -> set[tuple[object, ...]]:
    """Collect the keys that only one rule of a document should have. Bans and listed vendors add up."""
    return {slot for rule in rules if rule.verb != "ban" and not rule.is_listed for slot in rule.slots}


def shadowed_rules(view: View, book: Rulebook, docs: set[str]) -> Iterator[Problem]:
    """Report, once for each rule, the older and nearer lines that leave it without effect."""
    ages, names = Ages(view), view.names
    found: defaultdict[Entry, dict[str, None]] = defaultdict(dict)
    places = names.all() if WORKSPACE in docs else {d.id: d for doc in docs for d in names.below(doc)}.values()
    for place in (place for place in places if place.entries and not view.archived(place.id)):
        for shadow in shadows_at(book, place, lambda entry, _: entry.doc in docs):
            if is_leftover(book, ages, shadow):
                far, own = shadow.far.line.entry, [near.line.entry for near in shadow.own]
                if all(view.entry(entry.id) for entry in (far, *own)):
                    found[far].update(dict.fromkeys(map(place_of, own)))
    for far, (*lines,) in found.items():
        where = ", ".join(lines[:_MAX_PLACES]) + (
            f" and {len(lines) - _MAX_PLACES:,} more" if lines[_MAX_PLACES:] else ""
        )
        hint = "answer its proposal, if it has one; or change those lines, or end each with -- and why it stays"
        message = f"this rule has no effect where an older, nearer line decides: {where}"
        yield Problem(path_of(far.doc), far.line, message, hint)


def _offer(entry: Entry, fix: str) -> str:
    quoted = " and ".join(f'"{line}"' for line in fix.split("\n"))
    shown = "its canonical form" if entry.sensitivity == "sensitive" else quoted
    return f"`brain lint --fix` offers {shown}"


def _possible_rule(book: Rulebook, entry: Entry) -> Iterator[Problem]:
    """Report a note that reads like a rule, since no lookup obeys it there."""
    if kind := possible_kind(book, entry):
        title, rules = book.config.section_for(kind, ()), book.reader(kind).read(entry.text).rules
        fix = "\n".join(tagged_like(str(rule), entry.text) for rule in rules) or None
        hint = f"{_offer(entry, fix)} under {title}" if fix else f"if it is one, write it under {title}"
        message = f"this is a possible rule, but only {title} holds such rules"
        yield Problem(path_of(entry.doc), entry.line, message, hint, fix)


def possible_kind(book: Rulebook, entry: Entry) -> SectionKind | None:
    """Tell which kind of rule a note reads like, if any."""
    text = cleaned(entry.text[:MAX_LINE_CHARS])
    if _BANS.search(cleaned(entry.section)):
        text = f"never {text}"
    for kind in RULE_KINDS:
        cue = _DISPATCH if kind == SectionKind.ROUTING else _APPROVAL
        is_cued = cue.search(text) or (
            _STOPS.search(text) if kind == SectionKind.ROUTING else "$" in text and ":" in text
        )
        if not (is_cued and book.config.section_for(kind, ())):
            continue
        reader = book.reader(kind)
        rules, tokens = reader.read(entry.text).rules, reader.tokens(text)
        names_a_vendor = has(tokens, Symbol.VENDOR) and (has(tokens, Symbol.TOPIC) or _STOPS.search(text))
        routes = matches("ANY* dispatch ANY*", tokens) or names_a_vendor
        if rules or (routes if kind == SectionKind.ROUTING else cue.search(text)):
            return kind
    return None


def fix_operations(view: View, problems: Sequence[Problem]) -> list[Operation]:
    """Return the edits that accept these problems' rewrites, provided that lint would still offer them."""
    book = Rulebook(view)
    operations: list[Operation] = []

    @cache
    def linted(path: str) -> tuple[set[Problem], dict[int, Entry], list[str]]:
        entries = view.entries(view.names.resolve(path))
        sections = list(dict.fromkeys(entry.section for entry in entries))
        return set(check_rules(book, entries, is_place=True)), {e.line: e for e in reversed(entries)}, sections

    for problem in problems:
        offered, by_line, sections = linted(problem.path)
        if not problem.fix or problem not in offered:
            raise Conflict("this line has no such rewrite any more", "run lint again", problem.path, problem.line)
        entry = by_line[problem.line]
        lines = problem.fix.split("\n")
        if view.config.kind(entry._headings) in RULE_KINDS:
            operations += [Replace(entry.id, lines[0]), *(Add(entry.doc, entry.section, line) for line in lines[1:])]
        else:
            kind = next(kind for kind in RULE_KINDS if book.reader(kind).read(lines[0]).rules)
            title = view.config.section_for(kind, sections) or ""
            operations += [Remove(entry.id), *(Add(entry.doc, title, line) for line in lines)]
    return operations
