"""Turns tables, subheadings and nested lists into plain rule lines."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from brain.markdown.blocks import MARKER, split_cells
from brain.markdown.sections import SectionKind
from brain.rules.grammar.model import Rule
from brain.rules.grammar.productions import matches
from brain.rules.grammar.ranks import rank_of_a_thing
from brain.rules.grammar.tokens import Token, has, significant, values
from brain.rules.grammar.words import WARY, Symbol
from brain.text.normalize import words
from brain.text.topics import DEFAULT, EMERGENCY, phrase_key

_COLUMNS = {
    "topic": "trade|topic|category|type|work|service|job|type of work|issue|what",
    "vendor": (
        "vendor|contractor|company|who|primary|first|first choice|preferred|preferred vendor|primary vendor|send|name"
    ),
    "backup": "backup|back up|second|second choice|fallback|then|alternate|backup vendor|secondary",
    "third": "third|third choice",
    "ban": "never|banned|do not use|never use",
    "limit": "limit|threshold|approval limit",
    "over": "over|ask over|ask above|approval over",
    "rule": "rule|approval|ask|when to ask",
    "from": "from|start|starting",
    "until": "until|end|expires",
    "remark": "note|comment|reason|why|phone|contact|email|tel|telephone",
}
_ROLES = {phrase_key(name): role for role, names in _COLUMNS.items() for name in names.split("|")}
_NEUTRAL = {phrase_key(title) for title in ("rules", "current", "preferred", "by trade", "general", "limits", "trades")}


class Unreadable(Exception):
    """A line cannot be taken for a rule; the message says why."""


@dataclass(frozen=True)
class Context:
    """What the headings above a line, or its parent item, say of it."""

    topics: tuple[str, ...] = ()
    condition: str | None = None
    bans: bool = False
    backups: bool = False

    def under(self, title: str, tokens: Sequence[Token]) -> "Context":
        """Return the context below one more heading."""
        tokens, key = significant(tokens), phrase_key(title)
        if key in _NEUTRAL or matches("EVERYTHING", tokens):
            return self
        if matches("banned", tokens) or key in (("avoid",), ("ban",), ("banned", "vendor")):
            return replace(self, bans=True)
        if matches("backups", tokens) and not rank_of_a_thing(title, tokens, is_backup=True):
            return replace(self, backups=True, topics=values(tokens, Symbol.TOPIC) or self.topics)
        if not matches("heading", tokens):
            raise Unreadable(f"I don't know what {title!r} above it means for a rule")
        topics = (EMERGENCY,) if has(tokens, Symbol.EMERGENCY) else values(tokens, Symbol.TOPIC)
        condition = next(iter(values(tokens, Symbol.CONDITION)), self.condition)
        return replace(self, topics=topics or self.topics, condition=condition)

    def complete(self, rule: Rule, tokens: Sequence[Token]) -> Rule:
        """Fill in what the rule leaves to its headings, or raise if the two disagree."""
        if self.bans and rule.verb != "ban":
            if not matches("name_list", tokens):
                raise Unreadable("it stands in a list of bans, and does not read as one")
            rule = replace(rule, verb="ban")
        if self.backups and rule.verb != "ban":
            if rule.verb != "send" or has(tokens, Symbol.FIRST):
                raise Unreadable("it stands in a list of backups, and does not read as one")
            rule = replace(rule, is_backup=True)
        topics, condition = rule.topics or self.topics, rule.condition or self.condition
        both = {rule.topics, self.topics}
        if (EMERGENCY,) in both and len(both - {()}) > 1 and rule.topics != (DEFAULT,):
            raise Unreadable("a rule for emergencies cannot also name a topic")
        if rule.topics == (DEFAULT,) and self.topics:
            topics = self.topics
        if rule.kind == SectionKind.APPROVAL and condition:
            raise Unreadable("an approval rule takes no condition")
        if not topics and rule.kind == SectionKind.ROUTING and rule.verb != "ban" and not condition:
            raise Unreadable("it does not say for which work")
        sweeping = Symbol.ALWAYS, Symbol.NEVER, Symbol.NOT, Symbol.WITHOUT, Symbol.SPEND
        says_when = has(tokens, Symbol.AMOUNT) or (tokens[1:] and has(tokens, *sweeping))
        if not topics and rule.kind == SectionKind.APPROVAL and not says_when:
            raise Unreadable("it does not say when to ask")
        is_listed = rule.is_backup or (rule.verb == "send" and not rule.topics and bool(self.topics))
        return replace(rule, topics=topics or (DEFAULT,), condition=condition, is_listed=is_listed)


def row_lines(text: str, columns: Sequence[str], is_condition: Callable[[str], bool]) -> list[str]:
    """Turn a table row into rule lines, going by its column headings."""
    cells: dict[str, list[str]] = {}
    conditional = []
    for number, cell in enumerate(split_cells("|" + text)):
        title = columns[number] if number < len(columns) else ""
        if cell.strip("- ") and cell.lower() != "n/a":
            if is_condition(title):
                conditional.append((title, cell))
            elif role := _ROLES.get(phrase_key(title)):
                cells.setdefault(role, []).append(cell)
            else:
                raise Unreadable(f"I don't know what the column {title!r} means for a rule")
    remark = ", ".join(cells.get("remark", ()))
    if WARY.intersection(words(remark)) or "?" in remark or "$" in remark:
        raise Unreadable("its note may limit the rule")
    if {"backup", "third"} & set(cells) and "vendor" not in cells:
        raise Unreadable("it has a backup and no first choice")
    topic = ", ".join(cells.get("topic", ()))
    ranked = [cell for role in ("vendor", "backup", "third") for cell in cells.get(role, ())]
    bodies = [", then ".join(ranked), *cells.get("rule", ())]
    bodies += [f"never {cell}" for cell in cells.get("ban", ())] + [f"over {cell}" for cell in cells.get("over", ())]
    bodies += [
        f"limit {cell}" if cell.lstrip("$")[:1].isdigit() and cell[-1].lower() in "0123456789k" else cell
        for cell in cells.get("limit", ())
    ]
    lines = [f"{topic}: {body}" if topic else body for body in bodies if body]
    lines += [f"{topic} ({title}): {cell}" for title, cell in conditional]
    if remark and not lines:
        raise Unreadable("it has a note and no rule")
    if not topic and any(bodies) and "ban" not in cells and "topic" in map(_ROLES.get, map(phrase_key, columns)):
        raise Unreadable("it does not say for which work")
    tail = "".join(f" ({role} {cell})" for role in ("from", "until") for cell in cells.get(role, ()))
    return [line + tail + (f" -- {remark}" if remark else "") for line in lines]


def split_children(text: str) -> tuple[list[str], list[str]]:
    """Split a list item into its own lines and the text of each item nested in it."""
    own: list[str] = []
    children: list[str] = []
    for line in filter(None, map(str.strip, text.split("\n"))):
        if own and (found := MARKER.match(line)):
            children.append(line[found.end() :])
        elif children:
            children[-1] += " " + line
        else:
            own.append(line)
    return own, children
