"""Find the trade of a work order, and whether it sounds urgent."""

import re

from brain.index.view import View
from brain.rules.trades import reader_of
from brain.text.normalize import words
from brain.text.topics import Topics

_MAX_CHOICES = 4
# Cosines between a text and a keyword: the least that counts, the least that is sure, and the lead that is.
_RELATED, _CLOSE, _MARGIN = 0.45, 0.55, 0.12

_WATER = (
    r"flood(?:s|ed|ing)?(?! light)|inund\w+|burst|revent\w+|gushing|pouring|overflow\w*|desbord\w+",
    r"water (?:is )?everywhere|water (?:\w+ ){0,3}(?:through|thru)|frozen pipes?|pipes? (?:\w+ )?froze\w*",
    r"sewage|sewer (?:is )?back\w+|aguas negras",
)
_GAS = (
    r"(?:smell\w*|odor|huele|olor|fuga) (?:\w+ ){0,2}(?:gas|burning|quemado|rotten eggs?)",
    r"(?:gas|burning) (?:is )?(?:smell|odor|leak)\w*|leaking gas",
    r"carbon monoxide|monoxido|(?:co|fire) (?:alarm|detector) (?:is )?(?:going|went) off",
)
_FIRE = (
    r"fire(?! (?:alarm|extinguisher|escape|door|pit|place|inspection|safety|sprinkler|up))|flames|fuego|incendio",
    r"smok(?:e|ing)(?! (?:alarm|detector))|(?<!detector de )humo",
    r"spark(?:s|ed|ing)?|chisp\w+|arcing|shocked|(?:exposed|live) wir\w+",
)
_SAFETY = (
    r"emergency(?! (?:light|exit|contact))|emergencia|urgent\w*|locked (?:\w+ )?out|lock ?out|quede a?fuera",
    r"trapped|atrapad\w+|stuck in(?:side)? (?:the )?elevator|break in|broken into",
    r"cav(?:ed|ing) in|(?:ceiling|roof) (?:\w+ )?collaps\w+",
)
_OUTAGES = (
    r"(?:no|without|lost|sin|no hay|no tenemos|no tengo|dont have(?: any)?) (?:running )?"
    r"(?:heat|heating|power|electricity|water(?! (?:damage|leak|stain|pressure))|calefaccion|luz|electricidad|agua)",
    r"(?:heat|heating|furnace|boiler|power) (?:is |went )?(?:out|outage|dead|died|not working|isnt working)",
    r"no (?:funciona|sirve|prende) la calefaccion|calefaccion no (?:funciona|sirve|prende)",
)
_DANGERS = re.compile(rf"\b(?:{'|'.join((*_WATER, *_GAS, *_FIRE, *_SAFETY, *_OUTAGES))})\b")
_DENIED = re.compile(
    r"\b(?:no|not|non|isnt|wasnt|arent|dont|doesnt|didnt|never|nothing|without|sin|ni)"
    r"(?: (?:a|an|any|is|really|very|super|that|sign|signs|of|\w+ or|see|visible|es|hay|una|esta|muy))* $"
)


def trades_of(view: View, text: str) -> list[str]:
    """The topics that the text may be about. It is sure only if there is one."""
    topics, model = view.config.topics, view.config.embeddings
    found = reader_of(topics).trades(text)
    if not found and model and any(map(str.isalpha, text)) and not reader_of(topics).has_keyword(text):
        found = _by_meaning(view, model, topics, text)
    return found[:_MAX_CHOICES]


def _by_meaning(view: View, model: str, topics: Topics, text: str) -> list[str]:
    """The trades with a keyword close to the text. Likeness cannot tell a subtopic from its siblings."""
    # Only single words: "something smells" is close to "smells like gas" for the wrong reason.
    meanings = {phrase[0]: meant for phrase, meant in topics.meanings.items() if len(phrase) == 1}
    try:
        from brain.index.vectors import vectors_of

        cosines = vectors_of(view.index, model).likeness(text, tuple(meanings))
    # The model's libraries raise what they like. The caller is asked for the trade, and a digest reports the fault.
    except Exception:
        return []
    best: dict[str, float] = {}
    for cosine, meant in sorted(zip(cosines, meanings.values(), strict=True), reverse=True):
        for topic in meant:
            best.setdefault(topics.lineage(topic)[-1], cosine)
    top = max(best.values(), default=0)
    near = [trade for trade, cosine in best.items() if top - cosine < _MARGIN]
    return near if top >= (_CLOSE if len(near) == 1 else _RELATED) else []


def is_urgent(text: str) -> bool:
    """Whether the text speaks of a danger or of a lost essential service, and does not deny it."""
    for piece in re.split(r"[.,;:!?\n]", text):
        said = " ".join(words(piece))
        if any(not _DENIED.search(said, max(m.start() - 40, 0), m.start()) for m in _DANGERS.finditer(said)):
            return True
    return False
