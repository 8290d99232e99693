"""The grammar of work orders, in English and Spanish. Which trade a word shows is for `brain.toml` to say."""

from brain.text.topics import phrase_key


def _set(text: str) -> frozenset[str]:
    return frozenset(phrase_key(text))


# Each of these starts a clause.
CONTRASTS = _set("but pero sino")
JOINERS = _set("and also plus y tambien ademas") | CONTRASTS
# What follows one of these is the circumstance of the fault: "when we run the dryer".
CIRCUMSTANCES = _set("when whenever while after since because where until unless if cuando mientras porque donde desde")
# What follows is where the fault is, where it comes from, or only what it is near.
ON = _set("in on at to onto into inside across throughout along en sobre dentro")
FROM = _set("from through thru por")
NEAR = _set(
    """under underneath beneath below over above behind near by beside next around between outside against toward
    debajo abajo bajo detras atras encima arriba cerca junto lado alrededor frente"""
)
OF = _set("of de del")
DETERMINERS = _set("a an this that both all some another un una")
# One of these ends the words for a place: "in the hall there is a wasp".
VERBS = _set(
    "is are was were has have there need keep say said report wont doesnt isnt not no esta estan hay tiene necesita se"
)
DENIALS = _set("no not isnt arent wasnt never dont without sin ni")
# A word after one of these is a verb: "won't light".
BEFORE_A_VERB = _set("wont doesnt dont didnt cant cannot not isnt arent never barely hardly stopped keep will se")
WORKING = _set("fine ok okay bien")
BEFORE_WORKING = _set("is are work working look seem esta estan funciona")
NOUNS_IN_ING = _set("railing siding wiring lighting plumbing flooring roofing landscaping molding awning infested")
# "Backing up" is a verb, and "washing machine" is none.
PARTICLES = _set("up down off")
# A clause with one of these tells how to get in, or what the fault has done: "key is under the mat".
ASIDES = _set("code codigo mat knock enter entry permission leave dog wet soaked mojado mojada")
# After one of these, the place is damaged too: "a tree fell on the roof", "roots in the sewer".
BLOWS = _set("fell fallen hit crashed landed punched smashed root limb cayo")
# Everyday words that are one slip from a likely keyword.
NO_SLIPS = _set("single certain router timber crystal heather header scream pointer facet sprinkle tarp trial form")
# These name no fault, so the place after them is the thing: "a problem in the elevator".
TROUBLES = _set("problem issue trouble wrong look work service repair noise problema falla ruido")
ORDINALS = _set("first second third fourth fifth top ground upper lower primer segundo tercer ultimo")

# What can be wrong with many things. One that is denied says nothing.
FAULTS = _set(
    """leak leaky drip clog plugged blocked blockage backed backup overflow puddle hole crack dent stain wet damage
    spark flicker rip torn trash debris junk dirty fuga gotea tapado tapada tapo atascado atascada charco hoyo agujero
    grieta mancha chispa basura sucio sucia"""
)
HOLES = _set("hole dent hoyo agujero")
WATER = _set("water agua ice hielo")
# What a thing may lack, and what is a job by itself where no thing is named.
SUPPLIES = _set("heat power electricity corriente electricidad caliente")
# Most jobs have one of these nearby, so they say little.
SURFACES = _set("wall ceiling floor carpet yard lawn pared paredes techo piso alfombra jardin")
# These belong to the trade of whatever they are part of: "oven light", "puerta del refri".
PARTS = _set(
    """light bulb door handle knob hinge switch valve fan filter screen drain vent hose line pipe drawer shelf shelves
    glass pump heater thermostat compressor burner element seal gasket belt motor cord rack tub keypad remote part
    pilot button latch timer luz foco puerta manija perilla filtro manguera cajon vidrio bomba quemador
    hornilla pieza"""
)
# The weather that causes a fault shows its trade wherever it stands.
CAUSES = _set("rain raining rained lluvia llueve llovio")
# Work that is one trade's whatever it is done to.
WORKS = _set(
    "paint painting repaint repainting repainted rekey shovel plow mow haul caulk recaulk pintar repintar fumigar podar"
)

REPLACING = _set("replace replacing replacement swap reemplazar reemplazo cambiar sustituir")
# These ask for a replacement only after a word of wanting: "needs a new one", but not "the new one leaks".
NEW = _set("new replaced nuevo nueva otro otra")
WANTING = _set("need needed want order buy deliver install get be necesita necesito necesitamos comprar instalar")
MENDING = _set("or maybe might whether o quiza")
# These may follow a whole thing. Any other word may name a part of it: "replace dryer timer".
AFTER_A_THING = _set("0 one asap please pls today tomorrow for with it unit apt before per para que ya")
