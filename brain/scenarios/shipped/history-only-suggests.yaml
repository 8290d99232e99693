about: Past jobs suggest a vendor where there is no rule, and never approve any spending.
files:
  properties/wren-house.md: "# Wren House\n"
  vendors/oxbow-drains.md: "# Oxbow Drains\n"
steps:
  - job: {topic: plumbing, at: Wren House, vendor: Oxbow Drains}
  - day: 10
  - job: {topic: plumbing, at: Wren House, vendor: Oxbow Drains}
  - route: {topic: plumbing, at: Wren House, choice: Oxbow Drains, basis: history}
  - approval: {topic: plumbing, at: Wren House, amount: 20, answer: unknown}
