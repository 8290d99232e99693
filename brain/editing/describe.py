"""Put effects into words: the subject of a commit, and the question of a proposal."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from brain.editing.plan import Effect
from brain.index.view import View
from brain.markdown.model import HEADER
from brain.store.proposals import Target
from brain.text import normalize as texts

_VERBS = {"add": "add", "replace": "change", "remove": "remove", "confirm": "confirm"}
_MAX_QUOTE_CHARS = 160


def subject(effects: Sequence[Effect]) -> str:
    """Say what was done, without any entry's text, which may be or become a secret."""
    parts = _each("create", [e.open.doc for e in effects if e.action == "create"])
    parts += [f"{e.action} {e.open.doc} {'to' if e.action == 'rename' else 'into'} {e.to}" for e in effects if e.to]
    if not any(effect.to for effect in effects):
        parts += _each("set", [f"{e.key} of {e.open.doc}" for e in effects if e.action == "set"], "header field")
    lines = [effect for effect in _net(effects) if effect.action in _VERBS]
    if lines:
        counts = Counter(effect.action for effect in lines)
        done = ", ".join(f"{_VERBS[action]} {texts.count(number, 'line')}" for action, number in counts.items())
        docs = {effect.open.doc for effect in lines}
        sections = {e.slot.section.title for e in lines if e.slot and "sensitive" not in e.slot.section.tags}
        where = min(docs) if len(docs) == 1 else texts.count(len(docs), "document")
        section = min(sections) if len(docs) == len(sections) == 1 else ""
        parts.append(f"{done} in {where} ({section})" if section else f"{done} in {where}")
    parts += _each("delete", [e.open.doc for e in effects if e.action == "delete"])
    text = "; ".join(parts[:4] or _each("lay out", [e.open.doc for e in effects if e.action == "write"]))
    return text[:1].upper() + text[1:]


def _net(effects: Sequence[Effect]) -> list[Effect]:
    """Keep one effect for each entry, however often the plan went over it: what the diff will show."""
    net: dict[object, Effect] = {}
    for number, effect in enumerate(effects):
        if first := net.get(effect.slot):
            before, after = first.before, effect.after
            same = before and after and before.text == after.text
            action = "confirm" if same else "replace" if before and after else "add" if after else "remove"
            effect = replace(effect, action=action, before=before, held=first.held)
        net[effect.slot or number] = effect
    return [effect for effect in net.values() if effect.before or effect.after or effect.to or effect.rivals]


def _each(verb: str, names: list[str], noun: str = "document") -> list[str]:
    return [f"{verb} {names[0] if len(names) == 1 else texts.count(len(names), noun)}"] if names else []


def targets(effects: Sequence[Effect]) -> tuple[Target, ...]:
    changes = [effect for effect in _net(effects) if effect.action not in ("confirm", "move")]
    return tuple(map(_target, changes or (effect for effect in effects if effect.action in ("write", "delete"))))


def _target(effect: Effect) -> Target:
    document = effect.open.draft.document
    if effect.to:
        change = (f"id: {document.id}", f"id: {effect.to}")
        return Target(document.id, HEADER, "id:" + document.id, None, *change, document.sensitivity, document.user)
    if effect.action in ("write", "delete"):
        old, new = ("the file", None) if effect.action == "delete" else ("its layout", "a new layout")
        return Target(document.id, HEADER, "file:" + document.id, None, old, new, document.sensitivity, document.user)
    entries = [entry for entry in (effect.before, effect.after, *(rival for rival, _ in effect.rivals)) if entry]
    at_stake = effect.before or next((rival for rival, _ in effect.rivals), None)
    slot = texts.short_hash(document.id, texts.name_key(effect.key) if effect.key else texts.gist(entries[0].text))
    return Target(
        doc=document.id,
        section=entries[0].section,
        slot=effect.before.id if effect.before else slot,
        entry=at_stake.id if at_stake else None,
        before=effect.before.text if effect.before else None,
        after=effect.after.text if effect.after else None,
        sensitivity=texts.strictest(*(entry.sensitivity for entry in entries)),
        user=document.user,
    )


def visible(found: Sequence[Target], view: View) -> list[Target]:
    return [target for target in found if view.allows(target.sensitivity, target.user)]


def question(found: Sequence[Target], view: View) -> str:
    """Word a proposal as one line that a host can put to the person."""
    # A move may also clear rules, which are the lesser news. A new document's parent is none.
    moves = (t for t in found if t.section == HEADER and t.before and t.after and t.after.startswith("parent: "))
    first = next(chain(moves, (target for target in found if target.section != HEADER)), found[0])
    more = f", with {texts.count(len(found) - 1, 'other change')}" if len(found) > 1 else ""
    if not visible([first], view):
        return f"In {first.doc}, change a line that is not shown here{more}?"
    before, after = quote(first.before), quote(first.after)
    change = f"change {before} to {after}" if before and after else f"add {after}" if after else f"remove {before}"
    return f"In {first.doc}, {change}{more}?"


def quote(text: str | None) -> str:
    line = texts.one_line(text or "")
    return line and f'"{line if len(line) <= _MAX_QUOTE_CHARS else line[: _MAX_QUOTE_CHARS - 1] + "…"}"'
