about: A fix in an editor reaches the next turn, before anything has committed it.
steps:
  - observe: {text: Lot C, key: Parking, about: properties/wren-house, kind: fact, source: human}
  - consolidate
  - day: 3
  - hand_edit: {file: properties/wren-house.md, old: Lot C, new: Lot F}
  - recalled: {query: parking at Wren House, has: Lot F, lacks: Lot C}
  - answered: {ask: "Where is the parking at Wren House?", has: Lot F, lacks: Lot C}
  - written: {has: Lot F, origin: hand}
