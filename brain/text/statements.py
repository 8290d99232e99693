"""Tell a message that states something from an acknowledgement or a question, in English and Spanish."""

import re

from brain.text.normalize import words
from brain.text.wordlists import AUXILIARIES, STOP_WORDS

SPANISH_STOP_WORDS = frozenset(
    """a al con de del el ella ellos en es esa ese eso esta estan este esto ha han hay la las le les lo los me mi muy
    nos o para pero por que se ser son su sus te tu un una uno y yo""".split()  # noqa: SIM905
)
_COURTESIES = """ok okay okey oki k kk yes yeah yea yep yup ya no nope nah sure fine good great cool nice perfect
    excellent alright right got gotcha noted understood roger copy thanks thank thx thnx tnx ty tysm cheers appreciate
    appreciated lot lots ton million many please pls plz welcome np problem worries sorry oops oh ah hmm hm um wow lol
    lmao omg hi hey hello morning afternoon evening night bye later see talk soon tomorrow sounds looks makes sense
    works agreed exactly correct ill lets let know check look sec second moment minute one way omw idk nvm never mind
    day weekend everyone guys team again help update well anyway awesome btw fyi quick question wait now man
    si vale bueno buena buenos buenas bien dias tardes noches gracias muchas mil muchisimas hola adios chao claro listo
    dale perfecto entendido enterado enterada recibido acuerdo nada genial excelente sale va oye hasta luego manana
    favor porfa perdon disculpa saludos igualmente todo tambien anotado amable ahorita voy pregunta avisar"""
_EMPTY = STOP_WORDS | SPANISH_STOP_WORDS | frozenset(_COURTESIES.split())
_SET_PHRASES = re.compile(
    r"\b(?:no probs?|(?:ok(?:ie|ey) )?dok(?:ie|ey)|aight|k?thxbye|ta|sounds like a plan|you.?re the best|my pleasure"
    r"|(?:happy|glad) to help|if you (?:need|have) (?:anything|any (?:other |more )?questions)(?: else)?)\b|^10-4$"
    r"|(?:(?<=thanks)|(?<=thank you)|(?<=thx)),? (?-i:[A-Z][a-z]+)\W*$",
    re.IGNORECASE,
)
_NO = r"(?:no|nope|nah|never|not really|nvm)\b(?! (?:prob|worries|way|doubt|thank|one\b|longer))"
ANSWER = re.compile(rf"\W*(?:(?:yes|yeah|yep|sure|s[ií]|correct)\b|{_NO})", re.IGNORECASE)
# How a message opens that denies or corrects the one before it.
OBJECTION = re.compile(
    r"\W*(?:(?:sorry|oops|oh|ok|wait|actually)\W+)*"
    rf"(?:{_NO}(?:\W*$|[,.!]| wait| i\b| it)|never ?mind(?:\W*$|[,.!]| that)"
    r"|i meant|make that|correction|wrong\b|my (?:mistake|bad)"
    r"|that(?:.?s| is| was) (?:wrong|incorrect|not (?:right|true|correct))"
    r"|(?:ignore|disregard) (?:my|the) (?:last|prev))",
    re.IGNORECASE,
)
_LAUGH = re.compile(r"(?:[hj][aei]){2,}[hj]?")
_STRETCHED = re.compile(r"(.)\1{2,}")
_ASKING = (
    "who whos what whats when whens where wheres why how hows which quien quienes cual cuales cuanto cuanta cuantos"
)
_QUESTION_WORDS = frozenset(_ASKING.split())
_OPENERS = _QUESTION_WORDS | AUXILIARIES | {"any", "anyone", "anybody", "donde", "cuando", "como", "puedes", "sabes"}
_SUBJECTS = frozenset("i you u we they he she it there anyone anybody someone the".split())  # noqa: SIM905
_FILLERS = frozenset("ok okay so and but hey hi also btw well oye hola y pero".split())  # noqa: SIM905
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|\n|(?=¿)")
_CLAUSE_END = re.compile(r",\s|\s[-\u2013\u2014]+\s|:\s|\s(?:so|but|pero|as[ií] que)\s", re.IGNORECASE)
# A request to remember, or news, put as a question.
_TELLING = re.compile(
    r"\b(?:(?:did|do) (?:you|u) (?:know|hear)"
    r"(?! (?:if|whether|wh|how|from|back|of|any|an?\b|the (?:\w+ ){1,2}(?:for|at|to)))"
    r"|(?:can|could|would|will) (?:you|u|we) (?:please |pls )?"
    r"(?:stop|not|never|always|only|make sure|avoid|start \w+ing)"
    r"|(?:note|remember|record) that|make a note|from now on|going forward|now that|since (?:we|they|he|she)"
    r"|sab[ií]as que|(?:anotar?|recordar|recuerda) que|ahora que|ya que|de ahora en adelante)\b",
    re.IGNORECASE,
)
_MAX_CHARS = 2000


def states_something(text: str) -> bool:
    """Tell whether any part of a message is more than a courtesy or a question. Doubt means yes."""
    return len(text) > _MAX_CHARS or any(map(_is_statement, _SENTENCE_END.split(text)))


def asks_something(text: str) -> bool:
    """Tell whether a message holds a question mark, or opens as a question does."""
    return "?" in text or _opens_a_question(words(text[:40]))


def _is_statement(sentence: str) -> bool:
    said = words(sentence)
    if all(map(_is_empty, said)) or (len(said) <= 12 and all(map(_is_empty, words(_SET_PHRASES.sub(" ", sentence))))):
        return False
    is_marked = sentence.startswith("¿") or "?" in sentence[-3:]
    if not is_marked and not _opens_a_question(said):
        return True
    if _TELLING.search(sentence):
        return True
    # In "the super moved to 102, can you tell the plumber?" only the last clause asks.
    clauses = [words(clause) for clause in _CLAUSE_END.split(sentence)]
    telling = [clause for clause in (clauses[:-1] if is_marked else clauses[1:]) if _tells(clause)]
    return bool(telling) or (is_marked and _runs_into_a_question(clauses[-1]))


def _is_empty(word: str) -> bool:
    return word in _EMPTY or _STRETCHED.sub(r"\1", word) in _EMPTY or bool(_LAUGH.fullmatch(word))


def _tells(clause: list[str]) -> bool:
    first = next((word for word in clause if word not in _FILLERS), "")
    return len(clause) > 2 and first not in _OPENERS and sum(not _is_empty(word) for word in clause) > 1


def _runs_into_a_question(said: list[str]) -> bool:
    """Find the statement in "the super moved to 102 can you tell the plumber?", which has no comma."""
    starts = (n for n in range(3, len(said) - 1) if said[n] in AUXILIARIES and said[n + 1] in ("you", "u", "we"))
    return _tells(said[: next(starts, 0)])


def _opens_a_question(said: list[str]) -> bool:
    """Know a question without its mark. "When it rains, ..." and "Do the gutters first" are none."""
    first, second, *_ = [*(word for word in said[:4] if word not in _FILLERS), "", ""]
    if first in _QUESTION_WORDS:
        return second in AUXILIARIES or not first.startswith(("when", "where", "what")) or first.endswith("s")
    if first in ("do", "have"):
        return second in ("i", "you", "u", "we", "they")
    return first in ("is", "are", "does", "did") or (first in AUXILIARIES - {"need"} and second in _SUBJECTS)
