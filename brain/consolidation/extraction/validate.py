"""Convert a model's operations to ours, checking every id, quote and line against what the call held."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from brain.consolidation.extraction.briefing import Briefing
from brain.consolidation.extraction.protocol import BadReply
from brain.editing.plan import Plan
from brain.editing.provenance import Provenance
from brain.markdown.ids import WORKSPACE, new_id
from brain.markdown.markup import refuse_placeholder
from brain.markdown.operations import Add, Create, Operation, Remove, Replace, SetField
from brain.markdown.sections import RULE_KINDS, SectionKind
from brain.model import Json
from brain.rules.grammar.tokens import read_amount
from brain.store.observation import Observation
from brain.text.normalize import one_line, tags, with_tag, words
from brain.text.secrets import looks_secret
from brain.text.wordlists import CHARACTER_WORDS

# A word or two can be found in nearly any message.
_FEWEST_WORDS = 3
_CHARACTER_WORD = re.compile(f"([{CHARACTER_WORDS}])")
_RELATIVE_DAY = re.compile(
    r"\b(?:tomorrow|yesterday|(?<!the )(?:next|last|this) "
    r"(?:week|month|year|(?:mon|tues|wednes|thurs|fri|satur|sun)day))\b",
    re.IGNORECASE,
)
_AMOUNT = re.compile(r"\d+(?:[.,]\d+)*k?", re.IGNORECASE)


@dataclass(frozen=True)
class CheckedOperation:
    """With `doubts`, it waits for a person whatever the gate says."""

    operations: tuple[Operation, ...]
    message: Observation
    doubts: tuple[str, ...]

    @property
    def provenance(self) -> Provenance:
        return Provenance(self.message.origin, self.message.at, (self.message,))


class Checker:
    def __init__(self, plan: Plan, briefing: Briefing) -> None:
        self._plan = plan
        self._briefing = briefing
        self._view = plan.view.narrowed(briefing.messages[0].user)
        self._said = [(message, _spaced(message.text)) for message in briefing.messages]
        self._new: set[str] = set()
        self._named: set[str] = set()

    def steps(self, operations: Sequence[Json]) -> list[CheckedOperation]:
        return [self._step(given) for given in sorted(operations, key=lambda given: given["op"] != "create")]

    def _step(self, given: Json) -> CheckedOperation:
        message = self._quoted(given["quote"])
        doubts = ["the model was not sure of it"] if given.get("unsure") else []
        operations = tuple(self._operations(given, message, doubts))
        return CheckedOperation(operations, message, tuple(doubts))

    def _quoted(self, quote: str) -> Observation:
        wanted = _spaced(quote)
        is_telling = len(wanted.split()) >= _FEWEST_WORDS
        for message, said in reversed(self._said):
            if wanted.strip() and (wanted == said or (is_telling and wanted in said)):
                return message
        raise BadReply("a quote is too short, or in none of the new messages")

    def _operations(self, given: Json, message: Observation, doubts: list[str]) -> Iterator[Operation]:
        match given["op"]:
            case "add":
                doc, key = self._document(given["document"]), given.get("key")
                headings = tuple(one_line(given["section"]).strip("*_:# ").split(" > "))
                _refuse_tags(f"{given['section']} {key or ''}", "")
                is_rule = self._view.config.kind(headings) in RULE_KINDS
                text = self._line(given["text"], None if is_rule else key, headings, "", doubts)
                yield Add(doc, given["section"], text, None if is_rule else key)
            case "replace" | "remove":
                entry = self._briefing.entries.get(given["id"])
                if entry is None or entry.id in self._named:
                    raise BadReply("an id is used twice, or is not of a line that the model was shown")
                self._named.add(entry.id)
                if given["op"] == "remove":
                    yield Remove(entry.id)
                else:
                    yield Replace(entry.id, self._line(given["text"], None, entry._headings, entry.text, doubts))
            case "create":
                if not self._view.names.get(doc := new_id(given["document"])):
                    parent = self._document(given["parent"]) if "parent" in given else None
                    self._new.add(doc)
                    yield Create(doc, _name(given, message), parent=parent, user=message.user)
            case "rename":
                draft = self._plan.open(self._document(given["document"], may_be_new=False)).draft
                aliases = dict.fromkeys((*draft.values("aliases"), draft.document.name))
                yield SetField(draft.document.id, "name", _name(given, message))
                yield SetField(draft.document.id, "aliases", list(aliases))
            case "move":
                yield SetField(self._document(given["document"]), "parent", self._document(given["parent"]))

    def _document(self, name: str, may_be_new: bool = True) -> str:
        if may_be_new and name in (WORKSPACE, *self._new):
            return name
        found = self._view.names.matching(name)
        if len(found) != 1:
            raise BadReply("an operation names no one document that the model may see")
        return found[0].id

    def _line(self, text: str, key: str | None, headings: tuple[str, ...], old: str, doubts: list[str]) -> str:
        refuse_placeholder(text)
        _refuse_tags(text, old)
        if _RELATIVE_DAY.search(text):
            raise BadReply("a line has a relative date, which would soon be wrong")
        kind = self._view.config.kind(headings)
        if kind == SectionKind.HABITS:
            raise BadReply("habits are learnt from events, not written by a model")
        if kind in RULE_KINDS:
            reading = self._plan.book.reader(kind).read(text)
            if reading.flaw:
                raise BadReply("a line in a section of rules is not a rule")
            known = [*(m.text for m in self._briefing.messages), *(e.text for e in self._briefing.entries.values())]
            amounts = {read_amount(found) for source in known for found in _AMOUNT.findall(source)}
            if any(rule.limit and rule.limit not in amounts for rule in reading.rules):
                doubts.append("its amount is not in the message")
        return with_tag(one_line(text), "sensitive") if looks_secret(f"{key or ''} {text}") else one_line(text)


def _spaced(text: str) -> str:
    """The words between spaces. Chinese and Japanese have none, so each of their characters counts as one."""
    return " " + " ".join(words(_CHARACTER_WORD.sub(r" \1 ", text))) + " "


def _name(given: Json, message: Observation) -> str:
    if not set(_spaced(given["name"]).split()) & set(_spaced(message.text).split()):
        raise BadReply("a new name is not in the message that is quoted for it")
    return str(given["name"])


def _refuse_tags(text: str, old: str) -> None:
    """Pinning and publishing are a person's or the host's to do."""
    if (tags(text) - tags(old)) & {"pinned", "public"}:
        raise BadReply("a line is tagged #pinned or #public")
