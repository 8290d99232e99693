"""The kinds of token in a rule line, and the words and signs that stand for each."""

from enum import StrEnum, auto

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
    EVERYTHING, AND, NEVER, NOT = auto(), auto(), auto(), auto()
    # Routing.
    USE, SEND, FOR, ONLY, NOBODY, AVOID, IS_BANNED = auto(), auto(), auto(), auto(), auto(), auto(), auto()
    FIRST, THEN, BACKUP, IF_BUSY = auto(), auto(), auto(), auto()
    # Approval.
    ASK, NEEDS, APPROVAL, OK, GO_AHEAD, ALWAYS = auto(), auto(), auto(), auto(), auto(), auto()
    OVER, AT_LEAST, OR_MORE, UNDER, UP_TO, OR_LESS = auto(), auto(), auto(), auto(), auto(), auto()
    LIMIT, UNLESS, OR, EMERGENCY = auto(), auto(), auto(), auto()


_FILLER = "the|our|all|any|a|an|work|job|repairs|repair|issue|problem|stuff|please|from now on|going forward|here"
_COMMON = {
    Symbol.EVERYTHING: "default|everything|anything|everything else|anything else|all work|all jobs|any job|any work"
    "|all trades|all repairs|any repair|all other work|every job",
    Symbol.AND: "and|plus",
    # Words that add nothing elsewhere, and here turn the line around or narrow it.
    Symbol.UNKNOWN: "never a problem|never an issue|never any problem|never any issue|not always|not all|first job"
    "|first repair|first issue|first problem",
    Symbol.FILLER: _FILLER,
}
ROUTING = _COMMON | {
    Symbol.NEVER: "never|never use|never send|never hire|never ever use|do not use|dont use|do not send|dont send"
    "|do not hire|dont hire|stop using|no longer use|we dont use|we never use|banned|blacklisted|blacklist",
    Symbol.NOT: "not|no",
    Symbol.AVOID: "no more|avoid|ban|anyone but|anybody but|anyone except|anybody except|any vendor but",
    Symbol.IS_BANNED: "is banned|are banned|is blacklisted|is not allowed|not allowed",
    Symbol.THEN: "then|otherwise|or else|else|followed by|and then|failing that",
    Symbol.BACKUP: "backup|back up|fallback|second|2nd|second choice|as backup|as a backup|is backup|is the backup"
    "|with backup",
    Symbol.IF_BUSY: "if they cant make it|if they cant|if unavailable|if they are unavailable|if busy|if theyre busy",
    Symbol.FIRST: "first|1st|primary|preferred|first choice",
    Symbol.ONLY: "only|exclusively",
    Symbol.NOBODY: "nobody|no one|noone|do not dispatch|dont dispatch|no dispatch|send nobody|send no one"
    "|do not send anyone|dont send anyone",
    Symbol.USE: "use|we use|go to|goes to|should go to|always goes to|always go to|is|are|handled by|is handled by"
    "|always use|always send|always call",
    Symbol.SEND: "send|call|hire|try",
    Symbol.FOR: "for|does|do|handles|handle|gets|covers|is our|are our|takes care of",
    Symbol.FILLER: f"{_FILLER}|calls|always|again|ever|ever again|anymore|any more|like always|as always|inc|llc"
    "|text only|text dont call|call dont text|by text|by phone|by email",
}
APPROVAL = _COMMON | {
    Symbol.EMERGENCY: "emergency|in an emergency|in emergencies|emergency work|emergency repairs",
    Symbol.ASK: "ask|call|phone|text|email|check with|confirm with|ask first",
    Symbol.NEEDS: "need|needs|needed|require|requires|required|must have|must get|must be|has to be|get|necessary",
    Symbol.APPROVAL: "approval|permission|sign off|signoff|authorization|authorisation",
    Symbol.OK: "ok|okay|approved",
    Symbol.GO_AHEAD: "fine|go ahead|just do it|just go|we can just go|preapproved|pre approved|auto approve"
    "|auto approved|proceed",
    Symbol.NOT: "no|not|dont|do not|doesnt|does not|without|no more",
    Symbol.NEVER: "never",
    Symbol.ALWAYS: "always|every time|regardless of cost|any amount|regardless of amount",
    Symbol.OVER: "over|above|more than|greater than|exceeding|exceeds|in excess of",
    Symbol.AT_LEAST: "at least|at or over|at or above",
    Symbol.OR_MORE: "or more|and up|or higher",
    Symbol.UNDER: "under|below|less than",
    Symbol.UP_TO: "up to|at most|up to and including|not more than|no more than|not over",
    Symbol.OR_LESS: "or less|and under|or under|and below|or below",
    Symbol.LIMIT: "limit|threshold|approval limit|approval threshold|spending limit|maintenance limit|repair limit"
    "|owner limit",
    Symbol.UNLESS: "unless|except|except for",
    Symbol.OR: "or",
    Symbol.FILLER: f"{_FILLER}|owner|owners|the owners|from the owner|from owner|by the owner|first|is|are|its|it is"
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
MEANS = frozenset(["call", "phone", "text", "email", "by phone", "by text", "by email"])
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
