about: Facts about two units with nearly one name do not replace each other.
steps:
  - observe: {text: gas, key: Stove, about: Unit 101, kind: fact, source: human}
  - consolidate
  - observe: {text: induction, key: Stove, about: Unit 102, kind: fact, source: human}
  - consolidate
  - written: {doc: Unit 101, has: gas, lacks: induction}
  - written: {doc: Unit 102, has: induction, lacks: gas}
