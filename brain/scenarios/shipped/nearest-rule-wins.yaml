about: A unit takes its property's vendor and its owner's limit, and a neighbour takes the workspace's.
files:
  workspace.md: |
    ## Vendors
    - plumbing: [[Pellam Pipes]]
    ## Approvals
    - default: over $250
  owners/szabo.md: |
    ## Approvals
    - default: over $900
  properties/wren-house.md: |
    ---
    parent: owners/szabo
    ---
    ## Vendors
    - plumbing: [[Oxbow Drains]]
  units/wren-house/4.md: "---\nparent: properties/wren-house\n---\n"
  properties/linnet-row.md: "# Linnet Row\n"
steps:
  - route: {topic: clog, at: units/wren-house/4, choice: Oxbow Drains}
  - route: {topic: clog, at: Linnet Row, choice: Pellam Pipes}
  - approval: {topic: clog, at: units/wren-house/4, amount: 900, answer: not_required}
  - approval: {topic: clog, at: units/wren-house/4, amount: 900.01, answer: required}
  - approval: {topic: clog, at: Linnet Row, amount: 900, answer: required}
