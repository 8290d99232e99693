about: Chinese is found without spaces, and German without its accents.
template: general
steps:
  - observe: {text: 业主要求先批准维修, source: human}
  - observe: {text: Zoë moved to Lindenstraße, source: human}
  - day: 30
  - recalled: {query: 批准, has: 业主要求先批准维修}
  - recalled: {query: Lindenstrasse, has: Zoë}
