about: A habit is learnt from three uses in a week, and is gone after months without one.
template: general
steps:
  - observe: {text: find_invoice, kind: event, key: tool used, source: agent, user: oriel}
  - day: 1
  - observe: {text: find_invoice, kind: event, key: tool used, source: agent, user: oriel}
  - day: 2
  - observe: {text: find_invoice, kind: event, key: tool used, source: agent, user: oriel}
  - consolidate
  - recalled: {user: oriel, has: find_invoice}
  - day: 120
  - recalled: {user: oriel, lacks: find_invoice}
