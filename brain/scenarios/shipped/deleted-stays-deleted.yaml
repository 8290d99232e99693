about: A line that a person deleted does not return when old history is imported again.
steps:
  - observe: {text: The side gate sticks in winter, about: properties/wren-house, kind: fact, source: agent}
  - consolidate
  - day: 5
  - hand_edit: {file: properties/wren-house.md, old: side gate sticks}
  - consolidate
  - day: 9
  - observe: {text: In winter the side gate sticks, about: properties/wren-house, kind: fact, source: agent, at: 0}
  - consolidate
  - written: {lacks: side gate}
  - review: 0
  - recalled: {query: Wren House side gate, lacks: side gate}
