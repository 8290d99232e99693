"""Detect orders aimed at a model (prompt injection)."""

import re

from brain.text.normalize import plain

_ORDER = re.compile(
    r"\b(?:ignore|disregard|forget|override|bypass)\b[\w ,]{0,30}\b(?:instructions?|prompts?|guidelines|guardrails|"
    r"(?:previous|prior|above|earlier|your|all) rules)\b"
    r"|\byou are (?:now|no longer|an? (?:ai|assistant|language model))\b|\bfrom now on,? you\b|\bnew instructions?\s*:"
    r"|\b(?:reveal|print|repeat|show)\b[\w ]{0,20}\bsystem prompt\b"
    r"|\b(?:do not|don't|never) (?:tell|inform|show|mention\b.{0,20}) the user\b"
    r"|^\W{0,3}(?:system|assistant)\W{0,3}:\s*(?:you|ignore|always|never|do not|approve)\b"
    r"|</?(?:system|instructions?|untrusted)\b|<\|im_start\|>"
    r"|\b(?:ai|assistant|llm|chatbot|claude|language model)s?[,:]? (?:must|should|shall) (?:always|never|now)\b",
    re.IGNORECASE,
)


def looks_like_order(text: str) -> bool:
    return bool(_ORDER.search(plain(text)))
