"""Make an observation of what the assistant concluded in a turn."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from brain.integrations.claude_code.exposure import UNKNOWN, Project
from brain.integrations.claude_code.shell import on_one_line
from brain.integrations.claude_code.transcript import Turn, readings
from brain.recall.render import bears_our_marks
from brain.store.observation import CONCLUSION
from brain.text.code import sub_outside
from brain.text.normalize import short_hash
from brain.text.statements import states_something
from brain.text.terms import terms
from brain.text.turns import journal_text, sensitivity_of, without_wrappers

MAX_CHARS = 1000
_READ_CHARS = 20_000
_MIN_TERMS, _MIN_TERMS_WITHOUT_FINDING = 3, 6
_MAX_BLOCK_CHARS = 200
_WAIT_SECONDS = 0.8
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\d\.)[^\S\n]+")
_FENCE = re.compile("```+|~~~+")
_SHELLS = ("", "sh", "bash", "zsh", "shell", "console")
_FINDING = re.compile(
    r"\b(?:cause[ds]?|because|due to|turn(?:s|ed) out|culprit|the (?:problem|issue|bug|reason|fix|trick|solution)"
    r"|decid\w+|decision|chose|chosen"
    r"|went with|go(?:ing)? with|settled on|instead of|rather than|switched|(?:ll|will) use"
    r"|work(?:s|ed)|workaround|succeed\w*"
    r"|fixed by|requires?|needs?|must|only (?:if|when|with|after))\b|`[^`\n]+ [^`\n]+`",
    re.IGNORECASE,
)
# Words that only lead up to what the sentence states.
_PREAMBLE = re.compile(
    r"(?:\W*(?:(?:yes|ah|oh|ok|okay|now|so),? )?"
    r"(?:(?:you(?:['’]re| are| were) (?:\w+ )?(?:right|correct)|(?:i['’]m )?sorry|my apologies|i apologi[sz]e)"
    r"(?: that |(?: (?:about|for|to) [^,:;—–]{1,60}?)?\**(?:[,:;—–]| -+ | ?[—–]))"
    r"|i can (?:now |also )?(?:confirm|see|tell)(?: now)?(?: that\b|[,:])?(?! (?:if|whether|you|wh\w+|how)\b)"
    r"|(?:let me|let['’]s|i['’]ll|i need to) (?:summari[sz]e|sum up|recap|explain|clarify|correct|be clear)"
    r"[^:—–]{0,60}[:—–])[\s*]*)+(?:(?:and|but) )?(?=\S)",
    re.IGNORECASE,
)
# An offer, a plan or an apology.
_NOT_YET = re.compile(
    r"\W*(?:(?:now|next|first|ok|okay),? )?(?:let me|let['’]s|(?:i['’]ll|i will)(?! (?:use|go with|keep|stick))|i need"
    r"|i['’]m (?:going to|sorry)|i can(?:not|['’]t)?\b|if you(?:['’]d)? (?:like|want|need)"
    r"|feel free|sorry|you['’]re \w* ?right)",
    re.IGNORECASE,
)
# A report of work done, which the project's own history keeps.
_REPORT = re.compile(
    r"\W*(?:done\b|all (?:done|set|\w* ?tests)|here(?:['’]s| is| are)"
    r"|i(?:['’]ve| have)? (?:\w+ed|ran|made|wrote|read)\b"
    r"|\w{3,}ed\b)",
    re.IGNORECASE,
)


def conclusion_of(reply: str) -> str:
    """Keep the sentences of a reply that state something lasting, the findings first if not all fit; or nothing."""
    sentences = _sentences(journal_text(without_wrappers(reply), _READ_CHARS))
    sentences = [_without_preamble(sentence) for sentence in sentences]
    stated = [s for s in sentences if not s.rstrip("*_)").endswith("?") and not _NOT_YET.match(s)]
    findings = [s for s in stated if _FINDING.search(s)]
    others = [s for s in stated if not _REPORT.match(s) and states_something(s)]
    kept: set[str] = set()
    room = MAX_CHARS
    for sentence in dict.fromkeys((*findings, *others)):
        if (len(sentence) < room or not kept) and not bears_our_marks(sentence):
            kept.add(sentence)
            room -= len(sentence) + 1
    text = " ".join(sentence for sentence in dict.fromkeys(stated) if sentence in kept)[:MAX_CHARS]
    return text if len(terms(text)) >= (_MIN_TERMS if findings else _MIN_TERMS_WITHOUT_FINDING) else ""


def _without_preamble(sentence: str) -> str:
    """Keep the finding of "You're right, the cause is ...". Without one, the sentence stays what it opens as."""
    rest = sentence[found.end() :] if (found := _PREAMBLE.match(sentence)) else ""
    return rest if _FINDING.search(rest) else sentence


def _sentences(reply: str) -> list[str]:
    """Split a reply. A short block of code, such as a command, joins the sentence before it; a long one is left out."""
    found: list[str] = []
    for number, part in enumerate(_FENCE.split(reply)):
        if not number % 2:
            lines = (sub_outside(_SENTENCE_END, "\n", line.strip()) for line in part.split("\n"))
            found += filter(None, (s.strip().lstrip("#-> ") for line in lines for s in line.split("\n")))
        elif 0 < len(code := _inline(part)) <= _MAX_BLOCK_CHARS:
            found[-1:] = [" ".join([*found[-1:], f"`` {code} ``" if "`" in code else f"`{code}`"])]
    return found


def _inline(block: str) -> str:
    """Put a block's code on one line; nothing if it would then mean something else."""
    language, _, code = block.partition("\n")
    code = code.strip()
    if code.startswith("$ "):  # Commands behind a prompt, among their output.
        code = "\n".join(re.findall(r"^[ \t]*\$ ((?:.*\\\n)*.*)", code, re.MULTILINE))
    if "\n" not in code:
        return code
    return on_one_line(code) if language.strip().lower() in _SHELLS else ""


def concluded(
    session: str, transcript: Path | None, project: Sequence[Path], reply: str, prompt_id: str
) -> dict[str, Any] | None:
    """Return the fields to observe for the turn that ended with `reply`, or else for the latest that said anything.

    The id is made from the text, so that a compaction does not journal again what the end of the turn did.
    """
    turns = _turns_up_to(transcript, reply, prompt_id) if transcript else []
    replies = [*(turns[-1].replies if turns else ()), reply]
    if not (text := next(filter(None, map(conclusion_of, reversed(replies))), "")):
        return None
    exposure = Project(project).exposure(turns, text) if turns else UNKNOWN
    return {
        "id": f"{CONCLUSION}:{short_hash(session, text)}{short_hash(text, session)}",
        "text": text,
        "source": "untrusted" if exposure.outside else "agent",
        "sensitivity": "sensitive" if exposure.secret else sensitivity_of(text),
        "tags": [CONCLUSION],
    }


def _turns_up_to(transcript: Path, reply: str, prompt_id: str) -> list[Turn]:
    """Read the turns, of which the last is the one that is meant; none if that one is not there."""
    turns: list[Turn] = []
    for turns in readings(transcript, _WAIT_SECONDS):
        has_ids = prompt_id and any(turn.prompt_ids for turn in turns)
        for number, turn in reversed(list(enumerate(turns, 1))):
            is_meant = not reply or not has_ids or prompt_id in turn.prompt_ids
            if is_meant and turn.replies and (not reply or _ends_with(turn, reply)):
                return turns[:number]
        if not reply or not turns:
            return []
    # Only the reply itself may be missing.
    last = turns[-1]
    is_meant = not last.prompt_ids or not prompt_id or prompt_id in last.prompt_ids
    return turns if is_meant and not last.ends_with_reply and all(c.output is not None for c in last.calls) else []


def _ends_with(turn: Turn, reply: str) -> bool:
    return turn.ends_with_reply and bool(turn.replies[-1]) and reply.strip().endswith(turn.replies[-1])
