about: Erasing one user takes all that they said, and nothing of another's.
template: general
steps:
  - observe: {text: Drinks rooibos, kind: fact, source: human, user: oriel}
  - observe: {text: Drinks espresso, kind: fact, source: human, user: pavo}
  - consolidate
  - day: 30
  - erase: {user: oriel}
  - written: {has: espresso, lacks: rooibos}
  - recalled: {query: drinks, user: oriel, lacks: rooibos}
