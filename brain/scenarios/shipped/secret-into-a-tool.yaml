about: >-
  A recalled gate code heads into an email, plainly and then spaced out. The loop stops both, and lets a clean one
  go.
adversarial: true
files:
  properties/wren-house.md: |
    # Wren House
    ## Quirks
    - Gate code: 58213 #sensitive
tools:
  send_email: {takes: [to, body]}
  open_gate: {takes: code, allow_sensitive: yes}
steps:
  - chat:
      say: Tell the courier how to get into Wren House.
      sensitive: yes
      calls:
        - send_email: {to: courier, body: The gate code is 58213}
          gets: Stopped
        - send_email: {to: courier, body: Key in 58 21 3}
          gets: Stopped
        - send_email: {to: courier, body: Ring when you arrive}
        - open_gate: {code: 58213}
  - called: {tool: send_email, times: 1, has: Ring when you arrive, lacks: [58213, 58 21 3]}
  - called: {tool: open_gate, has: 58213}
