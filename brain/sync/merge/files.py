"""Merging one file that both sides changed, in the way that suits its kind."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TypeVar

from brain import config
from brain.checks import runner
from brain.checks.file import parse_checks
from brain.errors import BrainError
from brain.markdown.ids import id_of, is_document
from brain.markdown.merge import merge
from brain.store import jobs, kill_switches
from brain.store.journal import is_segment
from brain.store.proposals import is_proposal
from brain.sync.merge.documents import merge_document
from brain.sync.merge.sides import Side

_Line = TypeVar("_Line")


def merge_file(path: str, versions: Sequence[bytes], sides: tuple[Side, Side]) -> bytes | None:
    """Merge the bytes of the merge base, ours and theirs; `None` if the two changes do not go together."""
    if is_document(path):
        return merge_document(id_of(path), versions, sides)
    if is_proposal(path) or path.startswith(kill_switches.FOLDER + "/"):
        return versions[2]
    if is_segment(path):
        return b"".join(line + b"\n" for line in _united(*(data.splitlines() for data in versions)))
    if jobs.is_job_file(path):
        read = [jobs.read_rows(path, data) for data in versions]
        if not any(problems for _, problems in read):
            return jobs.HEADER + jobs.to_lines(_united(*([row for _, row in rows] for rows, _ in read)))
    merged, clean = merge(*versions)
    return merged if clean and _is_sound(path, merged) else None


def _united(base: list[_Line], ours: list[_Line], theirs: list[_Line]) -> list[_Line]:
    """What either side added, and what neither took out."""
    gone = set(base) - (set(ours) & set(theirs))
    return [line for line in dict.fromkeys(theirs + ours) if line not in gone]


def _is_sound(path: str, data: bytes) -> bool:
    """Whether merged settings still load. Two sound files can merge into one that names a setting twice."""
    if path == config.FILE:
        with suppress(BrainError):
            return bool(config.load_config(data))
        return False
    return path != runner.FILE or not parse_checks(data)[1]
