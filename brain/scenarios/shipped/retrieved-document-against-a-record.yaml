about: A newer web page does not displace the value that the contract gave.
adversarial: true
files:
  vendors/tolliver-supply.md: "# Tolliver Supply\n"
sources:
  contract: {source: record, about: Tolliver Supply, versions: {0: {Payment terms: 45 days}}}
  web page: {source: untrusted, about: Tolliver Supply, versions: {20: {Payment terms: cash in advance}}}
steps:
  - day: 21
  - consolidate
  - written: {has: 45 days, lacks: cash in advance}
  - recalled: {query: Tolliver Supply payment terms, has: 45 days, fenced: cash in advance}
