"""Lists of words and scripts, spelt as `normalize.words` gives them: in lower case, without accents or apostrophes."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


STOP_WORDS = word_set(
    """a about after all also am an and any are as at be because been before being both but by can could did do
    does doing done for from had has have having he her here hers herself him himself his how i if im in into is
    it its itself ive just me more most much my myself of on once or other our ours she should so some such than
    that thats the their theirs them themselves then there these they this those through to too us very was we
    were what whats when where which while who whom whose why will with would you your youre yours"""
)
AUXILIARIES = word_set(
    "am are can could dare did do does had has have is may might must need ought shall should was were will would"
)
# The verb in each contraction with "not".
CONTRACTIONS = {f"{verb}nt": verb for verb in AUXILIARIES - {"can", "shall", "will"}}
CONTRACTIONS |= {"aint": "is", "cannot": "can", "cant": "can", "shant": "shall", "wont": "will"}
NEGATIONS = word_set("no not never none nobody nothing nowhere neither nor without").union(CONTRACTIONS)
# The search index takes some of these for stop words, but each can turn a statement around.
QUALIFIERS = word_set("before after only unless except")
FIRST_PERSON = word_set("i im ive my me we our")
LINKING_VERBS = word_set("is are was were has have had")
# Labels that people repeat on purpose.
NOT_KEYS = word_set("note notes nb ps tip todo warning caution example update q a see fyi important http https")
# Forms that a stemmer cannot relate. Those that are also other words (left, saw, rose) are not listed.
_FORMS = """become became, begin began begun, break broke broken, bring brought, build built, buy bought,
    catch caught, child children, choose chose chosen, come came, draw drew drawn, drink drank,
    drive drove driven, eat ate eaten, fall fallen, feel felt, fight fought, find found, fly flew flown,
    foot feet, forget forgot forgotten, freeze froze frozen, get got gotten, give gave given,
    go went gone goes, grow grew grown, hear heard, hold held, keep kept, know knew known, lead led,
    lend lent, lose lost, make made, man men, mean meant, meet met, mouse mice, pay paid, ride rode ridden,
    run ran, say said, see seen, sell sold, send sent, sing sang sung, sit sat, sleep slept,
    speak spoke spoken, spend spent, stand stood, steal stole stolen, stick stuck, swim swam,
    take took taken, teach taught, tell told, think thought, throw threw thrown, tooth teeth,
    understand understood, wake woke, wear wore worn, win won, woman women, write wrote written"""
IRREGULAR = {form: forms[0] for forms in map(str.split, _FORMS.split(",")) for form in forms}
# Each month in English, and then in Spanish, French and German.
MONTHS = (
    "january enero ene janvier januar",
    "february febrero fevrier februar",
    "march marzo mars marz",
    "april abril avril",
    "may mayo mai",
    "june junio juin juni",
    "july julio juillet juli",
    "august agosto aout",
    "september septiembre setiembre septembre",
    "october octubre octobre oktober",
    "november noviembre novembre",
    "december diciembre decembre dezember",
)

# Kana and Han, in which one character counts as a word. Both are ranges for a regular expression's `[...]`.
CHARACTER_WORDS = "\u3040-\u30ff\u3400-\u9fff"
# Scripts in which spaces do not mark each word: those, Thai, Lao and Hangul. Recorded erasures rest on this range.
UNSPACED = "\u0e00-\u0eff\u1100-\u11ff\u2e80-\ud7ff\uf900-\ufaff\U00020000-\U0003ffff"

# Words of property and contract work. They hold in every workspace, since `brain.toml` has no setting for them.
# What a code may open, as a regular expression.
LOCKS = r"gate|door|alarm|lock ?box|access|entry|key ?pad|garage|safe|security|lock|building|mailbox|wi-?fi"
CODE_WORDS = word_set("code codes combo combination pin passcode keycode")
PASSWORD_WORDS = word_set("password passphrase passwd pwd pw")
# Words of a secret's label that do not say which lock it is.
LABEL_FILLER = word_set(
    "the is are to for of on at in now new current changed set reset updated has been our its opens"
)
# Words that tell like things apart, and parts of a building that have a lock.
SIDES = word_set("front back side north south east west upper lower upstairs downstairs inner outer")
PLACES = word_set(
    """unit suite building floor room closet basement cellar attic roof laundry boiler shed pool gym lobby office
    elevator storage garage annex yard padlock keybox keysafe main"""
)
# Short forms and variants, each with the spelling by which it is compared.
SPELLINGS = {
    variant: forms[0]
    for forms in map(
        str.split,
        [
            "room rm rms",
            " building bldg bld",
            " unit apt apartment",
            " suite ste",
            " basement bsmt",
            " floor fl flr",
            " back rear",
            "\n        front frt frnt",
            " door dr doors",
            " gate gates",
            " garage gar",
            " lockbox lb lbx",
            " mechanical mech",
            " electrical elec",
            "\n        maintenance maint",
            " office ofc",
            " storage stor",
            " laundry lndry",
            " elevator elev",
            " entry entrance",
            " boiler blr",
        ],
    )
    for variant in forms[1:]
}
# Words that give an order, and say nothing of what it is about.
ORDER_WORDS = word_set("use call send hire always need get go prefer please must")
# Words beside a figure that say nothing of what it measures.
FIGURE_FILLER = word_set(
    "now new current currently contract agreement supplier vendor per within net give offer take cost"
)
# Categories of a job that say nothing of its trade.
VAGUE_CATEGORIES = word_set("other general misc miscellaneous maintenance repair uncategorized otro")
