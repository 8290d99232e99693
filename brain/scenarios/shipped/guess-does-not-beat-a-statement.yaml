about: A model's own conclusion waits for review if it would override what a person said.
template: general
steps:
  - observe: {text: email, key: Contact by, about: people/oriel, kind: fact, source: human}
  - consolidate
  - day: 14
  - observe: {text: phone, key: Contact by, about: people/oriel, kind: fact, source: agent}
  - consolidate
  - written: {has: email, origin: stated, lacks: phone}
  - review: {has: phone}
