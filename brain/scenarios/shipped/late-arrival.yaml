about: An old value that arrives late does not replace a newer one.
template: general
steps:
  - day: 90
  - observe: {text: Tromsø, key: Office, about: people/oriel, kind: fact, source: human}
  - consolidate
  - observe: {text: Ghent, key: Office, about: people/oriel, kind: fact, source: human, at: 5}
  - consolidate
  - recalled: {query: Oriel office, has: Tromsø, lacks: Ghent}
