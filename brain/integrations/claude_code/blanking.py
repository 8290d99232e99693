"""Take keys and passwords out of a prompt. The journal is committed, so this errs towards blanking."""

import re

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
# In each, the group `secret` goes.
_LABELLED = (
    r"(?P<secret>-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?s:.*?)(?:-----END [A-Z ]*-----|\Z))",
    r"://[^\s:/@]{0,100}:(?P<secret>[^\s/]{1,200})@",
    r"\bauthorization[\"']?\s*[:=]\s*[\"']?(?:(?:bearer|basic|token) +)?(?P<secret>[\w.~+/=-]{8,})",
    rf"\bbearer +(?P<secret>{_ODD})",
    rf"\bpassphrase{_FOR}(?: is |[ \t]*[:=][ \t]*)(?!{_PROSE})(?P<secret>[^\n]+)",
    rf"(?:{_NAME})(?:[_-]\w{{1,20}})?[\"'*`]*[ \t]*(?:=>|:=|[:=](?!=))[ \t*]*(?P<secret>{_QUOTED}|\S+)",
    rf"(?:{_PASSWORD}){_FOR}(?: is| was|'s|:):?(?: now)?\s+(?!{_PROSE})(?P<secret>{_QUOTED}|\S+)",
    rf"(?:{_NAME}|\bkey){_FOR}(?: is| was| to|:)?\s+(?P<secret>{_ODD}|(?:{_QUOTED}))",
    rf"--(?:password|passwd|pass|token|secret|api-key) +(?P<secret>{_QUOTED}|[^\s-]\S*)",
    r"\bcurl\b[^\n]{0,200}? (?:-u|--user) *[\"']?[^\s:]+:(?P<secret>\S+)",
    r"\b(?:(?:mysql\w*|mariadb)\b[^\n]{0,200}? (?-i:-p)|sshpass -p *)(?P<secret>\S+)",
    r"hooks\.slack\.com/services/(?P<secret>\S+)",
)
_KEYS = (
    r"[spr]k[-_][\w-]{16,}",
    r"(?:gh[pousr]|github_pat|hf|npm|whsec|gsk|shpat|dop_v1)_\w{20,}",
    r"(?:xox[a-z]|xapp|glpat|pypi|xai)-[\w-]{16,}",
    r"(?:AKIA|ASIA)[0-9A-Z]{16}",
    r"(?:AIza|ya29\.|SG\.)[\w.-]{20,}",
    r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
)
_PATTERNS = (
    *(re.compile(pattern, re.IGNORECASE) for pattern in _LABELLED),
    re.compile(rf"\b(?P<secret>{'|'.join(_KEYS)})"),
)
_LONG = re.compile(r"[A-Za-z0-9+/_-]{24,}={0,2}")
_RUN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")


def blanked(text: str) -> str:
    for pattern in _PATTERNS:
        text = pattern.sub(_without_secret, text)
    return _LONG.sub(lambda found: BLANK if _is_random(found[0]) else found[0], text)


def _without_secret(found: re.Match[str]) -> str:
    return found.string[found.start() : found.start("secret")] + BLANK + found.string[found.end("secret") : found.end()]


def _is_random(word: str) -> bool:
    """Paths and names are made of words, and commit ids have one case. A key changes case or kind all the time."""
    is_mixed = word not in (word.lower(), word.upper())
    return is_mixed and len(_RUN.findall(word)) * 3 >= len(word)
