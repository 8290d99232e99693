about: A fact and a rule that nobody has used for three years hold as on the first day.
files:
  properties/wren-house.md: "# Wren House\n"
steps:
  - observe: {text: The stopcock is under the stairs, about: Wren House, kind: fact, source: human}
  - observe: {text: "plumbing: [[Pellam Pipes]]", about: Wren House, section: Vendors, kind: fact, source: human}
  - consolidate
  - day: 1100
  - consolidate
  - recalled: {query: "Where is the stopcock?", has: under the stairs}
  - route: {topic: plumbing, at: Wren House, choice: Pellam Pipes}
