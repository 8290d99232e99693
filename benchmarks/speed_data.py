"""Invented workspaces of any size. The same shape always gives the same text."""

import random
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import accumulate, product
from pathlib import Path

from brain import Observation, Workspace
from brain.markdown.parse import parse
from brain.store.commits import Claim, Message
from brain.text.normalize import text_print

START = datetime(2025, 1, 1, tzinfo=UTC)
_FILLERS = ("the", "is", "a", "of", "to", "in", "and", "for", "on", "with")
_SYLLABLES = ["".join(pair) for pair in product("bdfgklmnprtvz", "aiou")]
_TRIPLES = ["".join(parts) for parts in product(_SYLLABLES, repeat=3)]
# By rank. The commonest word is in about half of all lines, and is no stop word.
WORDS = random.Random(0).sample(_TRIPLES, 50_000)
_ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
_TOPICS = ("plumbing", "electrical", "roofing", "appliance", "pest", "hvac")
_VENDORS = 20


@dataclass(frozen=True)
class Shape:
    documents: int
    observations: int = 0
    commits: int = 0

    def __str__(self) -> str:
        return ", ".join(f"{number:,} {name}" for name, number in vars(self).items() if number)

    @property
    def folder(self) -> str:
        return f"d{self.documents}-o{self.observations}-c{self.commits}"


def git(root: Path, *arguments: str, stdin: bytes = b"") -> None:
    settings = ("user.name=Bench", "user.email=bench@brain.invalid", "gc.auto=0", "commit.gpgsign=false")
    command = ["git", *(part for setting in settings for part in ("-c", setting)), *arguments]
    subprocess.run(command, cwd=root, input=stdin, check=True, stdout=subprocess.DEVNULL)


def sentence(chance: random.Random) -> str:
    words = chance.choices(WORDS, cum_weights=_ZIPF, k=chance.randint(5, 11))
    for filler in chance.choices(_FILLERS, k=3):
        words.insert(chance.randrange(1, len(words)), filler)
    return " ".join(words).capitalize() + "."


def document_id(number: int) -> str:
    """After the vendors, each hundred documents are an owner, nine properties and their units."""
    if number < _VENDORS:
        return f"vendors/v{number}"
    if number % 10:
        return f"units/p{number // 10 * 10}/u{number}"
    return f"properties/p{number}" if number % 100 else f"owners/o{number}"


def _name(number: int) -> str:
    return f"{_TRIPLES[number * 7919 % len(_TRIPLES)].title()} {number}"


def _document(number: int, chance: random.Random) -> str:
    kind = {"v": "vendor", "u": "unit", "p": "property", "o": "owner"}[document_id(number)[0]]
    parent = {"unit": number // 10 * 10, "property": number // 100 * 100}.get(kind)
    header = f"type: {kind}\nname: {_name(number)}\n" + (f"parent: {document_id(parent)}\n" if parent else "")
    sections: dict[str, list[str]] = {}
    if kind == "property":
        topics = chance.sample(_TOPICS, 3)
        sections["Vendors"] = [f"{topic}: [[{_name(chance.randrange(_VENDORS))}]]" for topic in topics]
    if kind in ("property", "owner"):
        sections["Approvals"] = [f"default: over ${chance.randint(2, 9)}00"]
    sections["Quirks"] = [sentence(chance) for _ in range(7)]
    sections["Notes"] = [sentence(chance) for _ in range(15 - sum(map(len, sections.values())))]
    body = "".join(f"\n## {title}\n" + "".join(f"- {line}\n" for line in lines) for title, lines in sections.items())
    return f"---\n{header}---\n# {_name(number)}\n{body}"


def _observations(count: int, chance: random.Random) -> Iterator[dict[str, object]]:
    for number in range(count):
        speaker, at = ("Ada", "Ben")[number % 2], START + timedelta(seconds=20 * number)
        yield {"text": sentence(chance), "source": "human", "speaker": speaker, "session": f"s{number // 20}", "at": at}


def history(root: Path, docs: Iterable[str], chance: random.Random) -> Iterator[bytes]:
    """Commits as an agent's edits make them: each adds a line, and a journal segment with its evidence."""
    contents: dict[str, bytes] = {}
    for number, doc in enumerate(docs):
        text = sentence(chance)
        at = START + timedelta(minutes=30 * number)
        data = contents[doc] = (contents.get(doc) or (root / f"{doc}.md").read_bytes()) + f"- {text}\n".encode()
        said = Observation(f"said-{number}", text, "human", at, at)
        claim = Claim(parse(doc, data).entries[-1].id, doc, text_print(text), "stated", at, evidence=(said.id,))
        message = Message(f"Add a line to {doc}", source="agent", action="edit", wrote=(claim,)).render().encode()
        yield b"commit refs/heads/main\ncommitter agent <agent@brain.invalid> %d +0000\n" % at.timestamp()
        yield b"data %d\n%b\n%b" % (len(message), message, b"" if number else b"from refs/heads/main^0\n")
        for path, content in ((f"{doc}.md", data), (f"_journal/{at:%Y-%m/%d}-{number:06}.jsonl", said._to_line())):
            yield b"M 100644 inline %b\ndata %d\n%b\n" % (path.encode(), len(content), content)


def build(folder: Path, shape: Shape) -> Path:
    """The workspace of that shape under `folder`; it is made only if it is not there."""
    home = folder / shape.folder
    root = home / "workspace"
    if (home / "built").exists():
        return root
    shutil.rmtree(home, ignore_errors=True)
    chance = random.Random(1)
    with Workspace.create(root, "property") as workspace:
        workspace.observe_many(_observations(shape.observations, chance))
    for number in range(shape.documents):
        file = root / f"{document_id(number)}.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(_document(number, chance), encoding="utf-8")
    # One pack, not a loose object for each file.
    git(root, "-c", "core.bigFileThreshold=1", "add", "--all")
    git(root, "commit", "--quiet", "--message=Add the documents")
    edited = (document_id(chance.randrange(shape.documents)) for _ in range(shape.commits))
    git(root, "fast-import", "--quiet", stdin=b"".join(history(root, edited, chance)))
    git(root, "reset", "--quiet", "--hard")
    git(root, "repack", "-a", "-d", "--quiet")
    (home / "built").touch()
    return root
