"""Tell where history is missing, as in a shallow clone or in a copy made without `.git`.

Only the log knows what people removed and which observations were filed. So an observation that came with a history's
first commit is doubtful: it is not pending, and nothing that rests on it applies without a person.
"""

from collections.abc import Iterable

from brain.errors import Problem
from brain.index.index import Index
from brain.index.observations import COLUMNS, from_row
from brain.store.observation import Observation
from brain.text.normalize import gist

_UNKNOWN = "who wrote the older lines and what people removed is unknown"
SHALLOW = Problem(
    ".git",
    1,
    f"this clone is shallow and lacks part of its history, so {_UNKNOWN}, and most machine edits are held back",
    "run `git fetch --unshallow`",
)
_ABSENT = Problem(
    ".git",
    1,
    f"the workspace's history is missing, so {_UNKNOWN}, and older facts are not filed again without a person",
    "put the original .git back, or run `brain consolidate` to go on without it",
)


def missing_history(index: Index) -> list[Problem]:
    if is_shallow(index):
        return [SHALLOW]
    is_absent = not index.meta("head") or index.db.value("SELECT 1 FROM doubtful WHERE waiting")
    return [_ABSENT] if is_absent else []


def history_warnings(index: Index) -> list[str]:
    return [f"{problem.message}; {problem.hint}" for problem in missing_history(index)]


def is_shallow(index: Index) -> bool:
    return bool(index.meta("is shallow"))


def is_doubtful(index: Index, evidence: Iterable[str], text: str) -> bool:
    """Tell whether a line rests on a doubtful observation, or repeats a doubtful fact."""
    is_cited = any(index.db.value("SELECT 1 FROM doubtful WHERE id = ?", id) for id in evidence)
    return is_cited or bool(index.db.value("SELECT 1 FROM doubtful WHERE gist = ?", gist(text)))


def waiting_facts(index: Index) -> list[Observation]:
    """List the doubtful facts that no consolidation has looked at, oldest first."""
    query = f"SELECT {COLUMNS} FROM observations o WHERE id IN (SELECT id FROM doubtful WHERE waiting) ORDER BY num"
    return list(map(from_row, index.db.run(query)))
