"""The forms that a rule may take. `notation.py` says how to read them, and `parse.py` makes the rules.

To add a synonym, put it in `words.py`. To add a word order, add an alternative with an example after its `#`: the
tests check that the example matches, and that no earlier rule takes it for something else.
"""

from brain.rules.grammar.notation import Grammar

PRODUCTIONS = """
# The work that a routing rule is for.
pause      = COLON | COMMA                                                      # :
topic_list = TOPIC ((COMMA | AND | OR_MORE)+ TOPIC)* ROLE?                      # locks, paint and pest
topics     = topic_list | EVERYTHING                                            # everything else
when       = OPEN CONDITION ONLY? CLOSE                                         # (after hours only)
           | COMMA? FOR? CONDITION ONLY?                                        # for after hours
work       = topics when?                                                       # plumbing (after hours)
           | CONDITION (COLON? topics)?                                         # after hours: plumbing
lead       = FOR? work pause?                                                   # for plumbing,

# Its vendors.
vendors    = VENDOR ((COMMA | AND)+ VENDOR)*                                    # [[A]], [[B]]
joined     = VENDOR ((COMMA VENDOR)* COMMA? AND VENDOR)*                        # [[A]], [[B]] and [[C]]
use        = USE | SEND | AS                                                    # goes to
banned     = NEVER | IS_BANNED                                                  # is not allowed
being      = AS | FOR | USE                                                     # is our
first      = (FIRST (COLON | USE)?)? VENDOR (being? FIRST | OPEN FIRST CLOSE)?  # [[A]] (preferred)
reserve    = BACKUP+ ROLE?                                                      # backup vendor
second     = being? reserve | IF_BUSY                                           # as a backup
next       = THEN | (AS | FOR | WITH)? reserve | IF_BUSY COMMA? THEN?           # otherwise
backup     = (pause | STOP)? (AND | OR)? next (COLON | use)* VENDOR             # , then try [[B]]
           | STOP (AS | FOR)? reserve COMMA use VENDOR                          # . As a backup, use [[B]]
           | COMMA? WITH VENDOR AND VENDOR second                               # with [[B]] and [[C]] as backups
           | OPEN next (COLON | use)* VENDOR CLOSE                              # (backup: [[B]])
           | OPEN (OR | WITH)? use? VENDOR second CLOSE                         # ([[B]] as backup)
           | (pause | STOP | COMMA? (AND | OR | WITH)) use? VENDOR second       # , and [[B]] as a backup
           | (pause | STOP | OVER) VENDOR (second | OPEN second CLOSE)?         # , [[B]] if busy
           | COMMA? THEN VENDOR second                                          # then [[B]] as backup

# Routing rules. A ban takes `joined` where a comma may start a new thought: "not A, B" sends B.
ban        = lead? (NEVER | AVOID) COLON? vendors                               # electrical: never [[A]], [[B]]
           | lead? vendors (pause? banned | OPEN banned CLOSE)                  # [[A]] - do not use
           | lead? NOT joined                                                   # plumbing: not [[A]]
           | (NEVER | AVOID | NOT) joined (FOR work | when)                     # don't use [[A]] for roofs
           | vendors COLON? banned FOR work                                     # [[A]] is banned for roofs
nobody     = lead? NOBODY                                                       # snow: nobody
           | NOBODY FOR work                                                    # send no one for snow
only       = lead? use? ONLY use? VENDOR (COMMA THEN VENDOR)*                   # boiler: only [[A]], then [[B]]
           | lead? use? VENDOR (ONLY | OPEN ONLY CLOSE)                         # boiler: [[A]] only
           | (use ONLY | ONLY use?) VENDOR FOR work                             # only use [[A]] for the boiler
send       = lead? use? first backup*                                           # plumbing: [[A]], then [[B]]
           | work COLON COMMA? THEN VENDOR                                      # plumbing: then [[B]]
           | use? VENDOR (USE? FIRST)? FOR work backup*                         # [[A]] does all our heating
           | use? VENDOR (AS | FOR) (FIRST ROLE? FOR?)? work backup*            # [[A]] is the plumber
           | use? VENDOR FOR work FIRST backup*                                 # call [[A]] for plumbing first
           | FIRST ROLE? FOR? work (COLON | USE) VENDOR backup*                 # primary plumber: [[A]]
           | VENDOR COLON work                                                  # [[A]] - plumbing
           | VENDOR OPEN topics CLOSE                                           # [[A]] (plumbing)
           | (FOR? topics pause?)? use? VENDOR COLON? when                      # plumbing: [[A]] after hours
spares     = VENDOR ((COMMA | COMMA? THEN) VENDOR)*                             # [[B]], then [[C]]
backup_job = CONDITION? reserve FOR? work | work reserve                        # backup plumber
           | reserve OPEN work CLOSE | work OPEN reserve CLOSE                  # plumbing (backup)
backs_up   = FOR? backup_job (COLON | COMMA? use)? spares                       # backup plumber: [[B]]
           | lead? reserve (COLON | use)* spares                                # plumbing: backup [[B]]
           | lead? use? VENDOR (COLON? being? reserve | OPEN reserve CLOSE) ONLY? # plumbing: [[B]] as backup
           | use? VENDOR (being | COLON)? backup_job                            # [[B]] is the backup plumber
           | use? VENDOR FOR work (being? BACKUP | OPEN BACKUP CLOSE)           # use [[B]] for roofs as a backup
           | VENDOR OPEN backup_job CLOSE                                       # [[B]] (backup plumber)
# Both may be backups, so neither is known to be the first choice.
two_spares = VENDOR (AND | OR) VENDOR being? BACKUP                             # [[A]] and [[B]] as backups
# Safe only as one clause among several: alone, "Acme Roofing" may be just a name.
terse_send = VENDOR TOPIC                                                       # [[A]] roofing

# The parts of an approval rule.
any_topic  = TOPIC ((COMMA | AND | OR)+ TOPIC)*                                 # roofs or paint
subject    = EVERYTHING? any_topic EVERYTHING? | EVERYTHING                     # anything roofing
           | EMERGENCY EVERYTHING?                                              # in an emergency
about      = subject pause?                                                     # roofing:
consent    = APPROVAL | OK                                                      # sign-off
approver   = PLACE | ME                                                         # me
contact    = (WE? NEEDS)? ASK approver?                                         # check with Okafor
ask        = ALWAYS? WE? NEEDS approver? consent ME? ALWAYS?                    # always needs my approval
           | ALWAYS? ASK ME? APPROVAL                                           # ask for my approval
           | (WE | PLACE)? ALWAYS? APPROVES                                     # I need to approve
           | ALWAYS? (APPROVAL NEEDS? | contact) ALWAYS?                        # approval required
no         = NOT | NEVER | WITHOUT                                              # don't
needless   = WE? no NEEDS ME? consent | WE? no contact | no consent NEEDS       # doesn't need approval
no_need    = needless | no APPROVAL                                             # no approval
           | APPROVAL (NOT | WITHOUT) NEEDS                                     # approval not required
go         = no_need | GO_AHEAD | OK                                            # just do it
and_over   = AMOUNT (OR_MORE | (OR | AND) OVER)                                 # $500 and over
over       = (OVER | AT_LEAST) AMOUNT | and_over                                # more than $500
under      = (UNDER | UP_TO) AMOUNT | AMOUNT OR_LESS                            # up to $500
# Under $500 is free, so $500 itself is not; up to $500 is free, and so is $500.
inclusive  = AT_LEAST | UNDER | and_over                                        # at least
unasked    = WITHOUT ASKING approver?                                           # without asking me
           | WITHOUT approver? consent ME?                                      # without my OK
spending   = WE? (SPEND | COSTS)+                                               # you spend
permit     = GO_AHEAD AND? | OK | WE? MAY | needless BEFORE?                    # you can
is_fine    = GO_AHEAD | OK | MAY_BE_DONE                                        # can be done
forbid     = WE? (NOT | NEVER | MAY_NOT)                                        # don't
much       = spending? subject? COSTS* over subject?                            # spending over $400 on roofs
little     = spending? subject? under subject?                                  # spend up to $400 on roofs

# Approval rules.
limit      = about? ask pause? EVERYTHING? over                                 # ask if over $500
           | about? EVERYTHING? over (pause? ask)?                              # anything over $500 needs approval
           | ask subject over                                                   # ask for roofs over $500
           | about? ONLY? ask ONLY? BEFORE? much                                # ask me before spending more than $600
           | about? BEFORE? much pause? ask                                     # before spending over $600, ask me
           | about? forbid much COMMA? unasked                                  # nothing over $600 without asking
           | about? RUN much ME                                                 # run anything over $600 by me
           | about? go pause? EVERYTHING? under                                 # no approval needed under $300
           | about? EVERYTHING? under pause? go                                 # up to $300: go ahead
           | go subject under                                                   # ok for plumbing up to $300
           | about? LIMIT pause? AMOUNT                                         # plumbing limit: $400
           | AMOUNT LIMIT                                                       # $400 limit
allowance  = about? permit? little pause? is_fine? unasked subject?             # up to $600 without asking
           | about? permit little                                               # you can spend up to $600
           | about? permit? little pause? is_fine? pause? needless              # spend up to $600, no need to ask
           | about? little COLON? WE? MAY GO_AHEAD                              # under $600 you can go ahead
# One limit, said from both sides.
free       = about? (permit? little | go little) (pause? (go | unasked))?       # go ahead up to $500
beyond     = EVERYTHING? (BEYOND | over)                                        # anything more
gap        = (COMMA | STOP | AND)+                                              # ;
both_sides = free gap (ask beyond | beyond pause? ask)                          # up to $500 is fine, ask me above that
           | limit gap EVERYTHING? (BEYOND | under) pause? go                   # ask over $500, otherwise go ahead
always     = about? (ask | ALWAYS)                                              # roofing: always ask
           | ask pause? subject                                                 # always ask for roofs
           | about? ask BEFORE (WE? SPEND subject? | subject)                   # ask me before doing any roof work
           | about? forbid (SPEND subject? | subject) unasked                   # no roof work without asking
           | about forbid unasked                                               # roofing: not without asking
never      = about? (no_need | GO_AHEAD | NEVER)                                # lockout: never ask
           | no_need pause? subject                                             # no approval needed for lockouts
# A rule only if the amount is 0.
amount     = about? AMOUNT                                                      # roofing: $0
reasons    = (TOPIC (COMMA | OR)+)* over ((COMMA | OR)+ TOPIC)*                 # roofs or over $900
unless     = (EVERYTHING pause?)? no_need COMMA? UNLESS COSTS* reasons          # never ask unless over $900
# May follow a rule about everything.
exemption  = (COMMA | OPEN)? UNLESS EMERGENCY CLOSE?                            # (except emergencies)

# A heading or a parent item that says what the rules below it are for.
heading    = CONDITION? topic_list | CONDITION | EMERGENCY                      # After hours plumbing
           | topic_list OPEN? CONDITION CLOSE?                                  # Plumbing (after hours)
backups    = reserve (FOR? topic_list)?                                         # Backup plumbers
# A token of a line that says nothing, as when its rule is struck out.
no_rule    = TOPIC | EVERYTHING | EMERGENCY | pause | AND | STOP | FILLER       # roofing
# An item under a heading like "Do not use".
name_list  = VENDOR (COMMA VENDOR)*                                             # [[A]], [[B]]

# Hints that are never read as rules: the opening of one, a word beside a vendor, and the two sides of a new name.
opening    = (TOPIC | EMERGENCY | EVERYTHING | CONDITION) COLON | NEVER         # roofing:
dispatch   = (NEVER | AVOID | NOT | use | ONLY) FILLER* VENDOR                  # always use our [[A]]
           | VENDOR FILLER* banned                                              # [[A]] is banned
label_part = TOPIC | EVERYTHING | CONDITION | COMMA | AND | OPEN | CLOSE        # plumbing
pre_name   = ANY* (NEVER | AVOID | THEN | BACKUP | USE | ONLY) COLON?           # plumbing: [[A]], then
           | ANY* IF_BUSY COMMA?                                                # [[A]]; if busy,
           | (FIRST | BACKUP | FOR)* label_part+ BACKUP? COLON                  # plumbing (after hours):
post_name  = OPEN? (second | FIRST | FOR | AS | IS_BANNED) ANY*                 # does our roofing
"""
matches = Grammar(PRODUCTIONS).matches
