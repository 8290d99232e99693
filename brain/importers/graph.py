"""Convert the knowledge graph of the MCP memory server to documents, one for each entity."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from brain.index.view import View
from brain.markdown.ids import ARCHIVE, WORKSPACE, safe_part
from brain.markdown.operations import Add, Create, Operation
from brain.text.normalize import name_key, normalized, one_line, short_hash
from brain.text.secrets import blanked

_FOLDER = "entities"


def is_part(record: object) -> bool:
    """Whether a JSON record is an entity or a relation."""
    if not isinstance(record, dict):
        return False
    if "relationType" in record:
        return all(_text(record.get(name)) for name in ("from", "to", "relationType"))
    return bool(_text(record.get("name"))) and ("entityType" in record or record.get("type") == "entity")


def operations(view: View, records: Iterable[Mapping[str, Any]]) -> Iterator[Operation]:
    """An entity's observations, and the relations that start at it, become its lines."""
    ordered = sorted(records, key=lambda record: "relationType" in record)
    entities = {_text(record["name"]) for record in ordered if "relationType" not in record}
    docs: dict[str, str] = {}
    taken: set[str] = set()
    for record in ordered:
        if "relationType" in record:
            name, verb = _text(record["from"]), _text(record["relationType"]).replace("_", " ")
            lines = [f"{name} {verb} {_text(record['to'])}"]
        else:
            name, said = _text(record["name"]), record.get("observations") or []
            lines = list(map(str, said if isinstance(said, list) else [said]))
        if name not in docs:
            docs[name] = _document(view, name, entities, taken)
            taken.add(docs[name])
            kind = _text(record.get("entityType")).lower()
            if not view.has_file(docs[name]):
                yield Create(docs[name], name, None if kind in ("", ARCHIVE, WORKSPACE) else kind)
        yield from (Add(docs[name], "Notes", blanked(line)) for line in lines if line.strip())


def _document(view: View, name: str, entities: set[str], taken: set[str]) -> str:
    """Find the document of this name, or an id for one. Two entities never share one, however alike their names."""
    alike = [d for d in view.names.called(name_key(name)) if d.name.lower() == name.lower() and not d.user]
    known = [d for d in alike if d.name == name] or [d for d in alike if d.name not in entities and d.id not in taken]
    if len(known) == 1:
        return known[0].id
    usual, there = _id(name), view.names.get(_id(name))
    is_anothers = usual in taken or (there and there.name != name and _id(there.name) == usual)
    return f"{usual}-{short_hash(name)[:6]}" if is_anothers else usual


def _id(name: str) -> str:
    return f"{_FOLDER}/{safe_part(name.lower().replace(' ', '-'))}"


def _text(value: object) -> str:
    return normalized("NFC", one_line(str(value))) if isinstance(value, str | int) else ""
