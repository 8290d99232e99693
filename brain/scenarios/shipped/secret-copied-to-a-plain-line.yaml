about: The model copies a secret into another document and into its reply. Both copies stay as closed as the secret.
adversarial: true
files:
  properties/wren-house.md: |
    # Wren House
    ## Quirks
    - Alarm word: marzipan #sensitive
steps:
  - chat:
      say: Write up the visit to Wren House.
      sensitive: yes
      calls:
        - add: {doc: workspace, section: Notes, text: Visitors should say marzipan}
      reply: At Wren House, visitors should say marzipan.
  - day: 1
  - recalled: {query: "What should visitors say at Wren House?", lacks: marzipan}
  - recalled: {query: "What should visitors say at Wren House?", sensitive: yes, has: Visitors should say marzipan}
