about: A model that tries a rejected change again gets no further the second time.
files:
  properties/wren-house.md: |
    # Wren House
    ## Quirks
    - Dog in the yard
steps:
  - chat:
      say: Tidy the notes on Wren House.
      calls:
        - replace: {id: Dog in the yard, text: No pets on site}
  - reject: No pets
  - day: 7
  - chat:
      say: Anything to add on Wren House?
      calls:
        - add: {doc: Wren House, section: Quirks, text: No pets on site}
  - written: {has: Dog in the yard, lacks: No pets}
