"""The words that rule lines are made of. Each class is one character, so that a line's shape is a string.

In both kinds: T a topic, C a condition, V a vendor, W a place or owner, $ an amount, * everything, E emergencies,
: a colon, dash or arrow, & "and", and _ a word that adds nothing.
"""

_COMMON = {
    "*": "default|everything|anything|everything else|anything else|all work|all jobs|any job|any work|all trades"
    "|all repairs|any repair|all other work|every job",
    "&": "and|plus",
    # Words that add nothing elsewhere, and here turn the line around or narrow it.
    "?": "never a problem|never an issue|never any problem|never any issue|not always|not all"
    "|first job|first repair|first issue|first problem",
    "_": "the|our|all|any|a|an|work|job|repairs|repair|issue|problem|stuff|please|from now on|going forward|here",
}
ROUTING = _COMMON | {
    # Never, before the vendor or after it.
    "N": "never|never use|never send|never hire|never ever use|do not use|dont use|do not send|dont send|do not hire"
    "|dont hire|stop using|no longer use|we dont use|we never use|banned|blacklisted|blacklist",
    "m": "not|no",
    "n": "no more|avoid|ban|anyone but|anybody but|anyone except|anybody except|any vendor but",
    "b": "is banned|are banned|is blacklisted|is not allowed|not allowed",
    "H": "then|otherwise|or else|else|followed by|and then|failing that",
    "B": "backup|back up|fallback|second|2nd|second choice|as backup|as a backup|is backup|is the backup|with backup",
    "K": "if they cant make it|if they cant|if unavailable|if they are unavailable|if busy|if theyre busy",
    "F": "first|1st|primary|preferred|first choice",
    "O": "only|exclusively",
    "Z": "nobody|no one|noone|do not dispatch|dont dispatch|no dispatch|send nobody|send no one|do not send anyone"
    "|dont send anyone",
    "U": "use|we use|go to|goes to|should go to|always goes to|always go to|is|are|handled by|is handled by|always use"
    "|always send|always call",
    "u": "send|call|hire|try",
    "D": "for|does|do|handles|handle|gets|covers|is our|are our|takes care of",
    "_": _COMMON["_"] + "|calls|always|again|ever|ever again|anymore|any more|like always|as always|inc|llc"
    "|text only|text dont call|call dont text|by text|by phone|by email",
}
APPROVAL = _COMMON | {
    "E": "emergency|in an emergency|in emergencies|emergency work|emergency repairs",
    "Q": "ask|call|phone|text|email|check with|confirm with|ask first",
    "R": "need|needs|needed|require|requires|required|must have|must get|must be|has to be|get|necessary",
    "P": "approval|permission|sign off|signoff|authorization|authorisation",
    "K": "ok|okay|approved",
    "G": "fine|go ahead|just do it|just go|we can just go|preapproved|pre approved|auto approve|auto approved|proceed",
    "X": "no|not|dont|do not|doesnt|does not|without|no more",
    "N": "never",
    "Y": "always|every time|regardless of cost|any amount|regardless of amount",
    ">": "over|above|more than|greater than|exceeding|exceeds|in excess of",
    "≥": "at least|at or over|at or above",
    "+": "or more|and up|or higher",
    "<": "under|below|less than",
    "≤": "up to|at most|up to and including|not more than|no more than|not over",
    "-": "or less|and under|or under|and below|or below",
    "L": "limit|threshold|approval limit|approval threshold|spending limit|maintenance limit|repair limit|owner limit",
    "x": "unless|except|except for",
    "|": "or",
    "_": _COMMON["_"] + "|owner|owners|the owners|from the owner|from owner|by the owner|first|is|are|its|it is|for|on"
    "|if|when|to|that|costing|costs|dollars|usd|by phone|by text|by email|beforehand",
}
SIGNS = {
    **dict.fromkeys((":", "-", "--", "=", "->", "-->", "=>", "→", "⇒", "➔", "➜", "⟶", "|", "："), ":"),
    **dict.fromkeys(("&", "/"), "&"),
    **dict.fromkeys((".", ";", "!"), "."),
    ",": ",",
    "(": "(",
    ")": ")",
    ">": ">",
    ">=": "≥",
    "≥": "≥",
    "<": "<",
    "<=": "≤",
    "≤": "≤",
    "+": "+",
    **dict.fromkeys(('"', "'", "*", "_", "`"), "_"),
}
# "Don't text the owner" says how to ask, not whether to.
MEANS = frozenset(["call", "phone", "text", "email", "by phone", "by text", "by email"])
# A remark with one of these words may take back or narrow the rule beside it.
WARY = frozenset(
    [
        "not",
        "no",
        "never",
        "dont",
        "cant",
        "wont",
        "isnt",
        "doesnt",
        "except",
        "excepted",
        "excluding",
        "unless",
        "but",
        "only",
        "until",
        "till",
        "til",
        "thru",
        "through",
        "from",
        "if",
        "when",
        "while",
        "after",
        "before",
        "instead",
        "avoid",
        "ban",
        "banned",
        "blacklisted",
        "dnu",
        "inactive",
        "weekends",
        "weekdays",
        "nights",
        "fired",
        "stop",
        "stopped",
        "old",
        "former",
        "formerly",
        "was",
        "were",
        "closed",
        "expired",
        "lapsed",
        "retired",
        "quit",
        "gone",
        "bad",
        "terrible",
        "suspended",
        "hold",
        "backup",
        "last",
        "resort",
        "temporarily",
        "temp",
    ]
)
# What follows the distinctive part of a firm's name.
TRADE_NAME = frozenset(
    [
        "and",
        "air",
        "bros",
        "brothers",
        "co",
        "company",
        "corp",
        "corporation",
        "inc",
        "llc",
        "ltd",
        "service",
        "services",
        "son",
        "sons",
        "group",
        "contracting",
        "contractors",
        "control",
        "care",
        "repair",
        "repairs",
        "home",
        "warranty",
        "removal",
        "solutions",
    ]
)
