"""Match by meaning, with the optional `semantic` extra. Without it, recall goes on and says so."""

from typing import TYPE_CHECKING

from brain.errors import BrainError
from brain.index.database import Table
from brain.index.view import View

if TYPE_CHECKING:
    from brain.index.vectors import Vectors

# A call embeds no more new lines than this, so that it never stalls for long; `embed` does the rest.
_CATCH_UP = 1000
_HINT = 'install the extra with `pip install ".[semantic]"`, or unset digest.embeddings'


def similar(view: View, query: str, limit: int, warnings: list[str]) -> tuple[dict[Table, dict[int, float]], float]:
    """Score the closest rows of each table, from 1 for the closest of all down to 0, and give the best cosine."""
    try:
        vectors = _vectors(view)
        if missing := vectors.catch_up(_CATCH_UP)[1]:
            warnings.append(f"{missing:,} lines have no embedding yet; `brain embed` computes them")
        return vectors.closest(query, limit)
    # The model's libraries raise what they like, and no fault of theirs may cost the digest.
    except Exception as error:
        warnings.append(f"embeddings are off, so only words were matched: {error}")
        return {}, 0.0


def embed(view: View) -> int:
    """Embed every line that has no embedding yet, and say how many that was."""
    if not view.config.embeddings:
        raise BrainError("no embedding model is set", "run `brain config set digest.embeddings all-MiniLM-L6-v2`")
    view.index.rescan()
    return _vectors(view).catch_up(None)[0]


def _vectors(view: View) -> "Vectors":
    try:
        from brain.index.vectors import vectors_of
    except ImportError as error:
        raise BrainError(f"the semantic extra is not installed ({error})", _HINT) from None
    return vectors_of(view.index, view.config.embeddings or "")
