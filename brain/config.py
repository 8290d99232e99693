"""The settings of a workspace, from `brain.toml`."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, tzinfo
from functools import lru_cache
from typing import Any
from zoneinfo import ZoneInfo

from brain.errors import BrainError
from brain.markdown.decay import STRATEGIES
from brain.markdown.ids import ARCHIVE
from brain.markdown.sections import RULE_KINDS, SectionKind
from brain.text.encoding import decode
from brain.text.normalize import heading_key, plain
from brain.text.stemmer import LANGUAGES
from brain.text.topics import Topics
from brain.validation import Expected, number, one_of, typed

FILE = "brain.toml"
FORMAT = 1
USER_LINES = 30
_MAX_BYTES = 256_000
_MAX_DEPTH = 12
# The time and memory that `tomllib` takes for a dotted key grow with the square of its length.
_MAX_DOTS = 200
_BANDS = {
    "memories_per_user": (4, 14),
    "recall_share": (18, 31),
    "deletions_per_100": (0, 2.5),
    "contradiction_rate": (0, 2),
}


@dataclass(frozen=True)
class DocumentType:
    name: str
    folder: str
    sections: tuple[str, ...] = ()
    max_lines: int | None = None


@dataclass(frozen=True)
class Monitor:
    """The hold-out's share, the kill criteria, and the usual range of each measure of drift."""

    holdout: float = 0
    min_sample: int = 30
    margin_points: float = 2
    margin_weeks: int = 4
    wrong_percent: float = 3
    deletions_per_100: float = 8
    deletions_weeks: int = 2
    bands: Mapping[str, tuple[float, float]] = field(default_factory=lambda: _BANDS)


@dataclass(frozen=True, eq=False)
class Config:
    """The settings in `brain.toml`, with a default for all that it leaves out."""

    zone: tzinfo = UTC
    types: tuple[DocumentType, ...] = ()
    sections: Mapping[str, SectionKind] = field(default_factory=dict)
    topics: Topics = field(default_factory=Topics)
    conditions: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    budget: int = 2000
    monitor: Monitor = field(default_factory=Monitor)
    embeddings: str | None = None
    ingest: bool = True
    inject: bool = True
    decay: str = "exponential"
    prune: str = "off"
    keep_messages_days: int | None = None
    consolidate_minutes: int = 10
    sync_seconds: int = 0
    model: str | None = None
    base_url: str | None = None
    # The languages whose stems are searched besides the English ones.
    languages: tuple[str, ...] = ()

    def kind(self, headings: tuple[str, ...]) -> SectionKind:
        """The kind of the innermost heading that has one."""
        found = SectionKind.NOTES
        for title in headings:
            if title.startswith("~~"):
                return SectionKind.NOTES  # The section is struck out.
            found = self.sections.get(heading_key(title)) or found
        return found

    def section_kind(self, section: str) -> SectionKind:
        """The kind of a section that is named as edits name it, such as `Vendors > Winter`."""
        return self.kind(tuple(section.split(" > ")))

    def section_for(self, kind: SectionKind, present: Iterable[str]) -> str | None:
        """Choose the heading for a rule of this kind: one among those `present`, or else the usual one."""
        usual = (title for kind in self.types for title in kind.sections)
        titles = (*present, *usual, *(key.capitalize() for key in self.sections))
        return next((title for title in titles if self.kind((title,)) == kind), None)

    def type_of(self, doc: str, name: str | None = None) -> DocumentType | None:
        """The type called `name`, or else the type whose folder holds `doc`."""
        named = next((t for t in self.types if t.name == name), None)
        return named or next((t for t in self.types if doc.startswith(t.folder + "/")), None)

    def holds_rules(self, kind: DocumentType | None, *kinds: SectionKind) -> bool:
        """Whether documents of this type have a section for rules of these kinds, or of either."""
        return kind is not None and any(self.kind((title,)) in (kinds or RULE_KINDS) for title in kind.sections)

    def is_place(self, doc: str, type_name: str | None, parent: str | None) -> bool:
        """Whether rules can be for this document, as for a unit, a building or an owner and unlike for a vendor."""
        return bool(parent) or self.holds_rules(self.type_of(doc, type_name))

    def is_site(self, doc: str, type_name: str | None, parent: str | None) -> bool:
        """Whether a job can be at this document, as at a building or a unit and unlike at an owner or a vendor."""
        return bool(parent) or self.holds_rules(self.type_of(doc, type_name), SectionKind.ROUTING)

    def cap(self, doc: str, type_name: str | None, user: str | None) -> int | None:
        """How many machine-written lines a document may hold. A user's own is of the type `user` unless it says."""
        if type_name == ARCHIVE:
            return None
        found = self.type_of(doc, type_name or ("user" if user else None))
        return (found.max_lines if found else None) or (USER_LINES if user else None)

    def notes_section(self, doc: str, type_name: str | None) -> str:
        """Choose the section for a fact whose writer names none."""
        found = self.type_of(doc, type_name)
        return next((s for s in (found.sections if found else ()) if self.kind((s,)) == SectionKind.NOTES), "Notes")


_FORMAT = number(f"the number {FORMAT}")
_AMOUNT = number("a number", 0, whole=False)


def _is_band(value: object) -> bool:
    return isinstance(value, list) and len(value) == 2 and all(map(_AMOUNT.fits, value)) and value[0] <= value[1]


def _are_languages(value: object) -> bool:
    return isinstance(value, list) and all(name in LANGUAGES for name in value)


def _is_zone(value: object) -> bool:
    try:
        return value == "UTC" or (isinstance(value, str) and bool(ZoneInfo(value)))
    except (KeyError, ValueError, OSError, ImportError, RecursionError):
        return False


# Every setting and what it must be, with * for a name of the user's.
_SETTINGS: dict[tuple[str, ...], Expected] = {
    ("format",): _FORMAT,
    ("timezone",): Expected('a time zone like "America/Chicago"', _is_zone),
    ("languages",): Expected(f'a list like ["spanish"], out of {", ".join(LANGUAGES)}', _are_languages),
    ("types", "*", "folder"): typed(str, "the name of a folder"),
    ("types", "*", "sections"): typed(list[str], 'a list like ["Notes"]'),
    ("types", "*", "max_lines"): number("a number of lines"),
    ("sections", "*"): one_of(*SectionKind),
    ("topics", "*", "parent"): typed(str, "the name of another topic"),
    ("topics", "*", "synonyms"): typed(list[str], 'a list like ["plumber"]'),
    ("keywords", "*"): typed(list[str], 'a list like ["leak", "fuga"]'),
    ("conditions", "*"): typed(list[str], 'a list of other ways to say it, like ["nights"], or []'),
    ("digest", "budget"): number("a number of tokens"),
    ("digest", "embeddings"): typed(str, 'a model like "all-MiniLM-L6-v2", or a folder'),
    ("memory", "ingest"): typed(bool, "true or false"),
    ("memory", "inject"): typed(bool, "true or false"),
    ("memory", "decay"): one_of(*STRATEGIES),
    ("memory", "prune"): one_of("off", "dry-run", "on"),
    ("memory", "keep_messages_days"): number("a number of days, up to 36,500", most=36_500),
    ("memory", "consolidate_minutes"): number("a number of minutes, or 0", 0, 10**6),
    ("sync", "seconds"): number("a number of seconds, or 0", 0, 10**6),
    ("monitor", "holdout"): number("a share from 0 to 1", 0, 1, whole=False),
    ("monitor", "min_sample"): number("a whole number"),
    ("monitor", "margin_weeks"): number("a number of weeks, up to 520", most=520),
    ("monitor", "deletions_weeks"): number("a number of weeks, up to 520", most=520),
    **{("monitor", name): _AMOUNT for name in ("margin_points", "wrong_percent", "deletions_per_100")},
    **{("monitor", "bands", name): Expected("a range like [4, 14]", _is_band) for name in _BANDS},
    ("model", "name"): typed(str, "the id of a model"),
    ("model", "base_url"): typed(str, "a URL"),
}


def _opens(pattern: tuple[str, ...], key: tuple[str, ...]) -> bool:
    return len(key) <= len(pattern) and all(part in ("*", name) for part, name in zip(pattern, key, strict=False))


def _setting(key: tuple[str, ...]) -> Expected | None:
    return next((found for p, found in _SETTINGS.items() if len(p) == len(key) and _opens(p, key)), None)


def _is_table(key: tuple[str, ...]) -> bool:
    return any(len(pattern) > len(key) and _opens(pattern, key) for pattern in _SETTINGS)


def _leaves(table: Mapping[str, Any], prefix: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], object]]:
    for name, value in table.items():
        if isinstance(value, dict) and _is_table((*prefix, name)):
            yield from _leaves(value, (*prefix, name))
        else:
            yield (*prefix, name), value


def _line_of(text: str, key: tuple[str, ...]) -> int:
    position = 0
    for name in key:
        if found := re.compile(rf"^[^#\n]*?{re.escape(name)}", re.MULTILINE).search(text, position):
            position = found.start()
    return text.count("\n", 0, position) + 1


def _unknown(key: tuple[str, ...], path: str | None = None, line: int | None = None) -> BrainError:
    known = ", ".join(".".join(pattern).replace("*", "NAME") for pattern in _SETTINGS)
    return BrainError(f"there is no setting {'.'.join(key)[:100]!r}", f"the settings are {known}", path, line)


def _parse_toml(text: str) -> dict[str, Any]:
    for row, line in enumerate(text.split("\n"), 1):
        if line.count(".") + 3 * line.count("…") > _MAX_DOTS:
            raise BrainError(f"this line has over {_MAX_DOTS} dots", "spread a list over several lines", FILE, row)
    try:
        try:
            return tomllib.loads(text)
        except tomllib.TOMLDecodeError:
            # A word processor's quotes and spaces, and an old Mac's line ends.
            return tomllib.loads("\n".join(map(plain, text.splitlines())))
    except tomllib.TOMLDecodeError as error:
        place, cause = re.search(r"at line (\d+)", str(error)), str(error).partition(" (at ")[0][:200]
        hint = "delete the ``` lines" if "```" in text else 'text goes in straight quotes: name = "value"'
        raise BrainError(f"not valid TOML: {cause}", hint, FILE, int(place[1]) if place else row) from None
    except (RecursionError, ValueError):
        raise BrainError("a value is nested too deeply, or is an endless number", "", FILE, 1) from None


def _read(data: bytes) -> dict[str, Any]:
    if len(data) > _MAX_BYTES:
        raise BrainError(f"the file is over {_MAX_BYTES:,} bytes", "shorten its lists", FILE, 1)
    text = decode(data, FILE)[0]
    table = _parse_toml(text)
    if _FORMAT.fits(table.get("format")) and table["format"] > FORMAT:
        message = f"this workspace has format {table['format']}, and this brain reads up to {FORMAT}"
        raise BrainError(message, "upgrade brain", FILE, _line_of(text, ("format",)))
    for key, value in _leaves(table):
        setting = _setting(key)
        if setting is None:
            raise _unknown(key, FILE, _line_of(text, key))
        if not setting.fits(value):
            raise BrainError(f"{'.'.join(key)} must be {setting.words}", "", FILE, _line_of(text, key))
    return table


@lru_cache(maxsize=32)
def load_config(data: bytes) -> Config:
    """Parse and check the file. It is cached, since one that was saved a moment ago is read again at each use."""
    table = _read(data)
    zone = table.get("timezone", "UTC")
    return Config(
        zone=UTC if zone == "UTC" else ZoneInfo(zone),
        types=tuple(
            DocumentType(
                name, entry.get("folder", name).strip("/"), tuple(entry.get("sections", ())), entry.get("max_lines")
            )
            for name, entry in table.get("types", {}).items()
        ),
        sections={heading_key(title): SectionKind(kind) for title, kind in table.get("sections", {}).items()},
        topics=_topics(table, decode(data, FILE)[0]),
        conditions={name: tuple(others) for name, others in table.get("conditions", {}).items()},
        budget=table.get("digest", {}).get("budget", Config.budget),
        embeddings=table.get("digest", {}).get("embeddings") or None,
        **table.get("memory", {}),
        sync_seconds=table.get("sync", {}).get("seconds", 0),
        monitor=_monitor(table.get("monitor", {})),
        model=table.get("model", {}).get("name") or None,
        base_url=table.get("model", {}).get("base_url") or None,
        languages=tuple(sorted(set(table.get("languages", ())) - {"english"})),
    )


def _monitor(table: dict[str, Any]) -> Monitor:
    bands = {name: (low, high) for name, (low, high) in table.get("bands", {}).items()}
    return replace(Monitor(**table), bands={**_BANDS, **bands})


def _topics(table: dict[str, Any], text: str) -> Topics:
    entries = table.get("topics", {})
    topics = Topics(
        {name: entry.get("parent") for name, entry in entries.items()},
        {name: tuple(entry.get("synonyms", ())) for name, entry in entries.items()},
        {name: tuple(listed) for name, listed in table.get("keywords", {}).items()},
    )
    for name, parent in topics.parents.items():
        if len(topics.lineage(name)) > _MAX_DEPTH:
            message = f"the topic {name!r} is nested over {_MAX_DEPTH} deep"
            raise BrainError(message, "give it a broader parent", FILE, _line_of(text, ("topics", name)))
        if parent is not None and (parent not in entries or name in topics.lineage(parent)):
            message = f"the parent of the topic {name!r} must be another topic, and not one below it"
            raise BrainError(message, "", FILE, _line_of(text, ("topics", name)))
    return topics


def get_setting(data: bytes, name: str | None) -> object:
    """Read one setting, a table of them, or all; `None` where the file leaves it out."""
    key = tuple(name.split(".")) if name else ()
    if not _setting(key) and not _is_table(key):
        raise _unknown(key)
    value: Any = _read(data)
    for part in key:
        value = value.get(part) if isinstance(value, dict) else None
    return value


def set_setting(data: bytes, name: str, typed: str) -> bytes:
    """Return the file with one setting changed, and its comments and layout kept."""
    import tomlkit
    from tomlkit.exceptions import TOMLKitError

    key = tuple(name.split("."))
    setting = _setting(key)
    if setting is None:
        raise _unknown(key)
    if key == ("format",):
        raise BrainError("the format changes only through a migration")
    try:
        value: object = typed if setting.fits(typed) else _parse_toml(f"value = {typed}")["value"]
    except BrainError:
        value = typed
    if not setting.fits(value):
        raise BrainError(f"{name} must be {setting.words}, not {typed!r}")
    text, encoding = decode(data, FILE)
    _parse_toml(text)
    try:
        table: Any = tomlkit.parse(text)
        document = table
        for part in key[:-1]:
            table = table.setdefault(part, tomlkit.table())
        table[key[-1]] = value
    except (TOMLKitError, TypeError, AttributeError):
        _read(data)
        raise BrainError("the file has curly quotes or odd spaces", "change the setting by hand", FILE) from None
    changed = tomlkit.dumps(document)
    result = encoding.encode(re.sub(r"\r?\n", "\r\n", changed) if "\r\n" in text else changed, FILE)
    load_config(result)
    return result
