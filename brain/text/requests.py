"""Tell a request to do something once from a standing preference, by their English wording."""

import re
from collections.abc import Iterator

from brain.text.normalize import words
from brain.text.statements import states_something
from brain.text.terms import is_past
from brain.text.wordlists import AUXILIARIES, NEGATIONS, STOP_WORDS, word_set

_SENTENCE_END = re.compile(r"(?<=[.!?;])\s|\n")
CLAUSE_END = re.compile(r"[,:]\s|\s[-\u2013\u2014]+\s|\s(?=(?:and|then|so|but)\s)")
_SUBJECTS = word_set("i im ive id ill we weve he hes she shes they theyre theyve youre youve youll")
_PLEASANTRY = re.compile(
    r"take (?:care|it easy|your time)\b(?! of (?!your))|keep (?:it up|up|going|(?:me|us) (?:posted|updated))\b"
    r"|(?:enjoy|appreciate|believe|imagine|say|stay|cherish)\b|have (?:a \w+ (?:day|time|one|weekend)|fun)\b"
    r"|check (?:out (?:this|my|these)|(?:it|this) out)\b|take a look(?: at this\b|$)|let (?:me|us) know\b"
    r"|go(?: now| for it)?$|get going\b"
)
FILLERS = word_set(
    "ok okay now next then and so but also just first finally yes yeah no hey hi oh actually quickly maybe"
)
_ASKS = re.compile(
    r"(?:please|pls|plz|kindly|lets|go ahead|(?:can|could|would|will) (?:you|u|we|someone)"
    r"|time to|(?:you|u) (?:can|should)"
    r"|(?:i|id|we) (?:want|need|like|would like) (?:you|u) to|(?:we |i |you )?(?:need|have) to)\b ?(?:please |just )?"
)
# These also open a plan of the speaker's own, so it takes a verb of work to make them a request.
_OWN_PLAN = re.compile(r"(?:i |we )?(?:need|have) to|time to")
_MUST_BE_DONE = re.compile(
    r"\b(?:needs? to (?:go|be \w+ed)|(?:should|can|has to) be (?:dropped|deleted|removed))\b"
    r"|^(?:i|id|we|wed) (?:want|need|like|would like) (?:to (?:delete|drop|purge|remove|truncate|wipe)\b"
    r"|.{1,80} (?:dropped|deleted|purged|removed|truncated|wiped)\b)"
)
# A shell command, as in `git push --force` and `kubectl delete pod`.
_PROGRAMS = word_set("aws docker gcloud gh git helm kubectl npm pnpm psql sudo terraform yarn")
VERBS = word_set(
    """add analyse analyze apply approve archive ask backfill build bump call cancel change check checkout cherry clean
    clear clone close commit compare configure continue convert copy create deactivate debug delete deploy destroy
    disable do downgrade draft drop dump edit email empty enable erase execute explain export extract fetch find finish
    fix flush force format generate get give go grant grep help implement import insert install investigate kill launch
    lint list load look make mark merge migrate move nuke open overwrite patch pay print proceed prune publish pull
    purge push put read rebase reboot rebuild recreate redeploy redo refactor refund regenerate reindex release reload
    remove rename replace rerun reset resolve restart restore retry revert review revoke rewrite rm roll rollback
    rotate run scale schedule search seed send set ship show shut split squash start stop summarise summarize switch
    sync tag take tear tell terminate test truncate try turn undo uninstall update upgrade upload verify wipe write"""
)
OBJECTS = word_set("the a an all my our this these those it them everything")
# Words before an object that are no verb, or a verb that asks for no work.
_NO_ORDER = (STOP_WORDS - {"do"}) | NEGATIONS | _SUBJECTS
_NO_ORDER |= word_set(
    """thanks thank love like hate hope wish guess think glad sounds looks seems got sorry fyi btw note remember since
    though although unless until over under behind near inside outside beside between without per via up down out off
    today yesterday tomorrow tonight sometimes usually apparently luckily sadly unfortunately anyway well yep wow
    heres theres its half only even still plus forget scratch ignore disregard correction worth quite such"""
)
IS_STATEMENT = (AUXILIARIES - {"do", "need"}) | word_set(
    "isnt arent wasnt doesnt fails failed takes runs lives goes uses needs works happens moved changed"
)
SUBORDINATE = word_set("that which who whose why what where when whether if how because so to")
_TAKES_BACK = re.compile(r"(?:cancel|make|undo) that\b|take (?:that|it) back")
_ALWAYS = re.compile(
    r"(?:(?:make sure|remember) (?:to |you )?)?(?:always|never(?! mind)|dont|do not|avoid"
    r"|stop (?!staging|billing|\w+thing)\w+ing)\b"
)
# These read like rules, but belong to the request beside them.
_CLEARS_THE_WAY = re.compile(r"(?:dont|do not) (?:ask|wait|bother|check|confirm|argue)\b|use (?:the|my|this|that)\b")
_PREFERS = re.compile(r"(?:i |we )?prefer\b|(?:remember|note|keep in mind)(?! to)\b|(?:stick (?:to|with)|call me)\b")
_LASTING = re.compile(
    r"\b(?:from now on|from here on|going forward|in (?:the )?future|(?:every|each|any|next) time|by default"
    r"|whenever(?! (?:youre ready|you (?:can|get a|have (?:a|time))))|as a rule"
    r"|(?:before|after|on|for|with) (?:every|each|any)"
    r"|(?:before|after|when) (?:you )?(?:commit|push|merg|writ|open)(?:t?ing|e)?(?! (?:this|that|it|the))"
    r")\b|\balways$"
)
# "On every commit" is a habit, and "on every shard" the extent of one piece of work.
_EXTENT = re.compile(
    r"\b(?:on|for|with) (?:every|each|any) (?!(?:\w+ )?(?:time|new|commit|push|pr|pull|change|edit|save|merge|release"
    r"|deploy|build|run|start|feature|fix|bug|function|reply|answer|task|session|day|week)\b)"
)
ONCE = re.compile(r"\b(?:this (?:time|once|one)|for now|right now|yet|today|tonight)\b")
_CORRECTS = re.compile(
    r"^(?:no|nope|wrong|actually)\b|\b(?:always|never|prefer|instead|rather than|we (?:use|dont|only)|not \w+$|nvm)\b"
)
_CHANGES = word_set("bump change downgrade move remove rename replace set swap switch update upgrade use")
_GO_ON = word_set("go ahead continue proceed keep going carry try retry next lgtm ship resume stop y n")
# A request stands at either end of what was pasted with it.
_END_CHARS = 1000


def is_one_off_request(text: str) -> bool:
    """Tell whether any sentence asks for a piece of work, as "drop that table" does and "always lint" does not."""
    return any("once" in _kinds(sentence) for sentence in sentences(text))


def is_standing_order(text: str) -> bool:
    """Tell whether any sentence says how things are to be done from here on."""
    return any("standing" in _kinds(sentence) for sentence in sentences(text))


def may_set_a_preference(text: str) -> bool:
    """Tell whether a message is worded as a standing order or as a correction."""
    return is_standing_order(text) or any(_CORRECTS.search(" ".join(words(s))) for s in sentences(text))


def may_change_a_fact(text: str) -> bool:
    """Tell whether a request could outdate a note, as "switch CI to Node 22" can and "write a test" cannot."""
    return may_set_a_preference(text) or any(_CHANGES.intersection(words(s)) for s in sentences(text))


def is_worth_reading(text: str) -> bool:
    """Tell whether a message could hold anything lasting, unlike "ok thx", "go on" or a plain question."""
    said = words(text)
    if len(said) > 2 and is_standing_order(text):
        return True
    if {"nvm", "mind"}.intersection(said):  # It takes the last message back.
        return True
    if len(said) <= 6 and _GO_ON.intersection(said):
        return states_something(" ".join(word for word in said if word not in _GO_ON))
    return states_something(text)


def sentences(text: str) -> list[str]:
    ends = text if len(text) <= 2 * _END_CHARS else f"{text[:_END_CHARS]}\n{text[-_END_CHARS:]}"
    return _SENTENCE_END.split(re.sub(r"\blet['\u2019]s\b", "please", ends.lower()))


def _kinds(sentence: str) -> Iterator[str]:
    """Class each order in a sentence as `once` or `standing`, or in doubt as both."""
    whole = " ".join(words(sentence))
    is_limited = bool(ONCE.search(whole))
    has_subject = has_rule = False
    for clause in CLAUSE_END.split(sentence):
        said = words(clause)
        # In "I want to move and find a new job" the second verb is the speaker's too.
        shares_subject = has_subject and said[:1] == ["and"]
        has_subject = shares_subject or said[:1] in (["it"], ["that"]) or not _SUBJECTS.isdisjoint(said)
        start = next((n for n, word in enumerate(said) if word not in FILLERS), len(said))
        rest = " ".join(said[start:])
        if opening := _LASTING.match(rest):
            rest = rest[opening.end() :].lstrip()
        if asks := _ASKS.match(rest):
            rest = rest[asks.end() :]
        if _TAKES_BACK.match(rest) or _PLEASANTRY.match(rest):
            continue
        if _ALWAYS.match(rest) or _PREFERS.match(rest) or (rest.startswith("use ") and " to " not in rest):
            yield "once" if is_limited else "standing"
            # What follows a rule mostly spells it out, as in "don't mock it, write a real test".
            has_rule = has_rule or not _CLEARS_THE_WAY.match(rest)
            continue
        is_asked = asks and rest and (rest.split()[0] in VERBS or not _OWN_PLAN.match(asks[0]))
        is_order = _is_imperative(rest.split()) and (asks or not shares_subject)
        if is_asked or is_order or _MUST_BE_DONE.search(rest):
            is_lasting = bool(_LASTING.search(whole)) and not is_limited
            if is_lasting:
                yield "standing"
            if not has_rule and not (is_lasting and _LASTING.search(_EXTENT.sub("", whole))):
                yield "once"


def _is_imperative(said: list[str]) -> bool:
    if len(said) < 2 or (said[0] == "do" and said[1] in ("i", "you", "u", "we", "they")):
        return False
    verb = said[0]
    # In "change of plans" and "email only" it is a noun, and "left" is the past of a verb.
    if said[1] == "of" or said[1:] == ["only"] or verb == "left":
        return False
    if said[1] in OBJECTS:
        return verb in VERBS or not (verb in _NO_ORDER or is_past(verb) or verb.endswith(("ing", "s", "ly")))
    # In "build times are slow" the first word is a noun.
    main = said[1 : next((n for n, word in enumerate(said) if word in SUBORDINATE), len(said))]
    is_command = verb in _PROGRAMS and said[1] in VERBS
    return (is_command or verb in VERBS or verb in ("use", "remember")) and IS_STATEMENT.isdisjoint(main)
