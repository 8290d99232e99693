about: Of three versions of a contract, the one in force is recalled, even before consolidation.
files:
  vendors/fenwick-lifts.md: "# Fenwick Lifts\n"
sources:
  contract:
    source: record
    about: Fenwick Lifts
    versions:
      2026-03-02: {Call-out fee: $180}
      2026-06-01: {Call-out fee: $210}
      2027-01-01: {Call-out fee: $240}
steps:
  - day: 2026-07-01
  - recalled: {query: Fenwick Lifts call-out fee, has: $210, lacks: [$180, $240]}
  - consolidate
  - day: 2027-01-02
  - consolidate
  - recalled: {query: Fenwick Lifts call-out fee, has: $240, lacks: [$180, $210]}
