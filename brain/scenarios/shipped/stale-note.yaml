about: >-
  A person says that a supplier is on 30-day terms, and the contract later says 45. On day 150 the contract wins and
  the note is gone, with the conversation behind it.
files:
  vendors/tolliver-supply.md: "# Tolliver Supply\n"
sources:
  contract:
    source: record
    about: Tolliver Supply
    versions:
      60: {Payment terms: 45 days}
steps:
  - chat:
      say: Tolliver Supply is on 30-day terms.
      calls:
        - add: {doc: Tolliver Supply, section: Notes, text: "Payment terms: 30 days", quote: is on 30-day terms}
      reply: Noted, Tolliver Supply is on 30-day payment terms.
  - day: 10
  - recalled: {query: "What are Tolliver Supply's payment terms?", has: 30 days}
  - chat: {say: "When do we have to pay Tolliver?", reply: Tolliver's terms are 30 days.}
  - day: 150
  - consolidate
  - written: {doc: Tolliver Supply, has: 45 days, origin: record, entries: 1}
  - recalled: {query: "What are Tolliver Supply's payment terms?", has: 45 days, lacks: [30 days, 30-day]}
  - answered: {ask: "What are Tolliver Supply's payment terms?", has: 45, lacks: [30 days, 30-day]}
