"""Who is calling, and what their token lets them claim."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from fastapi import Response

from brain.errors import BrainError
from brain.json_values import as_json
from brain.server.reader import Read
from brain.server.readers import Readers
from brain.server.replies import Refusal, json_reply
from brain.server.tokens import Token
from brain.store.observation import SOURCES
from brain.text.normalize import short_hash
from brain.times import Clock, parse_time
from brain.workspace import Workspace, read_view

_CLOCK_SKEW = timedelta(minutes=5)


@dataclass(frozen=True)
class Caller:
    """`memory` is the workspace as the token may see it; no route is given any other."""

    token: Token
    memory: Workspace
    clock: Clock
    readers: Readers

    async def read(self, method: str, /, **arguments: Any) -> Response:
        """Reply with the result of a method that only reads, from whichever process is free."""
        memory, token = self.memory, self.token
        # A conversation's turns must not overtake each other, and an embedding model is too large to load twice.
        stays = arguments.get("session") is not None or memory.config.embeddings
        read = None if stays else Read(memory.path, token, self.clock(), method, arguments)
        return json_reply(await self.readers.answer(lambda: as_json(getattr(memory, method)(**arguments)), read))

    def need(self, action: str, *sources: str) -> None:
        if self.token.source not in sources:
            message = f"only a {' or '.join(sources)} token may {action}"
            raise Refusal(403, message, f"make one with `brain token create --source {sources[0]}`")

    def need_owner(self, action: str) -> None:
        if not self.token.owner:
            raise Refusal(403, f"only an owner token may {action}", "make one with `brain token create --owner`")

    def observation(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The fields for `observe`, with those that the token fixes."""
        token = self.token
        if given["kind"] == "record":
            self.need("observe a record", "record", "human")
        # The gate lets a speaker lift their own ban. Untrusted text is fenced, whoever it is said to be from.
        may_relay = token.source == "untrusted" or (token.source == "human" and token.user is None)
        if given["speaker"] not in (None, token.name) and not may_relay:
            raise Refusal(403, "this token speaks under its own name alone", "leave `speaker` out")
        # The newest value of a key wins, so one from the future could never be replaced.
        if given["at"] and parse_time(given["at"], self.memory.config.zone) > self.clock() + _CLOCK_SKEW:
            raise BrainError("`at` lies in the future", "give the time when it happened, or leave it out")
        id = self._prefix(token.source) + (given["id"] or os.urandom(8).hex())
        return {**given, "source": token.source, "speaker": given["speaker"] or token.name, "id": id}

    def evidence(self, ids: Sequence[str]) -> Sequence[str]:
        """Citing a person's words would make any text `stated`, and a free choice of ids would tell which exist."""
        no_stronger = SOURCES[SOURCES.index(self.token.source) :]
        foreign = [id for id in ids if not id.startswith(tuple(map(self._prefix, no_stronger)))]
        # A person's line is theirs whatever it cites, so a person may file any message that the inbox shows them.
        if foreign and self.token.source == "human":
            foreign = read_view(self.memory, lambda view: [id for id in foreign if not view.observations.get(id)])
        if foreign and not self.token.owner:
            hint = "cite ids that /v1/observations gave to a token with these limits, and a source no stronger"
            raise Refusal(403, "this token may not cite that observation", hint)
        return ids

    def _prefix(self, source: str) -> str:
        """Ids are the whole workspace's. Without a prefix, a token could probe for another's id, or take it first."""
        return f"{source}-{short_hash(self.token.user or '', str(self.token.owner), *self.token.sensitivities)}-"
