"""Parse a file's bytes into a document. Parsing never raises: faults come back as problems."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, date

from brain.errors import BrainError, Problem
from brain.markdown.blocks import LABEL_LEVEL, Block, read_blocks, split_cells
from brain.markdown.closing import CLOSING_TAGS, closed_by, is_tag_line
from brain.markdown.conflict_markers import Hunk, find_hunks, sides
from brain.markdown.header import read_header
from brain.markdown.ids import WORKSPACE, path_of
from brain.markdown.lost_fields import lost_problem
from brain.markdown.model import ARCHIVED, NOBODY, Document, Entry, Header, Section, entry_id
from brain.text import normalize as texts
from brain.text.dates import date_span, day_readings
from brain.text.encoding import Encoding, decode
from brain.text.secrets import is_marked_sensitive

MAX_DOCUMENT_BYTES = 4 * 1024 * 1024
MAX_DOCUMENT_LINES = 100_000
_MAX_REPEATED_CHARS = 20_000_000
ARCHIVED_HINT = "write `archived: true`, or the first day, like `archived: 2027-08-31`"
TOP = Section((), 0, 0, 0)
# A subheading with nothing under it that says something, such as a ban typed large.
_STATEMENT = re.compile(r"^(?:never|do not|don.?t) \w+ \S|\w: \S", re.IGNORECASE)


def parse(doc: str, data: bytes) -> Document:
    path = path_of(doc)
    try:
        if len(data) > MAX_DOCUMENT_BYTES:
            raise BrainError("the file is over 4 MiB", "split it into several documents", path, 1)
        return _parse_text(doc, *decode(data, path))
    except BrainError as error:
        return unreadable(doc, error._as_problem(path))


def unreadable(doc: str, problem: Problem) -> Document:
    return Document(doc, doc.rpartition("/")[2], "", problems=(problem,), _whole=False)


def _parse_text(doc: str, text: str, encoding: Encoding) -> Document:
    if texts.line_count(text) > MAX_DOCUMENT_LINES:
        raise BrainError(f"the file has over {MAX_DOCUMENT_LINES:,} lines", "split it into several documents")
    lines = texts.split_lines(text)
    hunks = find_hunks(lines) if "<<<<<<<" in text or ">>>>>>>" in text else []
    return _parse_conflicted(doc, lines, hunks, encoding) if hunks else _parse_lines(doc, lines, encoding)


def _parse_lines(doc: str, lines: list[str], encoding: Encoding) -> Document:
    path, text = path_of(doc), "".join(lines)
    header = read_header(lines, path)
    blocks = list(read_blocks(lines, header.end))
    hint = "the lines below it cannot be read until that is fixed"
    faults = [Problem(path, b.start + 1, b.text, hint) for b in blocks if b.form == "fault"]
    sensitivity = header_sensitivity(header)
    sections: list[Section] = []
    problems: list[Problem] = []
    entries = tuple(_entries(doc, sensitivity, blocks, sections, problems))
    if "#" in text and re.search("#(?:sensitive|private)", text, re.IGNORECASE):
        entries = tuple(entry._closed_to(lead.sensitivity) if lead else entry for entry, lead in closed_by(entries))
    title = sections[0].title if sections and sections[0].level == 1 else None
    name = header.value("name") or header.value("title") or title or doc.rpartition("/")[2]
    _check_repeats(name, entries)
    archived_from = _archived_from(doc, header, problems)
    return Document(
        id=doc,
        name=name,
        text=text,
        entries=entries,
        type=header.value("type"),
        aliases=header.values("aliases"),
        parent=header.value("parent"),
        ref=header.value("ref"),
        user=NOBODY if "user" in header.lost else header.value("user"),
        sensitivity=sensitivity,
        problems=(*header.problems, *faults, *problems),
        _archived_from=archived_from,
        _header=header,
        _sections=tuple(sections),
        _encoding=encoding,
        _whole=not faults,
    )


def _check_repeats(name: str, entries: tuple[Entry, ...]) -> None:
    """Limit the name and headings, which the index repeats with each entry: a small file could fill gigabytes."""
    titles = (title for entry in entries for title in (name, *entry._headings, *entry._columns))
    if len(entries) > 100 and sum(map(len, titles)) > _MAX_REPEATED_CHARS:
        message = f"the name and headings, once for each entry, come to over {_MAX_REPEATED_CHARS:,} characters"
        raise BrainError(message, "shorten them, or split the file into several documents")


def header_sensitivity(header: Header) -> str:
    typed = (header.value("sensitivity") or "private").lower()
    return typed if typed in texts.SENSITIVITIES and "sensitivity" not in header.lost else "sensitive"


def read_archived(typed: str) -> date | None:
    """Read the first day on which a value of `archived` holds. One that is no answer and no day raises ValueError."""
    if typed.lower() in ("", "false", "no", "off", "0", "null", "~"):
        return None
    if typed.lower() in ("true", "yes", "on", "1"):
        return date.min
    day, other = day_readings(typed, UTC)
    if len(days := set(filter(None, (day, other)))) != 1:
        raise ValueError(typed)
    return days.pop()


def _archived_from(doc: str, header: Header, problems: list[Problem]) -> date | None:
    """A value that cannot be read counts as archived, so that a slip sends nobody and spends nothing."""
    if ARCHIVED not in header.fields:
        return None
    path, line = path_of(doc), header.fields[ARCHIVED].start + 1
    if doc == WORKSPACE:
        problems.append(Problem(path, line, "the workspace itself cannot be archived", "remove this field"))
        return None
    try:
        return read_archived(header.value(ARCHIVED) or "")
    except ValueError:
        message = "I can't read this as true, false or a day, so the document counts as archived"
        problems.append(Problem(path, line, message, ARCHIVED_HINT))
        return date.min


def _parse_conflicted(doc: str, lines: list[str], hunks: list[Hunk], encoding: Encoding) -> Document:
    """Read both sides of a merge at once. What is closed on either side is closed, and so are its rivals."""
    markers = {number for hunk in hunks for number in hunk.markers}
    # Blank markers leave both sides readable, and `=======` makes no heading.
    both = _parse_lines(doc, ["\n" if n in markers else line for n, line in enumerate(lines)], encoding)
    users, levels, floors = {both.user}, [both.sensitivity], dict[int, str]()
    for numbers in sides(hunks, len(lines)):
        side = _parse_lines(doc, [lines[n] for n in numbers], encoding)
        users.add(side.user)
        levels.append(side.sensitivity)
        for entry in side.entries:
            for n in numbers[entry.line - 1 : entry._end]:
                floors[n] = texts.strictest(floors.get(n, "public"), entry.sensitivity)
    for hunk in hunks:
        inside = [n for version in hunk.versions for n in version]
        floors |= dict.fromkeys(inside, texts.strictest("public", *(floors.get(n, "public") for n in inside)))
    user = NOBODY if len(users - {None}) > 1 else next(filter(None, users), None)
    least = "sensitive" if "sensitive" in levels else "public"
    entries = tuple(
        e._closed_to(texts.strictest(least, *(floors.get(n, least) for n in range(e.line - 1, e._end))))
        for e in both.entries
    )
    hint = "keep the right lines and delete the <<<<<<<, ======= and >>>>>>> markers"
    problems = [Problem(both.path, hunk.markers[0] + 1, "a merge left conflict markers here", hint) for hunk in hunks]
    problems += [lost_problem("user", both.path, hunks[0].markers[0] + 1)] if user != both.user else []
    whole = replace(both, text="".join(lines), entries=entries, problems=(*both.problems, *problems), _whole=False)
    return replace(whole, user=user, sensitivity=texts.strictest(*levels))


def _entries(
    doc: str, sensitivity: str, blocks: list[Block], sections: list[Section], problems: list[Problem]
) -> Iterator[Entry]:
    """Yield the entries, and fill `sections` and `problems` on the way."""
    stack = [TOP]
    seen: Counter[str] = Counter()
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        if block.level:
            while stack[-1].level >= block.level:
                stack.pop()
        is_lone = following is None or 0 < following.level <= (LABEL_LEVEL if block.form == "label" else block.level)
        if is_lone and block.form == "heading" and block.level > 2 and _STATEMENT.search(block.text.lstrip()):
            block = replace(block, form="label")
        is_lone_label = is_lone and block.form == "label"
        if block.form != "fault" and (not block.level or is_lone_label):
            entry = make_entry(doc, sensitivity, stack[-1], block, problems)
            occurrence = seen[entry.id]
            seen[entry.id] += 1
            if occurrence:
                key = texts.heading_key(entry.section)
                entry = replace(entry, id=entry_id(doc, key, texts.plain(entry.text), occurrence))
            yield entry
        if block.level:
            above = stack[-1]
            headings = (*above.headings, _title(block.text))
            tags = above.tags | texts.tags(block.text)
            if following and following.form == "paragraph" and is_tag_line(following.text):
                tags |= texts.tags(following.text) & CLOSING_TAGS
            stack.append(Section(headings, block.level, block.start, block.end, tags))
            sections.append(stack[-1])


def _title(heading: str) -> str:
    return texts.one_line(texts.without_tags(heading) or heading).strip("*_: ")


def make_entry(doc: str, sensitivity: str, section: Section, block: Block, problems: list[Problem]) -> Entry:
    """Make an entry of `block`, as the first of its text in `section`."""
    # Code does not reach from one cell of a row into the next.
    marked = "\n\n".join(split_cells("|" + block.text)) if block.form == "row" and "`" in block.text else block.text
    tags = section.tags | texts.tags(marked)
    if columns := block.columns or block.lost_columns:
        tags |= texts.tags("\n\n".join(columns)) & CLOSING_TAGS
    if "sensitive" in tags or sensitivity == "sensitive" or is_marked_sensitive(marked):
        sensitivity = "sensitive"
    elif tags:
        sensitivity = "private" if "private" in tags else "public" if "public" in tags else sensitivity
    try:
        start, end = date_span(marked)
    except ValueError:
        start = end = None
        problems.append(Problem(path_of(doc), block.start + 1, "this date does not exist", "write it like 2027-08-31"))
    assert block.form != "heading" and block.form != "fault"
    return Entry(
        id=entry_id(doc, texts.heading_key(section.title), texts.plain(block.text)),
        doc=doc,
        section=section.title,
        text=block.text,
        line=block.start + 1,
        sensitivity=sensitivity,
        pinned="pinned" in tags,
        valid_from=start,
        valid_until=end,
        _headings=section.headings,
        _end=block.end,
        _form=block.form,
        _marker=block.marker,
        _columns=block.columns,
    )
