"""Search every object and file for what was erased, and name the copies that are out of reach."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from brain.erase.near_misses import listed
from brain.erase.phrase import Phrase
from brain.erase.plan import ErasurePlan
from brain.erase.targets import free_text
from brain.erase.working_files import working_files
from brain.store import erasure, files, receipts, repository
from brain.store.objects import blob_id
from brain.store.remote import addresses
from brain.store.repository import Object
from brain.text.terms import terms

_CACHE = f"{files.LOCAL}/cache"
_MAX_FILE_BYTES = 64 * 1024 * 1024
_TREE_ENTRY = re.compile(rb"\d+ ([^\0]*)\0.{20}", re.DOTALL)
_STRUCTURE = re.compile(rb"^(?:tree|parent|object|type) \w+$|^(?:author|committer|tagger|tag) | \d+ [+-]\d{4}$", re.M)


def remains(plan: ErasurePlan) -> Iterator[str]:
    """Name the places that still hold some of what was erased."""
    yield from _in_objects(plan)
    git, scrubber = plan.survey.git, plan.scrubber
    staged = erasure.staged(git)
    for path in working_files(git, {*plan.survey.working, *plan.files, *staged}):
        if (data := files.read(git.root / path)) is None:
            continue
        if (
            scrubber.holds(path)
            or scrubber.holds(data)
            or scrubber.scrub((path, blob_id(data, plan.survey.head) or ""), data) != data
        ):
            yield path
    # The index also caches names that it does not list. Among its hashes a short text could stand by chance.
    index = files.read(git.folder / "index") or b""
    if any(map(scrubber.holds, staged)) or any(
        phrase.is_distinct and phrase.is_in(index) for phrase in scrubber.phrases
    ):
        yield "git's index"
    if any(scrubber.holds(name.split("/", 2)[-1]) for name in repository.refs(git)):
        yield "the name of a branch or tag"
    for place in erasure.leftovers(git):
        if place != git.root / _CACHE:
            yield from (_name(git.root, file) for file in _walk(place) if scrubber.holds(files.read(file) or b""))
    if _is_in_cache(plan) and not _explains_cache(plan):
        yield _CACHE
    if any(map(scrubber.holds, receipts.beyond_counts(git.root))):
        yield receipts.FOLDER


def _is_in_cache(plan: ErasurePlan) -> bool:
    if not plan.targets.phrase:
        return False
    # A database puts nothing between one value and the next.
    phrase = Phrase(plan.targets.phrase.text, in_words=True)
    return any(phrase.is_in(files.read(file) or b"") for file in _walk(plan.survey.git.root / _CACHE))


def _explains_cache(plan: ErasurePlan) -> bool:
    """Tell whether the index could have made the text out of what stays, as it makes `44 71` of `44.71`.

    It would then make it again after every erasure.
    """
    survey, targets = plan.survey, plan.targets
    said = {entry.text for entry in survey.entries.values() if entry.id not in targets.entries}
    said |= {free_text(o) for o in survey.observations if o.id not in targets.observations}
    return bool(plan.near_misses) or any(plan.scrubber.holds(" ".join(terms(text))) for text in said)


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


def unreached(plan: ErasurePlan, has_work: bool) -> Iterator[str]:
    """Name the copies that this erasure leaves."""
    remotes = addresses(plan.survey.git)
    for remote, address in remotes.items():
        yield f"the remote {remote} ({address}), until `brain sync {remote}` replaces its history"
    yield from _other_files(plan)
    yield from plan.near_misses.sentences()
    yield from _other_documents(plan)
    if has_work and remotes and plan.near_misses.mislead_last_release:
        yield "the unsent work of any clone that runs release 21e726f: erase again once such a clone has synced"
    if not has_work and _is_in_cache(plan):
        yield f"{_CACHE}, where the text cannot be told from a near miss: delete the folder to be sure"
    yield "any other clone until it syncs, any backup, and whatever was sent to a model or shown to a reader"


def _other_files(plan: ErasurePlan) -> Iterator[str]:
    git, phrases = plan.survey.git, _search_phrases(plan)
    own = {git.root / path for path in (*plan.survey.working, *plan.files)}
    skipped = {*erasure.leftovers(git), *(git.common / name for name in ("objects", "refs", "index", "packed-refs"))}
    local = (git.root / files.LOCAL / erasure.FOLDER, git.root / receipts.FOLDER)
    for file in _walk(git.root, {*own, *skipped, *local}) if phrases else ():
        name = _name(git.root, file)
        try:
            if file.suffix == ".sample" and file.parent == git.common / "hooks":
                continue
            if file.stat().st_size > _MAX_FILE_BYTES:
                yield f"{name}, which is too large to search"
                continue
            contents = (name, file.read_bytes())
            if any(phrase.is_in(content) for content in contents for phrase in phrases):
                yield f"{name}, which holds it and is not part of the memory: change or delete it yourself"
            elif any(p.is_distinct and p.is_inside_a_word(content) for content in contents for p in phrases):
                yield f"{name}, which has it in a longer word or number and is not part of the memory"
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
    phrases, found = (*targets.quotes, *names), []
    for path in survey.working if phrases else ():
        data = plan.files[path].after if path in plan.files else files.read(survey.git.root / path)
        if data and path.endswith((".md", ".jsonl", ".csv", ".txt")) and any(phrase.is_in(data) for phrase in phrases):
            found.append(path)
    if found:
        what = "the same words stand" if targets.quotes else "the name stands"
        yield f"{listed(found)}, where {what} in another place: erase by text to take that too"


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
