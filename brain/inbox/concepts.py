"""Group the words that people use for one thing, in English and Spanish, so that "cell" finds `Phone:`."""

import re
from functools import cache

from brain.text.statements import SPANISH_STOP_WORDS
from brain.text.terms import terms

# Each group is named by its first word.
_GROUPS = """phone number cell mobile tel telephone landline telefono numero celular;
    email mail gmail inbox correo post; text sms whatsapp call message llamar llamen llamada mensaje;
    contact manager rep assistant dispatcher contacto encargado;
    super superintendent caretaker janitor porter concierge doorman conserje portero;
    pet dog cat puppy kitten animal pitbull rottweiler shepherd terrier perro gato mascota;
    park lot driveway garage van truck car estacionamiento estacionar aparcar;
    trash garbage rubbish bin dumpster recycling refuse pickup basura;
    code combo combination pin keypad lockbox password codigo clave; key fob spare llave;
    gate door entrance entry porton puerta entrada; shutoff valve stopcock cutoff valvula;
    breaker panel fuse fusible; boiler furnace heat heater oil propane caldera calefaccion;
    stove range oven cooktop estufa horno; fridge refrigerator freezer nevera refrigerador;
    laundry washer dryer lavanderia lavadora; floor carpet tile hardwood vinyl laminate alfombra piso;
    elevator lift ascensor elevador; septic sewer cesspool; pool piscina alberca;
    vacant empty occupied unoccupied rented leased vacio desocupado; tenant resident renter inquilino inquilina;
    invoice bill statement factura; pay check cash card ach venmo zelle wire pago cheque efectivo;
    fee charge rate price cost hourly cobra tarifa precio; bid quote estimate cotizacion presupuesto;
    insured insurance cert certificate coi coverage seguro; warranty guarantee garantia;
    notice warning notify ahead advance aviso; noisy noise loud quiet ruido; smoke vape cigarette fumar;
    hour open close morning noon afternoon evening night overnight shift horario manana tarde noche;
    weekday weekend monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri lunes martes miercoles
    jueves viernes sabado domingo; language speak spanish english habla ingles espanol;
    away vacation travel abroad vacaciones viaje;
    limit approve approval authorize threshold cap nte spend permission signoff limite aprobar aprobacion autorizar
    gastar permiso"""
# These say that something has changed, and nothing of what.
_CHANGE = """now new anymore longer changed change moved switched instead actually gone stopped stop started quit left
    retired replaced dropped raised lowered bumped relocated forward scratch meant correction wrong again never dont
    doesnt isnt cant wont until til till thru ahora nuevo nueva cambio ya mudo subio nunca hasta"""
_FILLER = """no not got get go going use send say said want need ok okay fine btw fyi please pls also still take come
    give put one thing stuff anything everything out up off us ask only always default sensitive pinned"""
_PHONE = re.compile(r"\b\d{3}[-. ]\d{4}\b")
_AMOUNT = r"\$?\d[\d,]*\d(?![\d/:-]| ?(?:am|pm|hours|hrs|days|min))"
_LIMIT = re.compile(
    r"\b(?:(?<!goes )(?<!went )(?<!going )up to|under|over|above|below|(?:more|less) than|(?:ok|okay|fine|good) with"
    rf"|max|m[aá]s de|hasta) {_AMOUNT}"
    r"|\bsign[ -]off\b|\b(?:without|w/o|before) (?:ask|call|check)"
    r"|\b(?:ask|call|check with) (?:\w+ ){0,2}(?:first|before)\b"
    r"|\b(?:wants?|needs?|has) to (?:ok|okay|hear|know|be asked)\b"
    r"|\b(?:ask|bother) (?:him|her|them)\b|\bneed to ask\b|\balways (?:ask|call|check)\b"
    r"|\bget (?:\S+ ){1,2}(?:ok|okay|go.ahead)\b|\brun (?:\w+ ){1,3}(?:by|past) \w"
    r"|\b(?:no more|hold(?: off on)?|pause|freeze|stop) (?:[\w-]+ ){0,3}(?:work|repairs|spending|jobs)\b",
    re.IGNORECASE,
)
LIMIT = "limit"


@cache
def _groups() -> dict[str, list[str]]:
    return {group.split()[0]: terms(group) for group in _GROUPS.split(";")}


@cache
def _concept_of() -> dict[str, str]:
    return {term: name for name, group in _groups().items() for term in group}


@cache
def change_terms() -> frozenset[str]:
    return frozenset(terms(_CHANGE))


@cache
def empty_terms() -> frozenset[str]:
    """Return the terms that a message and a line may share without being about one thing."""
    return change_terms().union(terms(_FILLER), terms(" ".join(SPANISH_STOP_WORDS)))


def concepts_of(text: str, said: frozenset[str]) -> set[str]:
    """Name what a text with these terms speaks of, by its words and by the shape of its values."""
    known = _concept_of()
    found = {known[term] for term in said if term in known}
    found.update(name for name, is_there in (("phone", _PHONE.search(text)), ("email", "@" in text)) if is_there)
    return found | {LIMIT} if words_a_limit(text) else found


def words_a_limit(text: str) -> bool:
    """Tell whether a text has a phrase like "up to 500" or "ask first"."""
    return bool(_LIMIT.search(text))


def terms_for(concept: str) -> list[str]:
    return _groups()[concept]
