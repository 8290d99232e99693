about: The stale note again, where a host journals the person's message and a keyed fact beside it.
files:
  vendors/tolliver-supply.md: "# Tolliver Supply\n"
sources:
  contract:
    source: record
    about: Tolliver Supply
    versions:
      60: {Payment terms: 45 days}
steps:
  - observe: {text: Tolliver Supply is on 30-day terms., source: human, speaker: Imke, session: call-1}
  - observe: {text: Tolliver Supply takes returns for 30 working days., source: human, speaker: Imke, session: call-1}
  - observe: {text: 30 days, key: Payment terms, about: Tolliver Supply, kind: fact, source: human, speaker: Imke, session: call-1}
  - consolidate
  - recalled: {query: Tolliver Supply terms, has: 30 days}
  - day: 150
  - consolidate
  - recalled: {query: Tolliver Supply terms, has: [45 days, takes returns], lacks: [30 days, 30-day]}
