"""Search every object and file for what was erased, and name the copies that are out of reach."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from brain.erase.phrase import Phrase
from brain.erase.plan import ErasurePlan
from brain.store import erasure, files, repository
from brain.store.objects import blob_id
from brain.store.remote import addresses
from brain.store.repository import Object
from brain.text.normalize import count

_MAX_NAMED = 10
_MAX_FILE_BYTES = 64 * 1024 * 1024
_TREE_ENTRY = re.compile(rb"\d+ ([^\0]*)\0.{20}", re.DOTALL)
_STRUCTURE = re.compile(rb"^(?:tree|parent|object|type) \w+$|^(?:author|committer|tagger|tag) | \d+ [+-]\d{4}$", re.M)


def remains(plan: ErasurePlan) -> Iterator[str]:
    """Name the places that still hold some of what was erased."""
    yield from _in_objects(plan)
    git, scrubber = plan.survey.git, plan.scrubber
    for path in sorted({*plan.survey.working, *plan.files}):
        if (data := files.read(git.root / path)) is None:
            continue
        if scrubber.holds(data) or scrubber.scrub((path, blob_id(data, plan.survey.head) or ""), data) != data:
            yield path
    if any(map(scrubber.holds, erasure.staged(git))):
        yield "git's index"
    if any(scrubber.holds(name.split("/", 2)[-1]) for name in repository.refs(git)):
        yield "the name of a branch or tag"
    for place in erasure.leftovers(git):
        yield from (_name(git.root, file) for file in _walk(place) if scrubber.holds(files.read(file) or b""))


def _in_objects(plan: ErasurePlan) -> Iterator[str]:
    git, head = plan.survey.git, plan.survey.head
    staying = {blob for path, blob in plan.survey.versions if (path, blob) not in plan.contents}
    staying |= {blob_id(data, head) or "" for data in plan.contents.values()}
    condemned = ({blob for _, blob in plan.contents} - staying) | plan.commits.keys()
    for found in repository.every_object(git):
        has_trace = found.kind == "commit" and plan.scrubber.has_trace(found.data)
        if found.id in condemned or has_trace or plan.scrubber.holds(_words(found)):
            yield f"git's {found.kind} {found.id[:8]}"


def _words(found: Object) -> bytes:
    """An object without the ids, times and keywords that git put there."""
    if found.kind == "tree":
        return b" 0x0 ".join(_TREE_ENTRY.findall(found.data))
    if found.kind == "blob":
        return found.data
    header, _, message = found.data.partition(b"\n\n")
    return _STRUCTURE.sub(b"", header) + b" 0x0 " + message


def unreached(plan: ErasurePlan) -> Iterator[str]:
    """Name the copies that this erasure leaves."""
    for remote, address in addresses(plan.survey.git).items():
        yield f"the remote {remote} ({address}), until `brain sync {remote}` replaces its history"
    yield from _other_files(plan)
    yield from _other_documents(plan)
    yield "any other clone until it syncs, any backup, and whatever was sent to a model or shown to a reader"


def _other_files(plan: ErasurePlan) -> Iterator[str]:
    git, phrases = plan.survey.git, _search_phrases(plan)
    own = {git.root / path for path in (*plan.survey.working, *plan.files)}
    skipped = {*erasure.leftovers(git), *(git.common / name for name in ("objects", "refs", "index", "packed-refs"))}
    for file in _walk(git.root, {*own, *skipped, git.root / files.LOCAL / erasure.FOLDER}) if phrases else ():
        name = _name(git.root, file)
        try:
            if file.suffix == ".sample" and file.parent == git.common / "hooks":
                continue
            if file.stat().st_size > _MAX_FILE_BYTES:
                yield f"{name}, which is too large to search"
            elif any(phrase.is_in(content) for content in (name, file.read_bytes()) for phrase in phrases):
                yield f"{name}, which holds it and is not part of the memory: change or delete it yourself"
        except OSError:
            yield f"{name}, which cannot be read"


def _search_phrases(plan: ErasurePlan) -> list[Phrase]:
    """Choose the phrases that would show that a file outside the memory has a copy."""
    targets, entries = plan.targets, plan.survey.entries
    if targets.phrase or targets.quotes:
        return [targets.phrase] if targets.phrase else targets.quotes
    said = {entries[id].text for id in targets.entries if id in entries and entries[id]._form != "field"}
    return [phrase for phrase in map(Phrase, sorted(said)) if phrase.is_distinct]


def _other_documents(plan: ErasurePlan) -> Iterator[str]:
    targets, survey = plan.targets, plan.survey
    names = [Phrase(name) for name in (*targets.names, targets.user, targets.speaker) if name]
    found = []
    for path in survey.working:
        data = plan.files[path].after if path in plan.files else files.read(survey.git.root / path)
        if data and path.endswith(".md" if targets.phrase else (".md", ".jsonl", ".csv")):
            is_near = targets.phrase is not None and targets.phrase.is_inside_a_word(data)
            if is_near or any(phrase.is_in(data) for phrase in (*targets.quotes, *names)):
                found.append(path)
    more = f" and {count(len(found) - _MAX_NAMED, 'other file')}" if len(found) > _MAX_NAMED else ""
    where = ", ".join(found[:_MAX_NAMED]) + more
    if found and targets.phrase:
        yield f"{where}, where the text is part of a longer word or number"
    elif found:
        what = "the same words stand" if targets.quotes else "the name stands"
        yield f"{where}, where {what} in another place: erase by text to take that too"


def _walk(place: Path, skipped: set[Path] | None = None) -> Iterator[Path]:
    if place in (skipped or ()) or place.is_symlink():
        return
    if place.is_file():
        yield place
    elif place.is_dir() and os.access(place, os.R_OK):
        for child in sorted(place.iterdir()):
            yield from _walk(child, skipped)


def _name(root: Path, file: Path) -> str:
    return Path(os.path.relpath(file, root)).as_posix()
