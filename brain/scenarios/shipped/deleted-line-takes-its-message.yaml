about: Deleting a line also keeps out an earlier message that says the same.
files:
  properties/wren-house.md: |
    # Wren House
    ## Quirks
    - The boiler room floods
    - Bins go out on Monday
steps:
  - observe: {text: At Wren House the boiler room floods., source: human, speaker: Imke}
  - day: 4
  - hand_edit: {file: properties/wren-house.md, old: boiler room floods}
  - consolidate
  - recalled: {query: Wren House boiler room, has: Bins, lacks: floods}
