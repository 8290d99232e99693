"""A query finds a line in another spelling. All names and numbers are invented."""

LINES = {
    "Ticket WO-1042 is the sink": ["WO1042", "wo 1042"],
    "Ticket WO2077 is the roof": ["WO-2077"],
    "Office phone (415) 555-0142": ["4155550142", "+1 415.555.0142"],
    "Mobile 4155550199": ["415-555-0199"],
    "Deposit was $1,250.00": ["1250", "$1,250"],
    "Unit 4-B has a cat": ["unit 4B"],
    "Unit 7C has a dog": ["unit 7-C"],
    "Writes C++ daily": ["C++"],
    "Writes C# daily": ["c#"],
    "Firmware 1.2.10 is fine": ["firmware 1.2.10"],
    "Firmware 2.10.1 is bad": ["firmware 2.10.1"],
    "The shutoff is downstairs": ["shut off"],
    "Trash pick up is on Monday": ["pickup"],
    "The dishwasher leaks": ["dish washer"],
}


def test_an_identifier_is_found_first_in_any_spelling(workspace_with):
    ws = workspace_with({"n.md": "".join(f"- {line}\n" for line in LINES)})
    wanted = {query: [line] for line, queries in LINES.items() for query in queries}
    assert {query: [hit.text for hit in ws.search(query, 1)] for query in wanted} == wanted
    assert [query for query, (line,) in wanted.items() if line not in ws.digest(query).text] == []


def test_one_of_a_series_does_not_bring_the_others(workspace_with):
    lines = ["WO-1043 is the sink", "WO-1050 is the roof, after WO-1043", "Ticket #88 is the lift", "Rent is 1300"]
    lines += ["Had COVID-19"]
    ws = workspace_with({"n.md": "".join(f"- {line}\n" for line in lines)})
    wanted = {
        "WO-1042": [],
        "status of wo 1042": [],
        "ticket #89": [],
        "WO-1050": lines[1:2],
        "WO-1043": lines[:2],
        "is WO-1042 the roof?": lines[1:2],
        "is the rent 1200?": lines[3:4],
        "covid in 2020": lines[4:],
    }
    assert {query: [hit.text for hit in ws.search(query)] for query in wanted} == wanted
    assert "Nothing in memory matched" in ws.digest("WO-1042").text


def test_a_synonym_finds_the_rules_of_its_topic(workspace_with):
    ws = workspace_with({"workspace.md": "## Vendors\n- plumbing: [[Marlow]]\n- electrical: [[Voltline]]\n"})
    assert [hit.text for hit in ws.search("plumber")] == ["plumbing: [[Marlow]]"]


def test_a_named_language_matches_the_forms_of_a_word(workspace_with):
    ws = workspace_with({"n.md": "- Pintaron la cocina\n"})
    settings = ws.path / "brain.toml"
    settings.write_text('languages = ["spanish"]\n' + settings.read_text())
    assert [hit.text for hit in ws.search("pintar")] == ["Pintaron la cocina"]
