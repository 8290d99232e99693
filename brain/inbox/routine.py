"""Tell the day's news from a message that may make a standing line untrue. The cues are English."""

import re

from brain.inbox.concepts import words_a_limit
from brain.text.memo import memoized


def _any_of(*patterns: str) -> str:
    """It is compiled on first use, which spares its cost to a digest with no unread message."""
    return rf"(?i)\b(?:{'|'.join(patterns)})\b"


_FAULT = (
    r"leak(?:s|ing|ed)|broken?|clogged|stuck|tripped|overflowing|noise|smell|stain|locked out|is (?:running|out|down)",
    r"no (?:heat|water|power|hot water)|(?:won|doesn).?t (?:start|light|drain|close|open|turn|spin|flush|cool|heat)",
    r"(?:not|isn.?t|no longer|stopped) (?:working|cooling|heating|draining)|needs? (?:an? new|replacing|fixing)",
)
_ERRAND = (
    r"will be off|coming|on (?:the|his|her|their) way|didn.?t show|showing|left a|reminder|eta|on hold|ready for",
    r"need to (?:order|remove|call|get|send|book)|scheduled|appointment|assigned|inspection|delivered|dropped off",
    r"reported|complained|came|looked at|sent|called|emailed|texted",
)
_PAYMENT = r"paid|approved|billed|invoiced|quoted|payment received|(?:invoice|quote|estimate) (?:#?\d+ )?(?:from|for)"
# Taking every past tense for upkeep would lose a fifth of the corrections, so an unknown verb may be a change.
_UPKEEP = (
    r"fixed|serviced|repaired|patched|tightened|adjusted|oiled|sealed|caulked|reset|rekeyed|resolved|finished",
    r"cleaned|cleared|washed|shampooed|swept|emptied|pumped|snaked|unclogged|flushed|drained|sprayed|(?:re)?painted",
    r"mowed|trimmed|raked|plowed|shoveled|salted|tested|inspected|checked|refilled|restocked",
    r"(?:replaced|swapped|changed|installed|put in) (?:an?|the|all|both|two|some)|(?:filter|bulb|batterie)s? changed",
)
_ONE_DAY = r"today|tonight|yesterday|tomorrow|this (?:morning|afternoon|time|week)|last night|again"
_OCCURRENCE = _any_of(*_FAULT, *_ERRAND, _PAYMENT, *_UPKEEP, _ONE_DAY)
_ONLY_ASKS = re.compile(r"[^.!,;?]*\?+")

_STANDING = (
    r"now|any ?more|no (?:longer|more)|instead|rather|going forward|from here|these days|for good|starting|as of",
    r"always|never|only|every|ever|don.?t|do not|stop(?:ped)? \w+ing|use|new|actually|meant|wants?|prefers?|until",
    r"thru|first|next time|expires|ha(?:ve|s) to|must|stays|(?<=\w )not \$?\d\w*",
)
# Upkeep leaves things as they were meant to be. After these, they are otherwise.
_OTHERWISE = (
    r"moved|switched|raised|lowered|went (?:up|down|with)|updated|renewed|added|dropped(?! off)|started",
    r"quit|retired|fired|hired|left(?! an?\b| another)|passed away|t(?:ook|akes|aken) over|gone|closed down",
    r"sold|bought|rented|leased|vacated|evicted|converted|upgraded|relocated|removed|(?:ripped|tore|took) out",
    r"changed (?:\S+ ){0,8}?to|(?:hooked(?: up)?|connected) to|(?:replaced|swapped) (?:\S+ ){0,8}?(?:with|by|for an?)",
    r"replaced (?-i:[A-Z][a-z]+)|renamed|increased|decreased|reduced|extended|decided|agreed|became|resigned",
)
_LASTING = _any_of(*_STANDING, *_OTHERWISE)
# In these, a word of change tells only of a fault or of its repair.
_MENDED = _any_of(
    *_FAULT,
    r"no more (?:leak|drip|noise|smell)\w*",
    r"(?:good|fine|ok|okay|better|fixed|works|working|back on|clear|dry) now",
    r"(?<=installed )an? new|(?<=put in )an? new",
)


@memoized
def is_routine_news(text: str) -> bool:
    """Tell whether a message only asks, or reports an occurrence like "the dryer is leaking" and "Otis mowed"."""
    is_passing = re.search(_OCCURRENCE, text) or _ONLY_ASKS.fullmatch(text.strip())
    return bool(is_passing) and not (re.search(_LASTING, re.sub(_MENDED, " , ", text)) or words_a_limit(text))
