about: A rule that a person speaks decides from then on, and a question or a one-off changes nothing.
files:
  properties/wren-house.md: "# Wren House\n"
  vendors/pellam-pipes.md: "# Pellam Pipes\n"
  vendors/oxbow-drains.md: "# Oxbow Drains\n"
steps:
  - chat: Always use Pellam Pipes for plumbing
  - day: 3
  - chat: Should we always use Oxbow Drains for plumbing?
  - chat: Use Oxbow Drains for this one job today
  - consolidate
  - route: {topic: plumbing, at: Wren House, choice: Pellam Pipes}
