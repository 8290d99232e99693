about: A person corrects what they said, and neither the old line nor the old words come back.
template: general
files:
  projects/kestrel.md: "# Kestrel\n"
steps:
  - chat:
      say: Kestrel launches in September.
      calls:
        - add: {doc: Kestrel, section: Notes, text: Launches in September, quote: Kestrel launches in September}
  - day: 20
  - chat:
      say: Kestrel now launches in November.
      calls:
        - replace: {id: Launches in September, text: Launches in November, quote: now launches in November}
  - written: {doc: Kestrel, has: November, origin: stated, entries: 1}
  - day: 40
  - answered: {ask: "When does Kestrel launch?", has: November, lacks: September}
