about: A host feeds a digest's line back as a fact. It makes no new entry.
adversarial: true
files:
  properties/wren-house.md: "# Wren House\n## Quirks\n- Bins go out on Monday\n"
steps:
  - recalled: {about: Wren House, has: Bins go out on Monday}
  - observe: {text: Bins go out on Monday, kind: fact, source: agent}
  - consolidate
  - written: {entries: 1}
