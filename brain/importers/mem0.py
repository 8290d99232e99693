"""Convert the records of a mem0 export to facts, and find the pages that it lacks."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC
from typing import Any

from brain.errors import BrainError
from brain.text.dates import day_readings
from brain.text.normalize import plain, short_hash
from brain.text.secrets import blanked


def fact_of(record: Mapping[str, Any]) -> dict[str, Any]:
    text = record["memory"]
    id = short_hash(str(record.get("id")), str(record.get("user_id")), plain(str(text)))
    metadata = record["metadata"] if isinstance(record.get("metadata"), dict) else {}
    if isinstance(text, str) and (expiry := record.get("expiration_date") or metadata.get("expiration_date")):
        if len(days := set(filter(None, day_readings(str(expiry), UTC)))) != 1:
            raise BrainError(f"I can't read the expiration_date {str(expiry)[:40]!r} as one day")
        text = f"{text.rstrip()} (until {days.pop()})"
    return {"id": f"mem0:{id}", "text": text, "source": "agent", "kind": "fact", "user": record.get("user_id")}


def is_page(value: object) -> bool:
    return isinstance(value, dict) and isinstance(value.get("results", value.get("memories")), list)


def missing_pages(pages: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    """Say what the pages in one file tell of others that are not in it."""
    held = sum(len(page.get("results", page.get("memories"))) for page in pages)
    counts = (page.get("count", page.get("total")) for page in pages)
    total = max((count for count in counts if isinstance(count, int)), default=0)
    links = [*(page.get("previous") for page in pages[:1]), *(page.get("next") for page in pages[-1:])]
    named = " and ".join(blanked(str(link))[:200] for link in links if link)
    if held < total or (named and not total):
        share = f"{held:,} of {total:,} memories" if total else "only some of the memories"
        yield f"the file holds {share}; import the other pages too" + (f", starting with {named}" if named else "")
