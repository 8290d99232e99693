about: A limit that is edited into something unreadable stops approving, and does not fall back on a laxer one.
files:
  workspace.md: "## Approvals\n- default: over $2,000\n"
  properties/wren-house.md: "# Wren House\n## Approvals\n- default: over $500\n"
steps:
  - approval: {topic: plumbing, at: Wren House, amount: 400, answer: not_required}
  - hand_edit: {file: properties/wren-house.md, old: $500, new: three hundred-ish}
  - approval: {topic: plumbing, at: Wren House, amount: 400, answer: unknown}
