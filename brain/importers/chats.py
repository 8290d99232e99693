"""Flatten the conversations of ChatGPT's and Claude's exports to turns with a `role` and a `content`."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from brain.errors import BrainError

_EDITED_AWAY = "it is on a branch that an edit or a retry replaced"
# ChatGPT marks citations, names and widgets with characters of the private use area: a kind, and then its fields.
_MARKUP = re.compile("\ue200(\\w+)\ue202([^\ue200\ue201]*)(?:\ue201|\\Z)|[\ue203\ue204\ue206]|【\\d[\\d:]*†[^【】]*】")
Record = dict[str, Any]


class Skip(Exception):
    """Why a record makes no observation."""


def is_conversation(record: object) -> bool:
    return isinstance(record, dict) and (isinstance(record.get("mapping"), dict) or "chat_messages" in record)


def turns_of(chat: Record) -> Iterator[Record | Exception]:
    """Yield the turns that the conversation shows at its end, and an exception for each thing left out."""
    if isinstance(chat.get("mapping"), dict):
        yield from _chatgpt(chat)
    elif isinstance(chat["chat_messages"], list):
        yield from _claude(chat)
    else:
        yield BrainError("its chat_messages are not a list")


def _branch(parents: Mapping[str, str], leaf: str) -> list[str]:
    """List the nodes from the root down to `leaf`."""
    found: dict[str, None] = {}
    while leaf in parents and leaf not in found:
        found[leaf], leaf = None, parents[leaf]
    return list(reversed(found))


def _part(record: object, name: str) -> Record:
    value = record.get(name) if isinstance(record, dict) else None
    return value if isinstance(value, dict) else {}


def _chatgpt(chat: Record) -> Iterator[Record | Exception]:
    nodes = {id: _part(chat["mapping"], id) for id in chat["mapping"]}
    parents = {id: str(node.get("parent")) for id, node in nodes.items()}
    messages = {id: message for id, node in nodes.items() if (message := _part(node, "message"))}
    if (leaf := str(chat.get("current_node"))) not in nodes:
        inner = set(parents.values())
        leaf = max((id for id in reversed(nodes) if id not in inner), key=lambda id: _made(messages, id), default="")
    shown = [id for id in _branch(parents, leaf) if id in messages]
    yield from [Skip(_EDITED_AWAY)] * (len(messages) - len(shown))
    session = chat.get("conversation_id") or chat.get("id") or f"{chat.get('create_time')} {chat.get('title')}"
    at = chat.get("create_time")
    for id in shown:
        message, metadata = messages[id], _part(messages[id], "metadata")
        content, at = _part(message, "content"), message.get("create_time") or at
        if custom := _part(metadata, "user_context_message_data"):
            # Custom instructions come with every conversation, and are the same statement each time.
            for name in filter(custom.get, ("about_user_message", "about_model_message")):
                yield {"role": "user", "content": custom[name], "session_id": "chatgpt", "uuid": name, "at": at}
            continue
        # `bio` is the tool with which ChatGPT writes to its own memory.
        is_said = message.get("recipient") in (None, "all", "bio") and message.get("channel") != "analysis"
        is_shown = is_said and not metadata.get("is_visually_hidden_from_conversation")
        parts = content["parts"] if is_shown and isinstance(content.get("parts"), list) else []
        texts = [part.get("text") if isinstance(part, dict) else part for part in parts]
        if metadata.get("attachments") or None in texts:
            yield Skip("it is an attachment or an image")
        text = _MARKUP.sub(_shown, "\n".join(text for text in texts if isinstance(text, str)))
        yield {
            "role": _part(message, "author").get("role"),
            "content": text,
            "session_id": session,
            "uuid": id,
            "at": at,
        }


def _shown(markup: re.Match[str]) -> str:
    """Return the words that stand in the sentence for a piece of markup: an entity's name, or a link's title."""
    kind, first = markup[1] or "", (markup[2] or "").partition("\ue202")[0]
    if kind.endswith("entity"):
        with suppress(ValueError, RecursionError):
            match json.loads(first):
                case [_, str(name), *_]:
                    return name
    is_title = kind.endswith("entity") or kind in ("url", "link_title", "video")
    return first if is_title and not first.startswith(("[", "{")) else ""


def _made(messages: Mapping[str, Record], id: str) -> float:
    value = messages.get(id, {}).get("create_time")
    return value if isinstance(value, int | float) else 0


def _claude(chat: Record) -> Iterator[Record | Exception]:
    listed = [message for message in chat["chat_messages"] if isinstance(message, dict)]
    messages = {str(message.get("uuid") or number): message for number, message in enumerate(listed)}
    # Older exports name no parents, and are one branch.
    before = zip(["", *messages], messages, strict=False)
    parents = {id: str(messages[id].get("parent_message_uuid") or previous) for previous, id in before}
    leaf = str(chat.get("current_leaf_message_uuid"))
    shown = _branch(parents, leaf if leaf in messages else next(reversed(messages), ""))
    yield from [Skip(_EDITED_AWAY)] * (len(messages) - len(shown))
    for message in map(messages.__getitem__, shown):
        if message.get("attachments") or message.get("files"):
            yield Skip("it is an attachment or an image")
        yield {
            "role": message.get("sender"),
            # `text` has the model's thinking and tool calls mixed in, where `content` tells them apart.
            "content": message.get("content") or message.get("text"),
            "session_id": chat.get("uuid"),
            "uuid": message.get("uuid"),
            "at": message.get("created_at") or chat.get("created_at"),
        }
