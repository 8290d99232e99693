"""Cache the embeddings of the indexed lines on disk by content, and search them in memory."""

import hashlib
import sqlite3
import time
from contextlib import closing
from weakref import WeakKeyDictionary

import numpy as np

from brain.errors import BrainError
from brain.index.database import Database, Table
from brain.index.encoder import MAX_TOKENS, Encoder, Matrix, load_encoder
from brain.index.index import Index
from brain.progress import batches
from brain.store import files
from brain.text.normalize import short_hash

_TEXTS: dict[Table, str] = {
    "entries": "SELECT e.num, d.name || ': ' || e.text FROM entries e JOIN documents d ON d.id = e.doc ORDER BY e.num",
    "observations": (
        "SELECT num, coalesce(speaker || ': ', '') || text FROM observations WHERE kind != 'event' ORDER BY num DESC"
    ),
}
# Below this cosine two sentences have nothing to do with each other.
_UNRELATED = 0.2
_RETRY_SECONDS = 60
_OPEN: "WeakKeyDictionary[Index, Vectors]" = WeakKeyDictionary()


def vectors_of(index: Index, model: str) -> "Vectors":
    if index not in _OPEN or _OPEN[index].model != model:
        _OPEN[index] = Vectors(index, model)
    return _OPEN[index]


class Vectors:
    def __init__(self, index: Index, model: str) -> None:
        self.model = model
        self._db: Database = index.db
        self._root = index.git.root
        self._known: dict[bytes, Matrix] = {}
        self._rows: list[tuple[Table, int]] = []
        self._matrix: Matrix | None = None
        self._phrases: tuple[tuple[str, ...], Matrix] | None = None
        self._state: object = None
        self._failure: tuple[float, BrainError] | None = None

    def _encoder(self) -> Encoder:
        """Load the encoder. A download that has just failed is not tried again on every call."""
        if self._failure and time.monotonic() - self._failure[0] < _RETRY_SECONDS:
            raise self._failure[1]
        try:
            return load_encoder(self.model, self._root)
        except BrainError as error:
            self._failure = time.monotonic(), error
            raise

    def catch_up(self, limit: int | None) -> tuple[int, int]:
        """Embed up to `limit` new lines; say how many that was, and how many are left."""
        state = self._db.state()
        if state == self._state:
            return 0, 0
        lines = {(table, number): text for table, query in _TEXTS.items() for number, text in self._db.run(query)}
        keys = {row: hashlib.blake2b(text.encode(), digest_size=16).digest() for row, text in lines.items()}
        wanted = {key: lines[row] for row, key in keys.items() if key not in self._known}
        done, left = self._fetch(wanted, limit) if wanted else (0, 0)
        self._known = {key: self._known[key] for key in keys.values() if key in self._known}
        self._rows = [row for row, key in keys.items() if key in self._known]
        self._matrix = np.stack([self._known[keys[row]] for row in self._rows]) if self._rows else None
        if self._matrix is not None:
            self._mean = self._matrix.mean(axis=0)
            # Each unit vector's distance from the mean.
            self._spread = np.sqrt(np.maximum(1 - 2 * (self._matrix @ self._mean) + self._mean @ self._mean, 1e-6))
        self._state = None if left else state
        return done, left

    def _fetch(self, wanted: dict[bytes, str], limit: int | None) -> tuple[int, int]:
        file = files.local_folder(self._root) / "cache" / f"vectors-{short_hash(self.model, str(MAX_TOKENS))}.db"
        file.parent.mkdir(exist_ok=True)
        try:
            with closing(sqlite3.connect(file, timeout=60)) as cache:
                cache.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
                for key in wanted:
                    for (stored,) in cache.execute("SELECT vector FROM vectors WHERE key = ?", (key,)):
                        self._known[key] = np.frombuffer(stored, np.float32)
                missing = [key for key in wanted if key not in self._known]
                for batch in batches(missing[:limit], 100, "embedding lines"):
                    self._known |= zip(batch, self._encoder().encode([wanted[key] for key in batch]), strict=True)
                    with cache:
                        computed = ((k, self._known[k].tobytes()) for k in batch)
                        cache.executemany("REPLACE INTO vectors VALUES (?, ?)", computed)
        except sqlite3.DatabaseError as error:
            file.unlink(missing_ok=True)
            raise BrainError(f"the cache of embeddings was damaged, and is deleted: {error}", "try again") from None
        return len(missing[:limit]), len(missing) - len(missing[:limit])

    def likeness(self, text: str, phrases: tuple[str, ...]) -> list[float]:
        """The cosine between the text and each phrase. The phrases' vectors are kept for the next call."""
        if not self._phrases or self._phrases[0] != phrases:
            self._phrases = phrases, self._encoder().encode(phrases)
        return [float(cosine) for cosine in self._phrases[1] @ self._encoder().encode([text])[0]]

    def closest(self, query: str, limit: int) -> tuple[dict[Table, dict[int, float]], float]:
        """Score the closest rows from 1 down to 0, and give the best cosine."""
        if self._matrix is None:
            return {}, 0.0
        wanted = self._encoder().encode([query])[0]
        scores = self._matrix @ wanted
        best, floor = float(scores.max()), _UNRELATED
        if len(scores) > limit and best > _UNRELATED:
            # What all the lines share, such as a chatty tone, tells none of them apart, so it is taken out.
            scores = (scores - self._mean @ wanted) / self._spread
            # The first line that misses the limit is the measure of what is not related.
            floor = max(float(np.partition(scores, -limit - 1)[-limit - 1]), 0.0)
        order = np.argsort(-scores, kind="stable")[:limit]
        found: dict[Table, dict[int, float]] = {"entries": {}, "observations": {}}
        for place in order[scores[order] > floor]:
            table, number = self._rows[place]
            found[table][number] = round(float((scores[place] - floor) / (scores[order[0]] - floor)), 4)
        return found, best
