"""Recalling: documents, digests and searches."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal

from brain.index.names import Listing
from brain.index.snapshot import Snapshot
from brain.markdown.model import Document
from brain.recall.budget import Budget
from brain.recall.digest import Digest, Request, digest
from brain.recall.filters import Filters
from brain.recall.items import Item
from brain.recall.search import search
from brain.recall.tokens import estimate_tokens
from brain.telemetry import measured
from brain.text.normalize import DEFAULT_SENSITIVITIES
from brain.workspace.core import Core, listed

if TYPE_CHECKING:
    from brain.history.inspection import Inspected
    from brain.history.log import Time


class Reading(Core):
    def read(self, doc: str) -> Document:
        """A document by id, name, alias or `ref`, as it is on disk now."""
        return self._read(Snapshot.read, doc)

    def documents(
        self,
        type: str | None = None,
        used_since: Time | None = None,
        unused_since: Time | None = None,
        by_use: bool = False,
    ) -> list[Listing]:
        """The documents, by id or by their last use in a digest. The arguments about use also fill in `last_used`."""
        from brain.history import inspection

        return self._read(inspection.documents, type, used_since, unused_since, by_use)

    @measured
    def digest(
        self,
        query: str = "",
        about: str | Sequence[str] = (),
        user: str | None = None,
        budget: int | None = None,
        max_chars: int | None = None,
        sensitivities: Iterable[str] = DEFAULT_SENSITIVITIES,
        turn: str | None = None,
        *,
        max_items: int | None = None,
        per_kind: Mapping[str, Budget | int] | None = None,
        counter: Callable[[str], int] | None = None,
        speaker: str | None = None,
        tags: Iterable[str] = (),
        since: Time | None = None,
        until: Time | None = None,
        kinds: Iterable[str] = (),
        explain: bool = False,
    ) -> Digest:
        """The lines that matter to `query`, as prompt text of at most `budget` tokens (2,000 unless configured)."""
        total = Budget(self.config.budget if budget is None else budget, max_chars, max_items)
        filters = Filters(speaker, tags, since, until, kinds)
        request = Request(
            query, listed(about), total, per_kind or {}, filters, counter or estimate_tokens, explain, turn
        )
        return self._handle.read(self._access.narrowed(user, sensitivities), lambda snapshot: digest(snapshot, request))

    @measured
    def search(
        self,
        query: str,
        k: int = 10,
        user: str | None = None,
        sensitivities: Iterable[str] = DEFAULT_SENSITIVITIES,
        *,
        speaker: str | None = None,
        tags: Iterable[str] = (),
        since: Time | None = None,
        until: Time | None = None,
        kinds: Iterable[str] = (),
    ) -> list[Item]:
        """The `k` best entries and observations, best first."""
        access, filters = self._access.narrowed(user, sensitivities), Filters(speaker, tags, since, until, kinds)
        return self._handle.read(
            access, lambda snapshot: search(snapshot, query, k, filters, not self._access.every_user)
        )

    def embed(self) -> int:
        """Compute the embeddings that are missing, ahead of the digests that would; say how many that was."""
        from brain.recall.semantic import embed

        self._need_owner("embed")
        return self._read(embed)

    def inspect(self, doc: str) -> list[Inspected]:
        """Each entry of a document with its support, its rivals and its last use."""
        from brain.history import inspection

        return self._read(inspection.inspect, doc)

    def tool_affinities(self, user: str | None = None) -> dict[str, float]:
        """A score from -1 to 1 for each tool that the user's agent has called lately, the best first."""
        from brain.consolidation.habits import tool_affinities

        return self._handle.read(self._access.narrowed(user, DEFAULT_SENSITIVITIES), tool_affinities)

    def export(
        self,
        format: Literal["jsonl", "agents"] = "jsonl",
        budget: int | None = None,
        user: str | None = None,
        sensitivities: Iterable[str] = DEFAULT_SENSITIVITIES,
    ) -> str:
        """The memory as JSON Lines, or as the text of an AGENTS.md of at most `budget` tokens."""
        from brain.history.export import export

        tokens = self.config.budget if budget is None else budget
        return self._handle.read(self._access.narrowed(user, sensitivities), lambda s: export(s, format, tokens))
