"""The kinds of token in a rule line, and the words and signs that stand for each."""

from enum import StrEnum, auto
from itertools import product

from brain.text.normalize import words


class Symbol(StrEnum):
    """The kind of a token. Those without a comment take their words from the tables below."""

    TOPIC = auto()  # from brain.toml: plumbing
    CONDITION = auto()  # from brain.toml: after hours
    VENDOR = auto()  # a name in brackets, or that of a vendor's document
    PLACE = auto()  # the name of a property or an owner
    AMOUNT = auto()  # $1,500 or 1.5k
    PHONE = auto()  # 555-0142
    FILLER = auto()  # a word that adds nothing
    UNKNOWN = auto()  # any other word or sign, which no rule may have
    COLON, COMMA, STOP, OPEN, CLOSE = auto(), auto(), auto(), auto(), auto()
    EVERYTHING, AND, OR, NEVER, NOT, ONLY = auto(), auto(), auto(), auto(), auto(), auto()
    # Routing.
    USE, SEND, FOR, NOBODY, AVOID, IS_BANNED = auto(), auto(), auto(), auto(), auto(), auto()
    FIRST, THEN, BACKUP, IF_BUSY, IF, BUSY = auto(), auto(), auto(), auto(), auto(), auto()
    AS, WITH, ROLE = auto(), auto(), auto()
    # Approval.
    ASK, NEEDS, APPROVAL, OK, GO_AHEAD, ALWAYS = auto(), auto(), auto(), auto(), auto(), auto()
    OVER, AT_LEAST, OR_MORE, UNDER, UP_TO, OR_LESS = auto(), auto(), auto(), auto(), auto(), auto()
    LIMIT, UNLESS, EMERGENCY, WITHOUT, BEYOND = auto(), auto(), auto(), auto(), auto()
    ME, WE, MAY, MAY_NOT, SPEND, COSTS = auto(), auto(), auto(), auto(), auto(), auto()
    BEFORE, ASKING, APPROVES, RUN, MAY_BE_DONE = auto(), auto(), auto(), auto(), auto()


def _each(*parts: str) -> str:
    """Join one phrase of each part in every way: `a|b` and `c` give `a c|b c`."""
    return "|".join(map(" ".join, product(*(part.split("|") for part in parts))))


_FILLER = "the|our|all|any|a|an|work|job|repairs|repair|issue|problem|stuff|please|from now on|going forward|here"
_COMMON = {
    Symbol.EVERYTHING: "default|everything|anything|everything else|anything else|all work|all jobs|any job|any work"
    "|all trades|all repairs|any repair|all other work|every job",
    Symbol.AND: "and|plus",
    Symbol.OR: "or",
    # Words that add nothing elsewhere, and here turn the line around or narrow it.
    Symbol.UNKNOWN: "never a problem|never an issue|never any problem|never any issue|not always|not all|first job"
    "|first repair|first issue|first problem",
    Symbol.FILLER: _FILLER,
}
_BUSY = (
    "busy|booked|booked up|unavailable|not available|cant|cant come|cant make it|cant do it|cant take it|cannot come"
    f"|{_each('isnt|arent', 'available')}|{_each('dont|doesnt|do not|does not', 'answer|pick up|respond')}|no answer"
)
ROUTING = _COMMON | {
    Symbol.NEVER: "never|never use|never send|never hire|never ever use|do not use|dont use|do not send|dont send"
    "|do not hire|dont hire|stop using|no longer use|we dont use|we never use|banned|blacklisted|blacklist",
    Symbol.NOT: "not|no",
    Symbol.AVOID: "no more|avoid|ban|anyone but|anybody but|anyone except|anybody except|any vendor but",
    Symbol.IS_BANNED: "is banned|are banned|is blacklisted|is not allowed|not allowed",
    Symbol.THEN: "then|otherwise|or else|else|followed by|and then|failing that|fall back to|fall back on|backed up by",
    Symbol.BACKUP: "backup|back up|fallback|second|2nd|second choice|as backup|as a backup|is backup|is the backup"
    "|with backup|fall back|secondary|alternate|alternative|standby|2nd choice|second call|second option|plan b",
    Symbol.IF_BUSY: "if they cant make it|if they cant|if unavailable|if they are unavailable|if busy|if theyre busy"
    f"|{_each('if|if they|if theyre|if they are|if he|if hes|if he is|if she|if shes|if she is', _BUSY)}",
    Symbol.IF: "if|when|in case",
    Symbol.BUSY: f"{_BUSY}|{_each('is|are', 'busy|booked|booked up|unavailable|not available')}",
    Symbol.FIRST: "first|1st|primary|preferred|first choice|1st choice|first call|main|regular|usual",
    # Several vendors may be meant, and the first of them as well.
    Symbol.UNKNOWN: f"{_COMMON[Symbol.UNKNOWN]}|{_each('are|are the|are our', 'backup|back up|fallback|alternate')}",
    Symbol.AS: "as|is their|is the|are the|is my|will be the|will be our",
    Symbol.WITH: "with|keep|and keep|keeping",
    Symbol.ROLE: "vendor|contractor|company|guy|person|people|crew|tech|provider|option",
    Symbol.ONLY: "only|exclusively",
    Symbol.NOBODY: "nobody|no one|noone|do not dispatch|dont dispatch|no dispatch|send nobody|send no one"
    "|do not send anyone|dont send anyone",
    Symbol.USE: "use|we use|go to|goes to|should go to|always goes to|always go to|is|are|handled by|is handled by"
    "|always use|always send|always call",
    Symbol.SEND: "send|call|hire|try",
    Symbol.FOR: "for|does|do|handles|handle|gets|covers|is our|are our|takes care of|is our go to|is our go to for",
    Symbol.FILLER: f"{_FILLER}|calls|always|again|ever|ever again|anymore|any more|like always|as always|inc|llc"
    "|text only|text dont call|call dont text|by text|by phone|by email",
}
APPROVAL = _COMMON | {
    Symbol.EMERGENCY: "emergency|in an emergency|in emergencies|emergency work|emergency repairs",
    Symbol.ASK: "ask|call|phone|text|email|check with|confirm with|ask first|contact|talk to|check in with|run it by"
    "|clear it with|clear with",
    Symbol.NEEDS: "need|needs|needed|require|requires|required|must have|must get|must be|has to be|get|necessary"
    "|must|have to",
    Symbol.APPROVAL: "approval|permission|sign off|signoff|authorization|authorisation|prior approval",
    Symbol.OK: "ok|okay|approved",
    Symbol.GO_AHEAD: "fine|go ahead|just do it|just go|we can just go|preapproved|pre approved|auto approve"
    "|auto approved|proceed",
    Symbol.NOT: "no|not|dont|do not|doesnt|does not|no more",
    Symbol.NEVER: "never",
    Symbol.ALWAYS: "always|every time|regardless of cost|any amount|regardless of amount",
    Symbol.OVER: "over|above|more than|greater than|exceeding|exceeds|exceed|in excess of",
    Symbol.AT_LEAST: "at least|at or over|at or above",
    Symbol.OR_MORE: "or more|and up|or higher",
    Symbol.UNDER: "under|below|less than",
    Symbol.UP_TO: "up to|at most|up to and including|not more than|no more than|not over",
    Symbol.OR_LESS: "or less|and under|or under|and below|or below",
    Symbol.LIMIT: "limit|threshold|approval limit|approval threshold|spending limit|maintenance limit|repair limit"
    "|owner limit",
    Symbol.UNLESS: "unless|except|except for",
    Symbol.ONLY: "only",
    # What the writer or the owner may spend says nothing of what the office may.
    Symbol.UNKNOWN: f"{_COMMON[Symbol.UNKNOWN]}|{_each('i|owner', 'can|may')}",
    Symbol.WITHOUT: "without|w/o",
    Symbol.BEYOND: f"more|higher|bigger|otherwise|{_each('above|over|beyond|past|more than', 'that|this')}",
    Symbol.ME: f"my|me|us|{_each('from|by|with', 'me|us')}",
    Symbol.WE: "i|we|you|staff",
    Symbol.MAY: "can|may|feel free to|free to|allowed to|authorized to|authorised to|youre free to|youre allowed to",
    Symbol.MAY_NOT: "nothing|cant|cannot|can not|may not|must not|not allowed to",
    Symbol.SPEND: f"spend|spending|{_each('spend|spending', 'money|any money')}|do|doing|start|starting|authorize"
    "|authorizing|approving|ordering|booking|schedule|scheduling|committing|proceeding with|approve|fix|fixing|handle",
    Symbol.COSTS: "it|itll|will|would|be|go|goes|going|gonna|comes",
    Symbol.BEFORE: "before|prior to",
    Symbol.ASKING: "asking|calling|texting|emailing|contacting|checking|checking with|checking in|checking in with"
    f"|talking to|running it by|having to ask|needing to ask|{_each('getting|needing', 'approval|permission')}",
    Symbol.APPROVES: _each("must|need to|have to|has to|want to", "approve|ok|okay|sign off on|authorize"),
    Symbol.RUN: "run",
    Symbol.MAY_BE_DONE: _each("can be|may be", "done|spent|approved|fixed|handled"),
    Symbol.FILLER: f"{_FILLER}|owner|owners|the owners|from the owner|from owner|by the owner|first|is|are|its|it is"
    "|per job|per repair|per work order|per visit|ahead of time|in advance"
    "|for|on|if|when|to|that|costing|costs|dollars|usd|by phone|by text|by email|beforehand",
}
SIGNS = {
    **dict.fromkeys((":", "-", "--", "=", "->", "-->", "=>", "→", "⇒", "➔", "➜", "⟶", "|", "："), Symbol.COLON),
    **dict.fromkeys(("&", "/"), Symbol.AND),
    **dict.fromkeys((".", ";", "!"), Symbol.STOP),
    **dict.fromkeys((">=", "≥"), Symbol.AT_LEAST),
    **dict.fromkeys(("<=", "≤"), Symbol.UP_TO),
    **dict.fromkeys(('"', "'", "*", "_", "`"), Symbol.FILLER),
    ",": Symbol.COMMA,
    "(": Symbol.OPEN,
    ")": Symbol.CLOSE,
    ">": Symbol.OVER,
    "<": Symbol.UNDER,
    "+": Symbol.OR_MORE,
}
# A remark that has one of these may be part of the rule.
RULE_CONTENT = (Symbol.VENDOR, Symbol.TOPIC, Symbol.CONDITION, Symbol.EMERGENCY, Symbol.AMOUNT)
# "Don't text the owner" says how to ask, not whether to.
MEANS = frozenset(
    ["call", "phone", "text", "email", "contact", "talk to", "check in with", "by phone", "by text", "by email"]
)
# A remark with one of these words may take back or narrow the rule beside it.
WARY = frozenset(
    words(
        "not no never dont cant wont isnt doesnt except excepted excluding unless but only until till til thru through"
        " from if when while after before instead avoid ban banned blacklisted dnu inactive weekends weekdays nights"
        " fired stop stopped old former formerly was were closed expired lapsed retired quit gone bad terrible"
        " suspended hold backup last resort temporarily temp"
    )
)
# What follows the distinctive part of a firm's name.
TRADE_NAME = frozenset(
    words(
        "and air bros brothers co company corp corporation inc llc ltd service services son sons group contracting"
        " contractors control care repair repairs home warranty removal solutions"
    )
)
# The same, but some firms have one of these as their distinctive part.
BUSINESS = frozenset(
    words(
        "agency alarm asphalt associate auto builder carpentry center chimney climate comfort concrete construction"
        " contractor crew deck depot design disposal duct energy enterprise environmental equipment expert exterior"
        " family fence fire firm fuel garage garden gas general ground guy hardware haul heat ice improvement"
        " incorporated industry install interior irrigation lawncare lift limited llp lp maid maintenance management"
        " mason masonry master mechanical metal mold of oil partner plow plough pllc pro professional property"
        " protection pump refrigeration restoration safe safety salt security septic sheet shop snowplow specialist"
        " steam stone supply system team tech technician technology the tile tree turf waste wildlife work"
    )
)
# What people remark of a vendor, and so never the short name of another: `Marlow - fast` is not about Fast Hauling.
REMARKS = WARY.union(
    words(
        "good great best better top cheap cheaper cheapest affordable budget expensive pricey fast quick slow prompt"
        " reliable dependable honest friendly nice local new licensed insured quality emergency urgent busy late maybe"
        " ok okay fine excellent solid small big commercial residential owner tenant"
    )
)
