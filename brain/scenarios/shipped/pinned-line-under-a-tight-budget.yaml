about: A pinned line is loaded first, though it is last in its file and matches nothing in the query.
files:
  properties/wren-house.md: |
    # Wren House
    ## Quirks
    - The roof hatch is above the third-floor landing, behind a painted panel
    - The roof drains run inside the east wall and back up in autumn
    - The roof membrane was patched twice along the north parapet
    - The roof ladder is chained in the basement next to the meters
    - The roof lights leak when the wind comes from the south
    - Asbestos in the attic #pinned
steps:
  - recalled: {query: Wren House roof, budget: 80, has: Asbestos}
