"""Detect secrets in a text, and blank them."""

import re

from brain.text.memo import memoized
from brain.text.normalize import plain, tags
from brain.text.wordlists import LOCKS

BLANK = "[blanked]"
_PASSWORD = r"pass(?:word|wd|phrase|code)|(?<![a-z])(?:pwd|pw)"
_KINDS = r"api|access|private|secret|license|account|signing"
_NAME = rf"{_PASSWORD}|secret|token|credentials?|(?:{_KINDS})[ _-]?key|_(?:key|pass|auth)"
_QUOTED = r"\"(?:[^\"\\\n]|\\.)+\"|'[^'\n]+'|`[^`\n]+`"
# A value that could not be an ordinary word.
_ODD = r"(?=\S*(?:[\d@#$%^&*+]|[!_-]\w|(?-i:[a-z][A-Z])))\S{4,}"
_PROSE = (
    r"(?:not|now|the|a|an|in|on|at|too|being|still|wrong|incorrect|invalid|missing|empty|required|optional"
    r"|stored|hashed|sent|set|reset|changed|expired|correct|never|always|also|only|no)\b"
)
_FOR = r"(?: (?:for|of|to|on|at) [\w .@'/-]{1,40}?)?"
_OPTIONS = r"\b[^\n;|&]{0,200}? "
# The short options with which programs take a password. To other programs they mean a port or a path.
_PASSWORD_OPTIONS = (
    rf"(?:redis|valkey|keydb)-(?:cli|benchmark){_OPTIONS}(?-i:-a)"
    rf"|(?:docker|podman|buildah|skopeo|nerdctl|oras|registry|az|acr|oc|cf) login{_OPTIONS}(?-i:-p)"
    rf"|mongo(?:sh|dump|restore|export|import){_OPTIONS}(?-i:-p)|(?:sqlcmd|bcp|zip|unzip|mosquitto_[ps]ub){_OPTIONS}(?-i:-P)"
    rf"|ldap(?:search|add|modify|delete){_OPTIONS}(?-i:-w)|keytool{_OPTIONS}-(?:store|key)pass"
)
# What follows these labels may be a secret. In each, the group `secret` is blanked.
_LABELLED = (
    r"\bauthorization[\"']?\s*[:=]\s*[\"']?(?:(?:bearer|basic|token) +)?(?P<secret>[\w.~+/=-]{8,})",
    rf"\bbearer +(?P<secret>{_ODD})",
    rf"\bpassphrase{_FOR}(?: is |[ \t]*[:=][ \t]*)(?!{_PROSE})(?P<secret>[^\n]+)",
    rf"(?:{_NAME})(?:[_-]\w{{1,20}})?[\"'*`]*[ \t]*(?:=>|:=|[:=](?!=))[ \t*]*(?P<secret>{_QUOTED}|\S+)",
    rf"(?:{_PASSWORD}){_FOR}(?: is| was|'s|:):?(?: now)?\s+(?!{_PROSE})(?P<secret>{_QUOTED}|\S+)",
    rf"(?:{_NAME}|\bkey){_FOR}(?: is| was| to|:)?\s+(?P<secret>{_ODD}|(?:{_QUOTED}))",
    # A user name and a password. Beside "login", a slash without spaces is more often a path.
    r"\b(?:(?:log ?(?:in|on)|sign ?in)\b[^\n]{0,60}?\w / |(?:creds|credentials)(?::| are) [\w.@-]{1,40} ?/ ?)"
    rf"(?P<secret>(?=\S*[a-z]){_ODD})",
    rf"--(?:password|passwd|pass|token|secret|api-key) +(?P<secret>{_QUOTED}|[^\s-]\S*)",
    r"\bcurl\b[^\n]{0,200}? (?:-u|--user) *[\"']?[^\s:]+:(?P<secret>\S+)",
    r"\b(?:(?:mysql\w*|mariadb)\b[^\n]{0,200}? (?-i:-p)|sshpass -p *)(?P<secret>\S+)",
    rf"\b(?:{_PASSWORD_OPTIONS})(?: +|=)(?P<secret>{_QUOTED}|[^\s-]\S*)",
)
_TOKENS = (
    r"[spr]k[-_][\w-]{16,}",
    r"(?:gh[pousr]|github_pat)_\w{20,}",
    # An unbroken run tells these from names like `npm_config_fetch_retry_timeout`.
    r"(?:hf|npm|whsec|gsk|shpat|dop_v1)_[^\W_]{20}\w*|(?:pypi|xai)-[^\W_]{12}[\w-]{4,}",
    r"(?:xox[a-z]|xapp|glpat)-[\w-]{10,}",
    r"(?-i:(?:AKIA|ASIA)[0-9A-Z]{16}|(?:AIza|ya29\.|SG\.)[\w.-]{20,})",
    r"(?<!-)(?-i:eyJ)[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
)
_TOKEN = rf"\b(?P<secret>{'|'.join(_TOKENS)})"
# These are secrets by their form alone, as a token is.
_CREDENTIALS = (
    r"(?P<secret>-----BEGIN [A-Z ]*PRIVATE KEY(?s:.*?)(?:-----END [A-Z ]*-----|\Z))",
    r"://[^\s:/@]{0,100}:(?P<secret>[^\s/]{1,200})@",
    r"hooks\.slack\.com/services/(?P<secret>\w\S*)",
)
_VALUE = r"[*_\"'`]*\s*(?:(?:for|at|to|of|on|in) [\w -]{1,40}?\s*)?(?:is |are |was |[:=#-]\s*)?[*_\"'`\s]*"
_ROOMS = r"room|rm|closet|basement|cellar|laundry|boiler|shed|pool|lobby|elevator|storage|padlock|key ?(?:box|safe)"
# Three to eight digits that are no part of a phone number, a date or an amount.
_CODE = r"(?<![\w$/.,-])(?:\d{3,8}|\d\d?(?:-\d\d?){2,5})(?![\w/%]|[-.,]\d|\)? \d{3}[ -]?\d)"
_SAME_CLAUSE = r"[^.;\n]{0,40}?"
_DOOR_CODE = (
    rf"\b(?:{LOCKS}|{_ROOMS})\.? (?:code|combo)s?\b[\s:=#*-]*(?:(?:is|now|changed to)\b[\s:#*]*){{0,2}}{_CODE}"
    rf"|\b(?:code|combo) (?:for|to|on|at) {_SAME_CLAUSE}\b(?:{LOCKS}|{_ROOMS})\b{_SAME_CLAUSE}{_CODE}"
    rf"|\b(?:gate|alarm|key ?pad|padlock|key ?(?:box|safe))\b[\s:=#*-]*(?:is [#*]?)?(?=\d{{4}}){_CODE}"
)
# In a property firm's own notes these are codes too. Elsewhere they are as often exit codes and room numbers.
_LIKELY_CODE = (
    r"(?<!zip )(?<!area )(?<!error )(?<!fault )(?<!postal )(?<!tax )(?<!gl )(?<!paint )(?<!color )"
    rf"\b(?:codes?|c[oó]digo|clave|combos?|combinations?|pins?|lock ?box(?:es)?|lb|key ?pad|key ?(?:box|safe)|padlock"
    rf"|disarm\w*)\b{_SAME_CLAUSE}(?:{_CODE}|\b[a-z]{{1,2}}\d{{3,8}}\b|\b\d{{3,8}}[a-z]\b)"
    rf"|{_CODE}[#*]? (?:is the|opens|unlocks|for the|to) {_SAME_CLAUSE}\b(?:code|combo|{LOCKS})\b"
    rf"|\b(?:{LOCKS}|{_ROOMS})\b(?:[\s:=#*-]|is\b){{1,6}}(?=\d{{4}}){_CODE}"
    rf"|\b(?:{LOCKS})\b{_SAME_CLAUSE}(?:[#*]\d{{4}}|{_CODE}[#*])"
)
# A code, a password or an account number, with its value.
_STATED = (
    rf"\b(?:(?:{LOCKS})[ -]?(?:code|combo|combination|pin)s?|pin(?: code| number)?|combination|passcode|lock ?box)\b"
    rf"{_VALUE}[#*]?\d[\d -]{{1,}}\d"
    r"|\b(?:password|passphrase|passwd|pwd|api[ _-]?key|secret(?:[ _-]?key)?|(?:access|auth|api|bearer)[ _-]?token)\b"
    rf"(?:{_VALUE}(?=\S*[\d!@$%^&])\S{{4,}}|[*_]*\s*[:=][*_\s]*\S{{6,}}\s*$)"
    rf"|\b\d{{3}}-\d\d-\d{{4}}\b|\b(?:routing|bank account|iban)(?: number| no\.?)?{_VALUE}[A-Z]{{0,2}}\d[\d -]{{6,}}"
)
_CODE_WORDS = r"codes?|combo|combination|pin|c[oó]digo|clave|contraseña"
_CHANGED_CODE = (
    rf"\b(?:{LOCKS}|port[oó]n|puerta|alarma|candado)(?: (?:is|was|now|changed|reset|to|es|ahora)){{1,4}} [#*]?\d{{4}}"
    rf"|\b(?:{_CODE_WORDS})\b[^\n]{{0,120}}\b(?:is|its|it's|now|to|es) [#*]?(?=\d{{4}}){_CODE}"
)
_WORD_CODE = (
    rf"\b(?:(?:{LOCKS}) (?:code|word)|combo|combination|clave|contraseña)"
    r"(?: (?:for|to|at|on|del?) [\w '-]{1,40}?)?(?:(?: (?:is|es|now|changed to)){1,2}|:) +"
    rf"(?!{_PROSE}|(?:broken|working|fine|unknown|different|new|gone|dead)\b)"
    r"(?P<secret>[^\s,;]+)(?= now\b| #|[,;]|\s*$)"
)
# In a text that states a code: digits in groups, digits with letters, and plain ones. Not a date or a phone number.
_ANY_CODE = (
    r"(?<![\w$/])(?<!\d-)(?<!apt )(?<!unit )(?<!suite )(?!\d{4}-\d\d-\d\d\b|(?:\d{3}-){1,2}\d{4}\b(?!-))[#*]?"
    r"(?:\d{1,30}(?:[ -]\d{1,6}\b){2,8}|\d\d[ -]\d\d|\d{2,4}[ -]\d{2,4}(?= *(?:[,.;#*]|$))|\d{3,8}(?:/\d{3,8}){1,4}"
    r"|[a-z]{0,4}\d{3,30}[a-z\d]{0,30})"
    r"(?![\w/%])[#*]?(?![a-z])"
)
_SPENDING = r"\b(?:over|under|above|below|up to|limit(?: is| to)?|than|charges?|costs?) $"
_LABEL_WORD = rf"\b(?:{LOCKS}|{_ROOMS}|{_CODE_WORDS}|password|account|routing|front|back|rear|side|main)\b"
_MAX_LABEL_WORDS = 6
_CARD = re.compile(r"\b[3-6]\d{3}(?:[ -]?\d){11,12}\b")
_LONG = re.compile(r"[A-Za-z0-9+/_-]{24,}={0,2}")
_RUN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")


@memoized
def looks_secret(text: str) -> bool:
    """Tell whether a text states a secret. A yes can hide the line from recall, so a label alone is not enough."""
    text = plain(text)
    is_found = any(re.search(pattern, text, re.IGNORECASE) for pattern in (_STATED, _DOOR_CODE, _TOKEN, *_CREDENTIALS))
    return is_found or any(map(_passes_luhn, _CARD.findall(text)))


@memoized
def may_hold_a_code(text: str) -> bool:
    """Tell whether a note about a building states a secret. It says yes to more than `looks_secret` does."""
    return looks_secret(text) or bool(re.search(_LIKELY_CODE, plain(text), re.IGNORECASE))


def is_marked_sensitive(text: str) -> bool:
    """Tell whether a text is tagged `#sensitive`. Beside a secret the tag was meant, even if it stands inside code."""
    return "#sensitive" in text.lower() and ("sensitive" in tags(text) or may_hold_a_code(text))


def secret_spans(text: str) -> list[tuple[int, int]]:
    """Find where the codes, keys and passwords stand. Spans may overlap, and doubt means that a value is one."""
    labelled = (*_CREDENTIALS, *_LABELLED, _TOKEN, _WORD_CODE)
    found = (match for pattern in labelled for match in re.finditer(pattern, text, re.IGNORECASE))
    spans = [(m.start("secret"), m.start("secret") + len(m["secret"].rstrip(".,;") or m["secret"])) for m in found]
    spans += [match.span() for match in _LONG.finditer(text) if _is_random(match[0])]
    if any(map(str.isdigit, text)) and (may_hold_a_code(text) or re.search(_CHANGED_CODE, text, re.IGNORECASE)):
        spans += [match.span() for match in re.finditer(_ANY_CODE, text, re.IGNORECASE)]
    return spans


def bare_codes(text: str) -> list[tuple[int, int]]:
    """Find the numbers that could be codes, though nothing says so: four to eight digits that are no amount."""
    found = re.finditer(rf"(?=\d{{4}}){_CODE}", text)
    return [m.span() for m in found if not re.search(_SPENDING, text[max(0, m.start() - 20) : m.start()], re.I)]


def safe_label(text: str) -> str:
    """Say what a sensitive line is about: its `Label:`, or else only those of its words that name a kind of lock."""
    label, colon, _ = plain(text).partition(": ")
    if colon and len(label.split()) <= _MAX_LABEL_WORDS and not secret_spans(label) and not bare_codes(label):
        return label + ":"
    opening = text[: min((start for start, _ in secret_spans(text)), default=0)]
    return " ".join(re.findall(_LABEL_WORD, opening, re.IGNORECASE)[:_MAX_LABEL_WORDS])


def blanked(text: str) -> str:
    """Take keys and passwords out of a text, and leave door codes. It is to be committed, so doubt means blanking."""
    # The patterns are compiled on first use, which spares every digest their cost.
    for pattern in (*_CREDENTIALS, *_LABELLED):
        text = re.sub(pattern, _without_secret, text, flags=re.IGNORECASE)
    text = re.sub(_TOKEN, _without_secret, text)
    return _LONG.sub(lambda found: BLANK if _is_random(found[0]) else found[0], text)


def _without_secret(found: re.Match[str]) -> str:
    return found.string[found.start() : found.start("secret")] + BLANK + found.string[found.end("secret") : found.end()]


def _is_random(word: str) -> bool:
    """Paths and names are made of words, and commit ids have one case. A key changes case or kind all the time."""
    is_mixed = word not in (word.lower(), word.upper())
    return is_mixed and len(_RUN.findall(word)) * 3 >= len(word)


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0
