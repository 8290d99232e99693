about: A fact that is said on three days is written once, and one with another number is kept apart.
steps:
  - observe: {text: There is a skylight in unit 4, about: properties/wren-house, kind: fact, source: human}
  - day: 1
  - observe: {text: A skylight in unit 4, about: properties/wren-house, kind: fact, source: human}
  - consolidate
  - day: 2
  - observe: {text: there is a skylight in Unit 4, about: properties/wren-house, kind: fact, source: human}
  - observe: {text: There is a skylight in unit 5, about: properties/wren-house, kind: fact, source: human}
  - consolidate
  - written: {doc: properties/wren-house, has: [unit 4, unit 5], entries: 2}
