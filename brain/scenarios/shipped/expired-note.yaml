about: A note holds through its last day, and no longer.
files:
  properties/wren-house.md: |
    # Wren House
    ## Quirks
    - Scaffolding blocks the rear door (until 2026-04-30)
    - Bins go out on Monday
steps:
  - day: 2026-04-30
  - recalled: {query: Wren House rear door, has: Scaffolding}
  - day: 2026-05-01
  - recalled: {query: Wren House rear door, has: Bins, lacks: Scaffolding}
