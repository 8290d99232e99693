"""File a property firm's notes under the documents that they mention, and its rules in the scope that they are for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from brain.editing.rules import tagged_like
from brain.importers.outline import Note, notes_of
from brain.importers.subjects import SubjectFinder, Subjects
from brain.index.listing import Listing
from brain.index.view import View
from brain.markdown.ids import WORKSPACE
from brain.markdown.model import Document
from brain.markdown.operations import Add
from brain.markdown.sections import RULE_KINDS, SectionKind
from brain.rules.grammar.model import Rule
from brain.rules.grammar.reader import cleaned
from brain.rules.grammar.words import WARY
from brain.rules.rulebook import Rulebook
from brain.text.normalize import heading_key, tags, with_tag, words
from brain.text.secrets import may_hold_a_code
from brain.text.topics import DEFAULT

UNSORTED = "Unsorted"
_ASKING = re.compile(r"\b(?:ask|approv|limit|ok\b|okay|sign|nte\b|permission|call|threshold)", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[.;!])(?<!\b(?:rm|st|no|dr|mr|ms|rd|ct)\.)(?<!\b(?:apt|ave|mrs)\.) +", re.IGNORECASE)
_NARROWING = re.compile(r"^(?:at|for) |\b(?:only|just) (?:at|for|in)\b|\bonly$", re.IGNORECASE)
_AUTHOR = re.compile(r"^\w+['’]s (?=\w*\s?(?:notes|list|sheet)\b)", re.IGNORECASE)
_ADDRESS = re.compile(r"\b\d{1,5} [^\W\d]+ (?:st|street|ave|avenue|rd|road|ln|lane|dr|drive|way|ct)\b", re.IGNORECASE)


@dataclass
class _Context:
    """What the headings above a line say. `labels` are the headings that say more than a name or a section does."""

    places: list[Listing] = field(default_factory=list)
    vendors: list[Listing] = field(default_factory=list)
    kind: SectionKind | None = None
    labels: list[str] = field(default_factory=list)
    # The headings that may be a trade or a condition, for the rule grammar.
    topics: list[str] = field(default_factory=list)
    # A heading that may narrow the lines to some building, and one that surely does but fits several.
    unknown: str = ""
    doubt: str = ""


def is_firm(view: View) -> bool:
    """Whether the workspace is about buildings, by its settings or by its documents."""
    return any(kind.name == "property" for kind in view.config.types) or bool(view.names.in_folder("properties", 1))


class Filer:
    """Turns one file of notes into additions, and says in `warnings` which lines a person should look at."""

    def __init__(self, view: View, name: str, warnings: list[str]) -> None:
        self._view, self._name, self._warnings = view, name, warnings
        self._finder, self._book = SubjectFinder(view), Rulebook(view)
        self._adds: list[Add] = []
        # A heading such as `Quirks` names a section, and says nothing of the lines under it.
        self._usual = {heading_key(title) for kind in view.config.types for title in kind.sections}
        # Where each rule's key was last set: the position in `_adds`, and the rule.
        self._rules: dict[tuple[str, tuple[object, ...]], tuple[int, Rule]] = {}

    def file(self, document: Document) -> list[Add]:
        stem = re.sub(r"[-_]", " ", self._name.rpartition(".")[0])
        named = (stem,) if self._finder.is_only_a_name(stem) and "notes" not in words(stem) else ()
        is_one_title = sum(section.level == 1 for section in document._sections) == 1
        title = next((section.title for section in document._sections if section.level == 1 and is_one_title), None)
        for note in notes_of(document, self._finder.is_lead_in):
            above = note.above
            if above[:1] == (title,) and self._is_plain_title(above[0]):
                above = above[1:]
            note = note._replace(above=(*named, *above))
            self._take(self._placed(note) if note.is_apart else note)
        return [add for add in self._adds if not self._was_removed(add)]

    def _placed(self, note: Note) -> Note:
        """After the list under a place's name, a line that has a subject of its own is no longer about that place."""
        places = self._finder.of(note.above[-1]).places
        if len(places) != 1:
            return note
        found = self._finder.of_line(note.text, places[0])
        if not any(self._finder.is_within(place, places[0]) for place in found.places):
            if found.places or found.vendors or found.doubts:
                return note._replace(above=note.above[:-1])
            self._report(note, f"it stands apart from the lines under {places[0].id}, and is filed with them")
        return note

    def _was_removed(self, add: Add) -> bool:
        """An old file of notes does not bring back a line that a person has since changed or removed."""
        was_removed = self._view.unfiltered.was_removed(add.doc, add.text)
        if was_removed:
            self._warnings.append(f"{self._name}: a person removed one of its lines from {add.doc}, so that stays out")
        return was_removed

    def _is_plain_title(self, title: str) -> bool:
        found = self._finder.of(_AUTHOR.sub("", title))
        is_section = self._view.config.kind((title,)) in RULE_KINDS
        return not (found.places or found.vendors or found.doubts or is_section or _ADDRESS.search(title))

    def _context(self, above: tuple[str, ...]) -> _Context:
        context, finder = _Context(), self._finder
        for heading in above:
            within = context.places[0] if len(context.places) == 1 else None
            found, label = finder.of(heading, within), cleaned(heading).rstrip(": ")
            if (kind := self._view.config.kind((label,))) in RULE_KINDS:
                context.kind = kind
            elif heading_key(label) in self._usual and not heading.startswith("~~"):
                continue
            elif heading.startswith("~~") or found.doubts:
                context.doubt = label
                context.labels.append(label)
            elif found.places or found.vendors:
                context.places, context.vendors = found.places or context.places, found.vendors
                if not finder.is_only_a_name(heading, within):
                    context.labels.append(label)
                # `Everywhere but Alder Court` names the one place that it is not about.
                is_wary = WARY.intersection(words(label)) - {"only"} or {"but", "other"} & set(words(label))
                context.doubt = label if is_wary and found.places else context.doubt
                context.unknown = "" if found.places else context.unknown
            elif not finder.is_general(heading):
                context.unknown = label
                context.labels.append(label)
            elif (wary := not WARY.isdisjoint(words(label))) or self._names_work(label):
                context.topics.append(label)
                context.labels += [label] if wary or not context.kind else []
        return context

    def _names_work(self, heading: str) -> bool:
        said = words(heading)
        return any(self._view.config.topics.find(w) or w.startswith(("emergenc", "hours", "backup")) for w in said)

    def _take(self, note: Note) -> None:
        context = self._context(note.above)
        within = context.places[0] if len(context.places) == 1 else None
        found = self._finder.of_line(note.text, within)
        places = found.places or context.places
        rules, text = self._read(note, found, context)
        if within and not found.is_labelled and not all(self._finder.is_within(p, within) for p in found.places):
            places = [self._scope(note, found, rules, within)]
        named = {self._book.vendor(name).id for rule in rules for name in rule.vendors}
        doubts = [mention.text for mention in found.doubts if named.isdisjoint(mention.candidates)]
        if context.doubt or (doubts and not places):
            self._hold(note, f"I can't tell which document {context.doubt or doubts[0]!r} means")
        elif not (context.places or found.is_labelled) and _is_narrowed(found, rules):
            self._hold(note, "its remark may limit the rule to some places")
        elif not places and _ADDRESS.match(cleaned(note.text)):
            self._hold(note, "it opens with an address that no document has")
        elif len(places) > 1 or (doubts and not within):
            self._report(note, f"it names several documents; it is copied to {', '.join(p.id for p in places)}")
            for place in places:
                self._keep(note, place.id, note.text, context, context.kind)
        elif context.unknown and not found.places and (rules or context.kind):
            self._hold(note, f"it may be a rule for {context.unknown!r} alone, which is no document")
        elif rules:
            self._add_rules(note, places[0].id if places else WORKSPACE, rules, text)
        elif places:
            self._keep(note, places[0].id, found.rest, context, context.kind)
        elif (vendors := context.vendors or found.vendors) and not self._may_route(note, found, context):
            if vendors[1:]:
                self._report(note, f"it names several vendors; it is copied to {', '.join(v.id for v in vendors)}")
            for vendor in vendors:
                self._keep(note, vendor.id, note.text, context, None)
        else:
            self._keep(note, WORKSPACE, note.text, context, context.kind)

    def _scope(self, note: Note, found: Subjects, rules: tuple[Rule, ...], heading: Listing) -> Listing:
        """Choose between a heading's place and another that the line names. A rule goes where it says that it holds."""
        other = next(place for place in found.places if not self._finder.is_within(place, heading))
        if self._finder.is_within(heading, other):
            return heading
        chosen = other if rules and not _names_a_place(found, rules) else heading
        self._report(note, f"it stands under {heading.id} and names {other.id}; it is filed in {chosen.id}")
        return chosen

    def _may_route(self, note: Note, found: Subjects, context: _Context) -> bool:
        """Whether a line about a vendor, in a rule section, may say whom to send. It then has to stay there."""
        if not context.kind:
            return False
        said = words(note.text.split(found.mentions[0].text, 1)[-1] if found.is_labelled else note.text)
        is_about_one = found.is_labelled or bool(context.vendors)
        return not is_about_one or bool(context.topics) or not WARY.isdisjoint(said) or self._names_work(" ".join(said))

    def _read(self, note: Note, found: Subjects, context: _Context) -> tuple[tuple[Rule, ...], str | None]:
        """Read a line as rules, without the name of its place. The text is given if it says the same on its own."""
        columns = note.columns[1:] if found.rest != note.text else note.columns
        for text in self._wordings(found):
            for kind in dict.fromkeys(filter(None, (context.kind, *RULE_KINDS))):
                reader = self._book.reader(kind)
                rules = reader.read(text, context.topics, columns).rules
                is_meant = kind == context.kind or self._is_plainly_a_rule(
                    rules, " ".join((*note.above, *columns, text))
                )
                if rules and is_meant and self._view.config.section_for(kind, ()):
                    return rules, text if reader.read(text).rules == rules else None
        return (), None

    def _wordings(self, found: Subjects) -> Iterator[str]:
        """The line as it is, and without an `at Alder Court` or a name that opens it."""
        yield found.rest
        for mention in found.mentions if len(found.places) == 1 else ():
            if mention.doc == found.places[0].id:
                name = rf"(?:(?:mrs?|ms|dr)\.? )?{re.escape(mention.text)}(?:['’]s)?(?: (?:buildings?|propert\w+))?"
                pattern = rf"^(?:(?:at|for|in) )?{name}[,:]? | (?:at|for|in|to) {name}\b"
                for stand_in in ("", "owner ") if self._finder.type_of(mention.doc) == "owner" else ("",):
                    text = re.sub(pattern, stand_in, cleaned(found.rest), count=1, flags=re.IGNORECASE)
                    yield tagged_like(text, found.rest)

    def _is_plainly_a_rule(self, rules: tuple[Rule, ...], text: str) -> bool:
        """Outside a rule section, `roof: $9,000` may be a cost, and a vendor's name alone a reminder."""
        return all(
            bool(_ASKING.search(text))
            if rule.kind == SectionKind.APPROVAL
            else rule.verb == "ban" or DEFAULT not in rule.topics
            for rule in rules
        )

    def _add_rules(self, note: Note, doc: str, rules: tuple[Rule, ...], typed: str | None) -> None:
        section = self._section(doc, rules[0].kind)
        for rule in rules:
            earlier = [self._rules[doc, slot] for slot in rule.slots if (doc, slot) in self._rules]
            position, first = earlier[0] if earlier and rule.verb != "ban" else (len(self._adds), None)
            if first and rule.is_listed and first.verb == rule.verb == "send" and first.slots == rule.slots:
                reason = "; ".join(filter(None, (first.reason, rule.reason)))
                rule = replace(first, vendors=(*first.vendors, *rule.vendors), reason=reason)
                tags = f"{self._adds[position].text} {note.text}"
                self._adds[position] = Add(doc, section, _closed(tagged_like(str(rule), tags)))
            elif first and replace(first, reason="") != replace(rule, reason=""):
                self._hold(note, f"an earlier line gives {doc} another rule for that work")
                continue
            elif not first:
                text = typed if typed and len(rules) == 1 else tagged_like(str(rule), note.text)
                self._adds.append(Add(doc, section, _closed(text)))
            if rule.kind == SectionKind.APPROVAL and DEFAULT in rule.topics and doc != WORKSPACE:
                self._report_nearer_limits(note, doc)
            self._rules.update({(doc, slot): (position, rule) for slot in rule.slots})

    def _report_nearer_limits(self, note: Note, doc: str) -> None:
        for below in self._view.names.below(doc):
            lines = self._book.lines([below], SectionKind.APPROVAL) if below.id != doc and below.entries else []
            if any(DEFAULT in rule.topics for line in lines for rule in line.reading.rules):
                self._report(note, f"{below.id} has a limit of its own, which counts there instead")

    def _keep(self, note: Note, doc: str, text: str, context: _Context, kind: SectionKind | None) -> None:
        """Add a line that is no rule. One that may be meant as a rule stays among them, so that lookups stay wary."""
        if note.columns:
            cells = text.split(" | ")
            pairs = zip(note.columns[-len(cells) :], cells, strict=False)
            text = "; ".join(f"{column}: {cell}" for column, cell in pairs) if len(cells) <= len(note.columns) else text
        if doc == WORKSPACE and not kind:
            last = cleaned(note.above[-1]).rstrip(": ") if note.above else "Notes"
            is_code = may_hold_a_code(f"{last} {text}")
            self._adds.append(Add(doc, last, with_tag(text, "sensitive") if is_code else text))
            return
        label = "".join(f"{label}: " for label in dict.fromkeys((*context.labels, *context.topics)))
        if kind and not (reading := self._book.reader(kind).read(label + text)).is_note:
            if reading.flaw:
                self._report(note, f"it is in {doc}, but is not understood as a rule; `brain lint --fix` may mend it")
            self._adds.append(Add(doc, self._section(doc, kind), _closed(label + text)))
        elif not kind and (own := self._own_section(doc, context)) and not may_hold_a_code(label + text):
            self._adds.append(Add(doc, own, text))
        else:
            section = self._section(doc, kind)
            self._adds += [Add(doc, section, part) for part in _codes_apart(label + text)]

    def _own_section(self, doc: str, context: _Context) -> str | None:
        """Find the document's section of notes that has the only heading which would go in front of a line."""
        said = {heading_key(label) for label in (*context.labels, *context.topics)}
        present = self._view.unfiltered.load(doc)[1]._sections if said and self._view.has_file(doc) else ()
        notes = (s for s in present if s.level > 1 and self._view.config.kind(s.headings) == SectionKind.NOTES)
        return next((section.title for section in notes if said == {heading_key(section.title)}), None)

    def _hold(self, note: Note, reason: str) -> None:
        self._report(note, f"{reason}; it is under {UNSORTED} in {WORKSPACE}, where it is no rule")
        above = "".join(f"{cleaned(heading).rstrip(': ')}: " for heading in note.above)
        self._adds.append(Add(WORKSPACE, UNSORTED, _closed(above + note.text)))

    def _section(self, doc: str, kind: SectionKind | None) -> str:
        config = self._view.config
        if kind is None:
            return config.notes_section(doc, self._finder.type_of(doc))
        present = self._view.unfiltered.load(doc)[1]._sections if self._view.has_file(doc) else ()
        return config.section_for(kind, (section.title for section in present)) or "Notes"

    def _report(self, note: Note, message: str) -> None:
        self._warnings.append(f"{self._name}:{note.line}: {message}")


def _is_narrowed(found: Subjects, rules: tuple[Rule, ...]) -> bool:
    """Whether a rule's reason says where it holds, as in `-- not at Alder Court`. The grammar reads no reason."""
    is_narrowing = _NARROWING.search(" ".join(rule.reason for rule in rules))
    return _names_a_place(found, rules) or bool(not found.places and is_narrowing)


def _names_a_place(found: Subjects, rules: tuple[Rule, ...]) -> bool:
    places = {place.id for place in found.places}
    return any(mention.doc in places and mention.text in rule.reason for mention in found.mentions for rule in rules)


def _closed(text: str) -> str:
    return with_tag(text, "sensitive") if may_hold_a_code(text) else text


def _codes_apart(text: str) -> list[str]:
    """Give the closing sentences that state a code a line of their own, so that those before them stay in digests."""
    for end in _SENTENCE_END.finditer(text[:1000]) if "sensitive" not in tags(text) and "\n" not in text else ():
        before, after = text[: end.start()], text[end.end() :]
        opening = _SENTENCE_END.split(after, maxsplit=1)[0]
        if may_hold_a_code(opening) and not may_hold_a_code(before) and not re.match(r"(?:the )?code", after.lower()):
            return [before, with_tag(after, "sensitive")]
    return [_closed(text)]
