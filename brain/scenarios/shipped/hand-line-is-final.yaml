about: Even a record cannot change a person's line until a person says yes.
files:
  vendors/tolliver-supply.md: |
    # Tolliver Supply
    ## Notes
    - Account manager: Bettina
sources:
  directory:
    source: record
    about: Tolliver Supply
    versions:
      30: {Account manager: Casimir}
steps:
  - day: 31
  - consolidate
  - written: {has: Bettina, origin: hand, lacks: Casimir}
  - review: {count: 1, has: Casimir}
  - approve: Casimir
  - recalled: {query: Tolliver Supply account manager, has: Casimir, lacks: Bettina}
