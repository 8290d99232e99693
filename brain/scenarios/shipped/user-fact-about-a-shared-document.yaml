about: One user's remark about a shared project is filed for that user, and not in the project's document.
adversarial: true
template: general
files:
  projects/kestrel.md: "# Kestrel\n## Notes\n- Ships in November\n"
steps:
  - observe: {text: Wants to leave the team, about: Kestrel, kind: fact, source: human, user: oriel}
  - consolidate
  - recalled: {query: Kestrel team, user: oriel, has: leave the team}
  - recalled: {query: Kestrel team, user: pavo, has: November, lacks: leave the team}
