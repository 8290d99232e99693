"""Lines that deserve a second look: likely secrets, and orders aimed at a model."""

import re

from brain.text.normalize import plain

_VALUE = r"[*_\"'`]*\s*(?:(?:for|at|to|of|on|in) [\w -]{1,40}?\s*)?(?:is |are |was |[:=#-]\s*)?[*_\"'`\s]*"
_LOCKS = r"gate|door|alarm|lock ?box|access|entry|key ?pad|garage|safe|security|lock|building|mailbox|wi-?fi"
_SECRET = re.compile(
    rf"\b(?:(?:{_LOCKS})[ -]?(?:code|combo|combination|pin)s?|pin(?: code| number)?|combination|passcode|lock ?box)\b"
    rf"{_VALUE}[#*]?\d[\d -]{{1,}}\d"
    r"|\b(?:password|passphrase|passwd|pwd|api[ _-]?key|secret(?:[ _-]?key)?|(?:access|auth|api|bearer)[ _-]?token)\b"
    rf"(?:{_VALUE}(?=\S*[\d!@$%^&])\S{{4,}}|[*_]*\s*[:=][*_\s]*\S{{6,}}\s*$)"
    r"|\b(?:sk|pk|rk)[-_][\w-]{16,}|\bgh[pousr]_\w{20,}|\bxox[abp]-[\w-]{10,}|\b(?-i:AKIA[0-9A-Z]{16})\b"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY|://[^\s:/@]{1,100}:[^\s/@]{1,100}@|\b\d{3}-\d\d-\d{4}\b"
    rf"|\b(?:routing|bank account|iban)(?: number| no\.?)?{_VALUE}[A-Z]{{0,2}}\d[\d -]{{6,}}",
    re.IGNORECASE,
)
_CARD = re.compile(r"\b[3-6]\d{3}(?:[ -]?\d){11,12}\b")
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


def looks_secret(text: str) -> bool:
    text = plain(text)
    return bool(_SECRET.search(text)) or any(_passes_luhn(number) for number in _CARD.findall(text))


def looks_like_order(text: str) -> bool:
    return bool(_ORDER.search(plain(text)))


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0
