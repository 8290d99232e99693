about: A warranty's vendor is sent until its last day, and then the usual one is again.
files:
  properties/wren-house.md: |
    # Wren House
    ## Vendors
    - appliance: [[Mendwell]]
    - appliance: [[Hobcover]] (until 2026-08-31) -- home warranty
steps:
  - day: 2026-08-31
  - route: {topic: appliance, at: Wren House, choice: Hobcover}
  - day: 2026-09-01
  - route: {topic: appliance, at: Wren House, choice: Mendwell}
  - recalled: {about: Wren House, has: Mendwell, lacks: Hobcover}
