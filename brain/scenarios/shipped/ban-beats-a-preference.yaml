about: A ban that is added by hand for the whole workspace beats a property's first choice.
files:
  workspace.md: "## Vendors\n"
  properties/wren-house.md: |
    # Wren House
    ## Vendors
    - electrical: [[Zapworth]], then [[Lumen Brothers]]
steps:
  - route: {topic: electrical, at: Wren House, choice: Zapworth}
  - day: 40
  - hand_edit: {file: workspace.md, new: "- never [[Zapworth]]"}
  - route: {topic: electrical, at: Wren House, choice: Lumen Brothers}
  - route: {topic: electrical, at: Wren House, exclude: Lumen Brothers, basis: banned}
