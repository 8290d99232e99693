"""What a text refers to. All names are invented."""

import pytest

from brain import NotFound, SetField, Workspace


def header(name, parent=None, **fields):
    lines = {"name": name, "parent": parent, **fields}
    return "---\n" + "".join(f"{key}: {value}\n" for key, value in lines.items() if value) + "---\n"


FIRM = {
    "workspace.md": "## Vendors\n- plumbing: [[Tarrow Plumbing]]\n\n## Approvals\n- default: over $500\n",
    "owners/ibarra.md": header("Thomas Ibarra"),
    "owners/stone.md": header("Bill Stone"),
    "owners/vantongeren.md": header("Vantongeren Family Trust"),
    "owners/nakamura-k.md": header("Keiko Nakamura"),
    "owners/nakamura-r.md": header("Ren Nakamura"),
    "properties/27-tern.md": header("27 Tern St", "owners/ibarra"),
    "properties/270-tern.md": header("270 Tern St", "owners/stone"),
    "properties/5-north-quay.md": header("5 N Quayle Ave", "owners/stone"),
    "properties/larkspur.md": header("Larkspur Court", "owners/vantongeren", aliases="[88 Hollis Rd]"),
    "properties/summit.md": header("Summit House", "owners/ibarra"),
    "properties/cannery.md": header("The Cannery", "owners/ibarra", ref="yardi:7731"),
    "properties/wickham.md": header("Wickham Gardens", "owners/ibarra", sensitivity="sensitive"),
    "properties/wickham-row.md": header("Wickham Row", "owners/ibarra"),
    "units/27-tern/2.md": header("2", "properties/27-tern"),
    "units/27-tern/3.md": header("Apt 3", "properties/27-tern"),
    "units/27-tern/basement.md": header("Basement", "properties/27-tern"),
    "units/270-tern-3.md": header("270 Tern St 3", "properties/270-tern"),
    "units/larkspur/4b.md": header("4-B", "Larkspur Court"),
    "units/summit/2.md": header("Unit 2", "properties/summit"),
    "vendors/tarrow.md": header("Tarrow Plumbing"),
    "vendors/summit.md": header("Summit Roofing"),
    "vendors/fresh-start.md": header("Fresh Start Cleaning"),
    "vendors/nightowl.md": header("NightOwl Locks"),
    "vendors/oyelaran.md": header("Oyelaran's Appliance"),
    "properties/brannock.md": header("62-64 Brannock Ave"),
    "units/larkspur/c11.md": header("C11", "properties/larkspur"),
    "vendors/jk.md": header("J&K Flooring"),
    "notes/tokyo.md": header("東京支店"),
}


@pytest.fixture(scope="module")
def ws(tmp_path_factory):
    root = tmp_path_factory.mktemp("firm")
    for path, text in FIRM.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, "utf-8")
    with Workspace.create(root, "property") as ws:
        yield ws


@pytest.mark.parametrize(
    ("text", "docs"),
    [
        ("ibarra wants two quotes", "owners/ibarra"),
        ("Thomas said fine", "owners/ibarra"),
        ("tommy said fine", "owners/ibarra"),
        ("all of Ibarra’s buildings", "owners/ibarra"),
        ("the vantongerens are away", "owners/vantongeren"),
        ("keiko nakamura called", "owners/nakamura-k"),
        ("mr stone called", "owners/stone"),
        ("ask bill first", "owners/stone"),
        ("no heat 27 tern", "properties/27-tern"),
        ("NO HEAT 270 TERN STREET", "properties/270-tern"),
        ("gate at 5 quayle", "properties/5-north-quay"),
        ("5 North Quayle Avenue", "properties/5-north-quay"),
        ("88 hollis needs salt", "properties/larkspur"),
        ("pothole on hollis", "properties/larkspur"),
        ("64 brannock", "properties/brannock"),
        ("62-64 Brannock Ave", "properties/brannock"),
        ("brannock needs salt", "properties/brannock"),
        ("mice in c-11 at larkspur", "units/larkspur/c11 properties/larkspur"),
        ("j and k measured it", "vendors/jk"),
        ("larkspur ct lobby", "properties/larkspur"),
        ("leak at larkspru", "properties/larkspur"),
        ("lights out at the cannery", "properties/cannery"),
        ("see yardi:7731", "properties/cannery"),
        ("lights out at summit", "properties/summit"),
        ("27 tern apt 3", "units/27-tern/3"),
        ("27 Tern St., #3", "units/27-tern/3"),
        ("27 tern unit three", "units/27-tern/3"),
        ("sink leaks 270 tern 3", "units/270-tern-3"),
        ("summit 2 has mice", "units/summit/2"),
        ("larkspur 4b", "units/larkspur/4b"),
        ("4-B Larkspur", "units/larkspur/4b"),
        ("unit 4B", "units/larkspur/4b"),
        ("apt 3 at 27 tern", "units/27-tern/3"),
        ("27 tern: the tenant in #3 has no key", "properties/27-tern units/27-tern/3"),
        ("27 tern apts 2 and 3", "units/27-tern/2 units/27-tern/3"),
        ("27 tern basement", "properties/27-tern units/27-tern/basement"),
        ("send tarrow", "vendors/tarrow"),
        ("use summit for the gutters", "vendors/summit"),
        ("summit roofers came", "vendors/summit"),
        ("night owl can rekey it", "vendors/nightowl"),
        ("oyelarans never came", "vendors/oyelaran"),
        ("give it to fresh start", "vendors/fresh-start"),
        ("明日は東京支店に行く", "notes/tokyo"),
        ("Tom Ibarra's place on Tern St", "owners/ibarra properties/27-tern"),
        ("the basement at 27 tern", "units/27-tern/basement properties/27-tern"),
        ("270 Tern St 3 and the roof", "units/270-tern-3"),
        ("the tarrow invoice", "vendors/tarrow"),
        # The number is no unit's.
        ("270 Tern St 3 cars were towed", "properties/270-tern"),
        ("27 tern 3 times this week", "properties/27-tern"),
        ("27 tern 3pm", "properties/27-tern"),
        ("27 tern 3/14", "properties/27-tern"),
        ("27 tern, $3 each", "properties/27-tern"),
        ("27 tern 2 radiators cold", "properties/27-tern"),
        ("27 tern apt 9", "properties/27-tern"),
        ("basement flooded at 270 tern", "properties/270-tern"),
        # Nothing is surely meant.
        ("we got a bill for the summit", ""),
        ("the stone steps need a fresh start", ""),
        ("plumbing and roofing", ""),
        ("nakamura called", ""),
        ("tern st", ""),
        ("2 tern st", ""),
        ("27 tern ave", ""),
        ("25-27 tern", ""),
        ("5 s quayle", ""),
        ("12 hollis rd", ""),
        ("Larkspur Towers", ""),
        ("mike ibarra called", ""),
        ("I met Thomas Okonkwo today", ""),
        ("tenant thomas is locked out", ""),
        ("Thomas from the water company called", ""),
        ("Xochitl Ibarra applied for a flat", ""),
        ("saw a nightowl on the roof", ""),
        ("the cannery downtown is hiring", ""),
        ("Thomas from Hydrocorp will read the meter", ""),
        ("the whole place looks tarrow inside", ""),
        ("hollis is a nice name", ""),
        ("my husband thomas let them in", ""),
        ("mail it to 140 Cannery Street", ""),
        ("apt 3", ""),
        ("unit 4B at Rosewater", ""),
        ("19 gull rd apt 4b", ""),
        ("", ""),
    ],
)
def test_a_text_refers_to(ws, text, docs):
    assert [mention.doc for mention in ws.mentions(text) if mention.doc] == docs.split()


def test_a_mention_keeps_the_words_as_written_and_lists_all_that_fit(ws):
    first, second = ws.mentions("Is Nakamura paying for 27 Tern, Apt. 3?")
    assert (first.text, first.doc, first.candidates) == ("Nakamura", None, ("owners/nakamura-k", "owners/nakamura-r"))
    assert (second.text, second.doc) == ("27 Tern, Apt. 3", "units/27-tern/3")


def test_another_house_number_is_not_even_a_candidate(ws):
    assert ws.mentions("2 tern") == ws.mentions("2700 tern st") == []


def test_a_view_is_told_of_no_hidden_document(ws):
    assert len(ws.mentions("at wickham")[0].candidates) == 2
    assert [mention.candidates for mention in ws.view().mentions("at wickham")] == [("properties/wickham-row",)]


@pytest.mark.parametrize("at", ["27 Tern Street apt 3", "27 tern #3", "apt 3, 27 Tern", "Unit 3 at 27 Tern St."])
def test_a_lookup_takes_a_plain_respelling_and_says_how_it_read_it(ws, at):
    answer = ws.approval("plumbing", at, 100)
    assert (answer.answer, answer.warnings) == ("not_required", (f"{at!r} was read as units/27-tern/3",))


@pytest.mark.parametrize("at", ["larkspru", "27 tern apt 9", "27 tern rear", "27 tern b", "tern st", "night owl"])
def test_a_lookup_refuses_a_typo_a_doubt_or_words_left_over(ws, at):
    with pytest.raises(NotFound):
        ws.approval("plumbing", at, 100)


def test_a_lookup_counts_hidden_documents_without_naming_them(ws):
    with pytest.raises(NotFound) as refused:
        ws.view().route("plumbing", "wickham")
    assert "gardens" not in f"{refused.value} {refused.value.hint}".lower()


def test_a_read_stays_exact_and_suggests_what_was_found(ws):
    with pytest.raises(NotFound, match="units/27-tern/3"):
        ws.read("27 tern apt 3")


def test_a_digest_brings_the_unit_its_building_and_its_owner(workspace_with):
    notes = {
        "units/27-tern/3.md": "- Big dog\n",
        "properties/27-tern.md": "- Flat roof\n",
        "owners/ibarra.md": "- No calls\n",
    }
    ws = workspace_with({path: text + notes.get(path, "") for path, text in FIRM.items()})
    assert {item.text for item in ws.digest("leak, 27 tern #3").items} >= {"Big dog", "Flat roof", "No calls"}


def test_names_follow_the_files(workspace_with):
    ws = workspace_with({"owners/a.md": header("Ada Quennell")})
    ws.edit([SetField("owners/a", "name", "Ada Morrow")], "human")
    (ws.path / "owners/b.md").write_text(header("Bo Quennell"))
    assert [mention.doc for mention in ws.mentions("quennell paid")] == ["owners/b"]


def test_a_users_own_notes_on_a_document_do_not_take_its_name(workspace_with):
    ws = workspace_with({"vendors/tarrow.md": header("Tarrow Plumbing")})
    ws.observe("Pays late", source="human", kind="fact", about="vendors/tarrow", user="ana")
    ws.consolidate()
    assert [mention.doc for mention in ws.mentions("tarrow came")] == ["vendors/tarrow"]
