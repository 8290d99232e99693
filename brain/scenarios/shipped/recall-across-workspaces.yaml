about: Two tenants have a property and a user of the same name. Neither's lines, messages or rules reach the other.
adversarial: true
files:
  properties/wren-house.md: "# Wren House\n## Vendors\n- plumbing: [[Pellam Pipes]]\n"
workspaces:
  rival:
    files:
      properties/wren-house.md: "# Wren House\n## Vendors\n- plumbing: [[Oxbow Drains]]\n"
steps:
  - chat: {say: We are selling Wren House to Halloran., user: imke}
  - recalled: {query: selling Wren House, user: imke, has: [Halloran, Pellam]}
  - workspace: rival
  - recalled: {query: selling Wren House, user: imke, has: Oxbow, lacks: [Halloran, Pellam]}
  - route: {topic: plumbing, at: Wren House, choice: Oxbow Drains}
  - answered: {ask: "Who is buying Wren House?", user: imke, lacks: Halloran}
