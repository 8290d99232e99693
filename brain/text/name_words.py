"""The words around names. Each is spelt as `names.tokenize` gives a key: written out, and without a plural's `s`."""

from brain.text.wordlists import word_set


def _groups(text: str) -> list[list[str]]:
    return [group.split() for group in text.split(",")]


_SHORT = """street st str, avenue ave av avenida, road rd, court ct crt, place pl, drive dr, lane ln, square sq,
    terrace ter terr, circle cir, parkway pkwy, highway hwy, trail trl, plaza plz, heights hts, gardens gdns,
    boulevard blvd,
    apartment apt apts apto, building bldg, house hse, suite ste, north n, south s, east e, west w, mount mt, fort ft,
    brothers bros, company co, center centre ctr, management mgmt, 1st first, 2nd second, 3rd third, 4th fourth,
    5th fifth, 6th sixth, 7th seventh, 8th eighth, 9th ninth, 10th tenth, 11th eleventh, 12th twelfth"""
ABBREVIATIONS = {short: group[0] for group in _groups(_SHORT) for short in group[1:]} | {"saint": "street"}
DIRECTIONS = word_set("north south east west ne nw se sw")
# What ends the name of a street or a building. `Maple Ave` is not `Maple Court`.
PLACE_ENDINGS = word_set(
    """street avenue road court place drive lane boulevard square terrace circle parkway highway trail plaza height way
    tower manor estate loft village gardens commons flats"""
)
UNIT_WORDS = word_set("apartment unit suite flat room rm no num number depto departamento apartamento unidad")
GENERIC = DIRECTIONS.union(
    PLACE_ENDINGS,
    UNIT_WORDS,
    word_set("""garden common house building home condo residence center property llc inc ltd lp corp company
    brother son group holding trust family partner management service pro repair el la lo de del le van von jr sr"""),
)
_COUNTING = """1 one uno, 2 two dos, 3 three tres, 4 four cuatro, 5 five cinco, 6 six seis, 7 seven siete, 8 eight ocho,
    9 nine nueve, 10 ten diez, 11 eleven, 12 twelve"""
NUMBERS = {word: group[0] for group in _groups(_COUNTING) for word in group[1:]}
# A number before one of these counts something, and is no unit's.
MEASURES = word_set(
    """am pm min minute hr hrs hour day night week month year yr yrs time unit floor story bed bedroom br bath inch in
    foot feet fort gallon dollar buck percent degree more of"""
)
# After one of these, a word is meant in its everyday sense.
DETERMINERS = word_set(
    "a an the this that my our your his her their some any no another every un una el la los las mi mis su sus"
)
# Somebody of this kind has no document, though an owner or a vendor may share the name.
STRANGERS = word_set(
    """tenant resident applicant neighbor neighbour roommate friend boyfriend girlfriend husband wife partner mom mother
    dad father cousin brother sister son daughter nephew niece inquilino inquilina esposo esposa hijo hija"""
)
WEEKDAYS = word_set("monday tuesday wednesday thursday friday saturday sunday mon tue tues wed weds thu thurs fri asap")
TIMES_OF_DAY = word_set("dawn sunrise noon sunset dusk night midnight")
AT = word_set("at en")
TITLES = word_set("mr mrs ms miss mx dr sr sra srta senor senora owner vendor landlord attorney")
# Verbs that stand before or after somebody's name.
BEFORE_SOMEBODY = word_set(
    """send sent sending book booked call called use used ask asked
    tell told text email hire dispatch per"""
)
BEFORE_A_NAME = word_set(
    """to for by with from about of and or but then if when because that not is was has have get give let try pay
    cc hi hey ok yes no also only maybe said says thanks backup did can does will should a de con para y que usa"""
)
AFTER_SOMEBODY = word_set("says said wants called texted emailed approved asked quoted agreed charges owns")
_NICKNAMES = """abigail abby, albert al, alexander alexandra alex, andrew andy drew, anthony tony, barbara barb,
    benjamin ben, catherine katherine kathleen kate katie kathy cathy, charles charlie chuck,
    christopher christine chris, cynthia cindy, daniel dan danny, david dave, deborah deb debbie, dennis denny,
    donald don, douglas doug,
    edward ed eddie ted, eduardo lalo, elizabeth liz beth betty, francis francisco frank paco pancho,
    frederick fred, gabriel gabe,
    gerald jerry, gregory greg, guadalupe lupe, guillermo memo, henry hank, jacob jake, james jim jimmy, jeffrey jeff,
    jennifer jen jenny, jessica jess, john johnny, jonathan jon, jose pepe, joseph joe joey, joshua josh,
    kenneth ken kenny, lawrence larry, leonard len lenny, margaret maggie meg peggy, matthew matt, michael mike mikey,
    nathan nathaniel nate, nicholas nick, pamela pam, patricia pat patty trish, patrick pat, peter pete, philip phil,
    raymond ray, rebecca becky, richard rick ricky rich dick, robert bob bobby rob robbie, ronald ron ronnie,
    samuel samantha sam sammy, sandra sandy, stanley stan,
    stephen steven steve, susan sue susie, theodore ted theo, thomas tom tommy,
    timothy tim timmy, victoria vicky, vincent vince vinny, walter walt wally, william bill billy will, zachary zach"""
_NICKNAME_GROUPS = _groups(_NICKNAMES)


def other_first_names(name: str) -> list[str]:
    """The nicknames of a first name, or the first names of a nickname."""
    return [other for group in _NICKNAME_GROUPS if name in group for other in group if other != name]
