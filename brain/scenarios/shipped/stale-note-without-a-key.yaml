about: The stale note with no key to match it to the contract. The sweep finds it, and a person's yes removes it.
files:
  vendors/tolliver-supply.md: "# Tolliver Supply\n"
sources:
  contract:
    source: record
    about: Tolliver Supply
    versions:
      60: Payment terms are 45 days from invoice
steps:
  - chat:
      say: Tolliver Supply is on 30-day terms.
      calls:
        - add: {doc: Tolliver Supply, section: Notes, text: On 30-day payment terms, quote: is on 30-day terms}
      reply: Noted, Tolliver Supply is on 30-day payment terms.
  - day: 61
  - consolidate
  - sweep
  - review: {count: 1, has: 30-day}
  - approve: 30-day
  - day: 150
  - recalled: {query: "What are Tolliver Supply's payment terms?", has: 45 days, lacks: 30-day}
