"""Convert folders of notes, a person's or a model's, to documents."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from brain.errors import BrainError
from brain.importers.files import read_bytes
from brain.importers.wrapping import wrapped
from brain.index.view import View
from brain.markdown.header import write_field
from brain.markdown.ids import CLAUDE_CODE_NOTES, is_hidden, new_id, safe_part
from brain.markdown.model import statements
from brain.markdown.operations import Overwrite, Put
from brain.markdown.parse import MAX_DOCUMENT_BYTES, parse
from brain.text.encoding import decode
from brain.text.normalize import short_hash, split_lines
from brain.text.secrets import blanked

NOTES = (".md", ".markdown", ".txt")
# The file that lists the others in Claude Code's own memory.
INDEX = "MEMORY.md"
_BOOKKEEPING = ("metadata", "originsessionid", "node_type")


def files_in(folder: Path) -> Iterator[Path]:
    """List the files, and the links to folders, which are not entered."""
    for top, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not is_hidden(name) and name != "node_modules")
        links = [name for name in folders if Path(top, name).is_symlink()]
        yield from (Path(top, name) for name in sorted((*names, *links)) if not is_hidden(name))


def refuse_link(file: Path) -> None:
    if file.is_symlink():
        raise BrainError("it is a link; import what it leads to by its own path")


def notes(folder: Path, with_other_text: bool, warnings: list[str]) -> dict[str, str]:
    """Read each file as the text of the document of the same path."""
    found: dict[str, str] = {}
    for file in files_in(folder):
        suffix, relative = file.suffix.lower(), file.relative_to(folder)
        try:
            refuse_link(file)
            if not file.is_file() or not (with_other_text or suffix in NOTES):
                raise BrainError("it is not a note")
            text = decode(read_bytes(file, MAX_DOCUMENT_BYTES), str(relative))[0]
            is_markdown = suffix == ".md" or not with_other_text
            doc = new_id((relative.with_suffix("") if is_markdown else relative).as_posix())
            if doc in found:
                raise BrainError("another file has the same name")
            found[doc] = text if is_markdown else wrapped(text)
        except BrainError as error:
            warnings.append(f"{relative} was left out: {error.message}")
    return found


def claude_code_memory(path: Path) -> Path | None:
    """Find Claude Code's memory folder, given the folder itself, its index, or the project's folder above it."""
    path = path.absolute()
    if path.name == INDEX and path.parent.name == "memory" and path.is_file():
        return path.parent
    if not path.is_dir():
        return None
    if path.parent.name == "projects" and path.name.startswith("-") and (path / "memory").is_dir():
        return path / "memory"
    names = os.listdir(path)
    if path.name == "memory" and (INDEX in names or path.parent.parent.name == "projects"):
        return path
    # A copy under another name. A project or a vault that has such a file has other folders too.
    return path if INDEX in names and not any((path / n).is_dir() for n in names if not is_hidden(n)) else None


def claude_code_notes(folder: Path, warnings: list[str]) -> dict[str, str]:
    """Read the index and the topic files. They stay side by side, so that the index's links still lead to them."""
    return {
        f"{CLAUDE_CODE_NOTES}/{doc}": _without_bookkeeping(text) for doc, text in notes(folder, False, warnings).items()
    }


def _without_bookkeeping(text: str) -> str:
    """Write the header again, as valid YAML and without the fields that would be recalled as if they said something."""
    header = parse("", text.encode())._header
    fields = {name: field.values for name, field in header.fields.items() if name not in _BOOKKEEPING and field.values}
    for value in header.values("metadata"):
        fields |= {"type": (value.removeprefix("type: "),)} if value.startswith("type: ") else {}
    lines = ["---", *(write_field(name, values) for name, values in fields.items()), "---"] if fields else []
    return "".join([*(line + "\n" for line in lines), *split_lines(text)[header.end :]])


def is_claudes_memory(record: object) -> bool:
    """Whether a JSON record is that of `memories.json` in Claude's export."""
    return isinstance(record, dict) and bool({"conversations_memory", "project_memories", "memory_files"} & set(record))


def claudes_notes(record: Mapping[str, Any]) -> dict[str, str]:
    texts = {"memory": record.get("conversations_memory")}
    if isinstance(projects := record.get("project_memories"), dict):
        texts |= {f"projects/{safe_part(id)}": text for id, text in projects.items()}
    for file in files if isinstance(files := record.get("memory_files"), list) else ():
        if isinstance(file, dict):
            texts[f"files/{safe_part(str(file.get('path')).strip('/').removesuffix('.md'))}"] = file.get("content")
    return {f"claude/{doc}": text + "\n" for doc, text in texts.items() if isinstance(text, str) and text.strip()}


def models_documents(view: View, texts: Mapping[str, str], warnings: list[str]) -> Iterator[Overwrite]:
    """Write a model's notes without their secrets. A newer text takes the place of one that no person has touched."""
    for doc, given in texts.items():
        if (text := blanked(given)) != given:
            warnings.append(f"what looks like a key or a password was blanked in {doc}")
        old = view.unfiltered.load(doc)[1] if view.has_file(doc) else None
        if old and old.text != text and statements(old) and all(map(view.claim, statements(old))):
            yield Put(doc, text, short_hash(old.text))
        else:
            yield Overwrite(doc, text, None)
