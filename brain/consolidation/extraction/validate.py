"""Convert a model's operations to ours, checking every id, quote and line against what the call held."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace

from brain.consolidation.extraction.briefing import Briefing
from brain.consolidation.extraction.codes import has_placeholder
from brain.consolidation.extraction.protocol import BadReply, checked
from brain.consolidation.extraction.support import numbers, unsupported
from brain.consolidation.filing import with_speaker
from brain.editing.mass_removal import lives_on
from brain.editing.plan import Plan
from brain.editing.provenance import Provenance
from brain.errors import BrainError
from brain.markdown.ids import WORKSPACE, new_id
from brain.markdown.markup import refuse_placeholder
from brain.markdown.model import Entry
from brain.markdown.operations import Add, Create, Operation, Remove, Replace, SetField
from brain.markdown.sections import RULE_KINDS, SectionKind
from brain.model import Json
from brain.store.observation import Observation
from brain.text.normalize import heading_key, one_line, tags, with_tag, words
from brain.text.secrets import looks_secret
from brain.text.similarity import likeness
from brain.text.wordlists import CHARACTER_WORDS

# A word or two can be found in nearly any message.
_FEWEST_WORDS = 3
_CHARACTER_WORD = re.compile(f"([{CHARACTER_WORDS}])")
_RELATIVE_DAY = re.compile(
    r"\b(?:tomorrow|yesterday|(?<!the )(?:next|last|this) "
    r"(?:week|month|year|(?:mon|tues|wednes|thurs|fri|satur|sun)day))\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Step:
    """A change that passes the gate as a whole. With `doubts`, it waits for a person whatever the gate says."""

    operations: tuple[Operation, ...]
    message: Observation
    doubts: tuple[str, ...] = ()
    # The document and the section, if it is part of a rewrite.
    section: tuple[str, str] | None = None
    is_merge: bool = False
    # The removals of lines that live on in the merged one.
    merged: tuple[Remove, ...] = ()

    @property
    def provenance(self) -> Provenance:
        return Provenance(self.message.origin, self.message.at, (self.message,))


class Checker:
    """Makes steps of a reply. `faults` gets the first fault of each message, other than those that have `failed`."""

    def __init__(self, plan: Plan, briefing: Briefing, failed: Container[str]) -> None:
        self.faults: dict[str, BrainError] = {}
        self._plan = plan
        self._briefing = briefing
        self._failed = failed
        self._view = plan.view.narrowed(briefing.messages[0].user)
        self._said = [(message, _spaced(briefing.texts[message.id])) for message in briefing.messages]
        self._new: dict[str, str] = {}
        self._named: set[str] = set()
        self._aliases: dict[str, list[str]] = {}

    def steps(self, operations: Sequence[object]) -> list[Step]:
        steps: list[Step] = []
        quoted = [self._quoted(_field(given, "quote")) for given in operations]
        # Documents come first, and a parent before what is under it.
        created = {_field(given, "document"): _field(given, "parent") for given in operations if _is_creation(given)}
        order = sorted(zip(operations, quoted, strict=True), key=lambda pair: _turn(pair[0], created))
        for given, message in order:
            try:
                if message and message.id in self._failed:
                    continue
                operation = checked(given)
                if operation["op"] == "read":
                    raise BadReply("the model asked to read more, and may do so only once")
                if message is None:
                    raise BadReply("a quote is too short, or in none of the new messages")
                doubts = ["the model was not sure of it"] if operation.get("unsure") else []
                own = list(self._steps(operation, message, doubts))
                steps += [replace(step, doubts=tuple(dict.fromkeys(doubts))) for step in own]
            except BrainError as error:
                for suspect in [message] if message else self._suspects(_field(given, "quote"), quoted):
                    if suspect.id not in self._failed:
                        self.faults.setdefault(suspect.id, error)
        return steps

    def _quoted(self, quote: str) -> Observation | None:
        wanted = _spaced(quote)
        is_telling = len(wanted.split()) >= _FEWEST_WORDS
        for message, said in reversed(self._said):
            if wanted.strip() and (wanted == said or (is_telling and wanted in said)):
                return message
        return None

    def _suspects(self, quote: str, quoted: list[Observation | None]) -> list[Observation]:
        """Find whose operation it may be: the message that is misquoted, or else those that have no other."""
        wanted = set(_spaced(quote).split())
        shared, nearest = max(((len(wanted & set(said.split())), m) for m, said in self._said), key=lambda p: p[0])
        messages = list(self._briefing.messages)
        return [nearest] if 2 * shared > len(wanted) else [m for m in messages if m not in quoted] or messages

    def _steps(self, given: Json, message: Observation, doubts: list[str]) -> Iterator[Step]:
        if any(has_placeholder(str(given.get(name))) for name in ("document", "section", "key", "name", "aliases")):
            raise BadReply("a code can stand only in a line")
        if given["op"] == "rewrite":
            yield from self._rewrite(given, message, doubts)
        elif operations := tuple(self._operations(given, message, doubts)):
            yield Step(operations, message)

    def _rewrite(self, given: Json, message: Observation, doubts: list[str]) -> Iterator[Step]:
        """A line goes only if it is named, as outdated or as the source of another."""
        doc, title = self._document(given["document"]), given["section"]
        section = (doc, heading_key(title))
        shown = {id: entry for id, entry in self._briefing.entries.items() if entry.doc == doc}
        standing = {self._briefing.texts[id] for id, e in shown.items() if heading_key(e.section) == section[1]}
        sourced = {id for line in given.get("lines", ()) for id in line["from"]}
        for id in given.get("outdated", ()):
            if id not in sourced:
                yield Step((Remove(self._entry(id, doc).id),), message, section=section)
        for line in given.get("lines", ()):
            text, ids = line["text"], line["from"]
            if not text or (text in standing and [self._briefing.texts.get(id) for id in ids] in ([], [text])):
                continue
            if ids:
                step = self._merge(text, [self._entry(id, doc) for id in ids], message, doubts)
            else:
                step = Step((self._add(doc, title, text, None, message, doubts),), message)
            yield replace(step, section=section)

    def _merge(self, text: str, sources: list[Entry], message: Observation, doubts: list[str]) -> Step:
        """The line most like the new text is replaced, and the others are removed."""
        if len({self._view.config.kind(entry._headings) for entry in sources}) > 1:
            raise BadReply("a merge joins lines of different kinds")
        kept = max(sources, key=lambda entry: (entry.sensitivity == "sensitive", likeness(entry.text, text)))
        line = self._line(text, None, kept._headings, sources, message, doubts)
        others = [entry for entry in sources if entry is not kept]
        lost = numbers(" ; ".join(entry.text for entry in sources)) - numbers(line)
        if others and len(lost) > len(numbers(message.text)):
            doubts.append("a merge loses a number that the message does not replace")
        carried = [entry for entry in others if lives_on(entry.text, line)]
        operations: tuple[Operation, ...] = (
            Replace(kept.id, line),
            *(Remove(entry.id) for entry in others if entry not in carried),
        )
        return Step(operations, message, is_merge=bool(others), merged=tuple(Remove(entry.id) for entry in carried))

    def _operations(self, given: Json, message: Observation, doubts: list[str]) -> Iterator[Operation]:
        match given["op"]:
            case "add":
                doc = self._document(given["document"])
                yield self._add(doc, given["section"], given["text"], given.get("key"), message, doubts)
            case "replace":
                yield from self._merge(given["text"], [self._entry(given["id"])], message, doubts).operations
            case "remove":
                yield Remove(self._entry(given["id"]).id)
            case "create":
                if not self._view.names.get(doc := new_id(given["document"])) and doc not in self._new:
                    parent = self._document(given["parent"]) if "parent" in given else None
                    name, *aliases = (_name(name, message) for name in (given["name"], *given.get("aliases", ())))
                    self._new[doc] = name
                    yield Create(doc, name, parent=parent, aliases=tuple(aliases), user=message.user)
            case "alias":
                doc, name = self._document(given["document"], may_be_new=False), _name(given["name"], message)
                taken = [listing.id for listing in self._view.names.matching(name)]
                if doc not in taken:
                    doubts += ["another document has that name"] if taken else []
                    yield self._alias(doc, name, doubts)
            case "rename":
                doc = self._document(given["document"], may_be_new=False)
                yield SetField(doc, "name", _name(given["name"], message))
                yield self._alias(doc, self._plan.open(doc).draft.document.name, doubts)
            case "move":
                yield SetField(self._document(given["document"]), "parent", self._document(given["parent"]))

    def _alias(self, doc: str, name: str, doubts: list[str]) -> SetField:
        """Add an alias. The sure ones of a reply share a list for each document, so that none undoes another."""
        aliases = self._aliases.setdefault(doc, list(self._plan.open(doc).draft.values("aliases")))
        aliases = list(aliases) if doubts else aliases
        aliases += [] if name in aliases else [name]
        return SetField(doc, "aliases", aliases)

    def _add(self, doc: str, title: str, text: str, key: str | None, message: Observation, doubts: list[str]) -> Add:
        headings = tuple(one_line(title).strip("*_:# ").split(" > "))
        _refuse_tags(f"{title} {key or ''}", "")
        key = None if self._view.config.kind(headings) in RULE_KINDS else key
        return Add(doc, title, self._line(text, key, headings, [], message, doubts), key)

    def _entry(self, id: str, doc: str | None = None) -> Entry:
        entry = self._briefing.entries.get(id)
        if entry is None or entry.id in self._named or doc not in (None, entry.doc):
            raise BadReply("an id is used twice, or is not of a line that the model was shown there")
        self._named.add(entry.id)
        return entry

    def _document(self, name: str, may_be_new: bool = True) -> str:
        if may_be_new and name in (WORKSPACE, *self._new):
            return name
        found = self._view.names.matching(name)
        if len(found) != 1:
            raise BadReply("an operation names no one document that the model may see")
        return found[0].id

    def _line(
        self,
        text: str,
        key: str | None,
        headings: tuple[str, ...],
        old: list[Entry],
        message: Observation,
        doubts: list[str],
    ) -> str:
        briefing, text = self._briefing, one_line(text).removeprefix("- ")
        line = briefing.codes.restore(text)
        refuse_placeholder(line)
        _refuse_tags(text, " ".join(entry.text for entry in old))
        if _RELATIVE_DAY.search(text):
            raise BadReply("a line has a relative date, which would soon be wrong")
        kind = self._view.config.kind(headings)
        if kind == SectionKind.HABITS:
            raise BadReply("habits are learnt from events, not written by a model")
        # A rule may repeat a limit or a vendor of another document: "the same as next door".
        lent = [e for e in briefing.entries.values() if kind in RULE_KINDS and e._headings[-1:] == headings[-1:]]
        sources = [*briefing.said, *(entry.text for entry in (*old, *lent) if entry.sensitivity != "sensitive")]
        doubts += unsupported(text, [*sources, str(message.at.year)], [*briefing.names, *self._new.values()])
        if kind not in RULE_KINDS:
            line = with_speaker(line, message)
        elif self._plan.book.reader(kind).read(line).flaw:
            raise BadReply("a line in a section of rules is not a rule")
        return with_tag(line, "sensitive") if looks_secret(f"{key or ''} {line}") else line


def _field(given: object, name: str) -> str:
    """Read a field of an operation whose form has not been checked."""
    value = given.get(name) if isinstance(given, dict) else None
    return value if isinstance(value, str) else ""


def _is_creation(given: object) -> bool:
    return _field(given, "op") == "create"


def _turn(given: object, created: dict[str, str]) -> int:
    if not _is_creation(given):
        return len(created) + 1
    depth, parent = 0, _field(given, "parent")
    while parent in created and depth < len(created):
        depth, parent = depth + 1, created[parent]
    return depth


def _spaced(text: str) -> str:
    """The words between spaces. Chinese and Japanese have none, so each of their characters counts as one."""
    return " " + " ".join(words(_CHARACTER_WORD.sub(r" \1 ", text))) + " "


def _name(name: str, message: Observation) -> str:
    if not set(_spaced(name).split()) & set(_spaced(message.text).split()):
        raise BadReply("a new name is not in the message that is quoted for it")
    return name


def _refuse_tags(text: str, old: str) -> None:
    """Pinning and publishing are a person's or the host's to do."""
    if (tags(text) - tags(old)) & {"pinned", "public"}:
        raise BadReply("a line is tagged #pinned or #public")
