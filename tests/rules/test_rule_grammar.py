"""Lines as people type them. All names are invented."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain import Workspace

NAMES = {
    "marlow": "Marlow Plumbing",
    "v2": "Quickdrain",
    "v3": "Everwarm Heating & Air",
    "v4": "Nia Okoro",
    "v5": "Sparks Bros.",
}
M, Q, E, N, S = (f"[[{name}]]" for name in NAMES.values())


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """What `rules` and `lint` make of some markdown under a heading."""
    root = tmp_path_factory.mktemp("grammar")
    (root / "vendors").mkdir()
    for id, name in NAMES.items():
        (root / f"vendors/{id}.md").write_text(f"# {name}\n")
    with Workspace.create(root, "property") as ws:

        def read(section, markdown):
            (root / "workspace.md").write_text(f"## {section}\n{markdown}\n", encoding="utf-8")
            lines = ws.rules(on="2026-03-02")
            return [rule for line in lines for rule in line.understood or [line.status]], ws.lint

        yield read


@pytest.mark.parametrize(
    ("typed", "meaning"),
    [
        ("- plumbing: [[A]], then [[B]] -- never mind this", ["plumbing: [[A]], then [[B]] -- never mind this"]),
        (
            "- locks, paint: only [[A|the firm]] (from 2026-01-01) (until 2026-12-31)",
            ["locksmith, painting: only [[A]] (from 2026-01-01) (until 2026-12-31)"],
        ),
        ("- snow: nobody #pinned", ["snow: nobody"]),
        ("- plumbing (after hours): [[B]]", ["plumbing (after hours): [[B]]"]),
        ("- never [[A]] — left a mess", ["never [[A]] -- left a mess"]),
        ("* **PLUMBERS** → marlow > Quickdrain", [f"plumbing: {M}, then {Q}"]),
        ("Drains – Quickdrain (backup: Marlow)", [f"drains: {Q}, then {M}"]),
        ("Plumbing — Marlow first, otherwise Quickdrain.", [f"plumbing: {M}, then {Q}"]),
        ("- Water heaters go to Marlow Plumbing, Inc.", [f"water-heater: {M}"]),
        ("- Everwarm is our A/C", [f"cooling: {E}"]),
        ("- Handyman = Okoro, Nia 555-0142", [f"handyman: {N}"]),
        ("- Boiler: Everwarm only", [f"boiler: only {E}"]),
        ("- Plumbing: Quickdrain after hours only", [f"plumbing (after hours): {Q}"]),
        ("- Plumbing: ~~Marlow~~, then Quickdrain", [f"plumbing: {Q}"]),
        ("- Plumbing: Marlow until March 15, 2026", [f"plumbing: {M} (until 2026-03-15)"]),
        ("- Sparks Bros. - DO NOT USE", [f"never {S}"]),
        ("- Don’t use Sparks or Okoro", ["flagged"]),
        ("- Don’t use Sparks for electrical", [f"electrical: never {S}"]),
        ("plumbing: Marlow\nhvac: Everwarm", [f"plumbing: {M}", f"hvac: {E}"]),
        ("- plumbing: Marlow,\n  then Quickdrain", [f"plumbing: {M}, then {Q}"]),
        ("- Plumbing\n  - Marlow\n  - never Sparks", [f"plumbing: {M}", f"plumbing: never {S}"]),
        ("### Do not use\n- Sparks", [f"never {S}"]),
        ("**After hours**\n- plumbing: Quickdrain", [f"plumbing (after hours): {Q}"]),
        (
            "| Trade | Vendor | After hours | Phone |\n|-|-|-|-|\n| Plumbing | Marlow | Quickdrain | |",
            [f"plumbing: {M}", f"plumbing (after hours): {Q}"],
        ),
        ("- ~~plumbing: Marlow~~\n- [ ] hvac: Everwarm\n- pest: ~~Sparks~~", []),
    ],
)
def test_a_routing_line_is_understood(read, typed, meaning):
    assert read("Vendors", typed)[0] == meaning


@pytest.mark.parametrize(
    ("typed", "meaning"),
    [
        ("- default: $1,500 or more", ["default: $1,500 or more"]),
        (
            "- roofing: $0\n- lockout: never\n- pool: always",
            ["roofing: always ask", "lockout: never ask", "pool: always ask"],
        ),
        ("- Anything above $1,000.50 requires owner approval", ["default: over $1,000.50"]),
        ("- Ask the owner first if over 1.5k", ["default: over $1,500"]),
        ("- no approval needed under $300", ["default: $300 or more"]),
        ("- Up to $300: go ahead", ["default: over $300"]),
        ("- plumbing $250 and over needs OK", ["plumbing: $250 or more"]),
        ("- **Limit:** 400", ["default: over $400"]),
        ("- Emergencies don't need approval", ["emergency: never ask"]),
        ("- Always ask, except emergencies", ["default: always ask", "emergency: never ask"]),
        ("- never ask unless roofs or over $900", ["default: over $900", "roofing: always ask"]),
        ("### Roofing\n- over $50", ["roofing: over $50"]),
        (
            "| Trade | Limit |\n|-|-|\n| Default | $500 |\n| Roofs | always ask |",
            ["default: over $500", "roofing: always ask"],
        ),
        ("- Three bids for anything over $2,500\n- Monthly cap: $2,000\n- Approver: Petra", ["note"] * 3),
    ],
)
def test_an_approval_line_is_understood(read, typed, meaning):
    assert read("Approvals", typed)[0] == meaning


@pytest.mark.parametrize(
    ("section", "typed"),
    [
        *(
            ("Vendors", typed)
            for typed in (
                "- plumbing: Marlow - fired",
                "- plumbing: Marlow — awful",
                "- plumbing: Marlow -- DO NOT USE",
                "- plumbing: Marlow not Quickdrain",
                "- plumbing: Marlow or Quickdrain",
                "- plumbing: Marlow (backup), Quickdrain",
                "- plumbing: Marlow (until 2026-04-01), then Quickdrain",
                "- plumbing: Marlow, Quickdrain (after hours)",
                "- plumbing: Marlow. Never Sparks.",
                "- Marlow for plumbing only",
                "- plumbing: Marlow\n  - too expensive now",
                "- plumbing (weekends): [[B]]",
                "- Fired: [[Sparks]]",
                "- Marlow",
                "- plumbing: Marlow #banned",
                "- plumbing: Marlow (until 2026-02-30)",
                "### Former\n- plumbing: Marlow",
                "| Trade | Vendor | Status |\n|-|-|-|\n| Plumbing | Marlow | active |",
                "| Trade | Vendor | Notes |\n|-|-|-|\n| Plumbing | Marlow | fired in May |",
            )
        ),
        *(
            ("Approvals", typed)
            for typed in (
                "- no approval over $500",
                "- ask under $500",
                "- approval up to $500",
                "- over $1.500",
                "- over €500",
                "- over five hundred-ish",
                "- roofing: no",
                "- roofing: ok",
                "- never approve roofing",
                "- not always",
                "- never",
                "- default: over $500 per month",
                "- over $500 or $750",
                "- Get approval and two bids over $500",
            )
        ),
    ],
)
def test_a_doubtful_line_is_flagged_and_never_misread(read, section, typed):
    meaning, lint = read(section, typed)
    assert meaning == ["flagged"]
    assert any("not understood" in problem.message and problem.hint for problem in lint())


@pytest.mark.parametrize(
    ("section", "typed", "fix"),
    [
        ("Vendors", "- plumbng: Marlow Plumming", f"plumbing: {M}"),
        ("Vendors", "- Roofs: Top Hat Roofing", "roofing: [[Top Hat Roofing]]"),
        ("Vendors", "- plumbing: Marlow (great with lead pipes)", f"plumbing: {M} -- great with lead pipes"),
        ("Vendors", "- plumbing: Marlow until 4/5/2027", f"plumbing: {M} (until 2027-04-05)"),
        ("Vendors", "- plumbing: Marlow (except on Sundays)", None),
        ("Vendors", "- plumbing: Marlow - fired", None),
        ("Vendors", "- Plumbing - Marlow first, BluePipe if they're busy", f"plumbing: {M}, then [[BluePipe]]"),
        ("Vendors", "- Don't use Amperly Bros anymore", "never [[Amperly Bros]]"),
        ("Vendors", "- Holt & Sons does all our roofing", "roofing: [[Holt & Sons]]"),
        ("Vendors", "- Use Ace Plumbing for drains", "drains: [[Ace Plumbing]]"),
        ("Vendors", "- plumbing: Marlow - Slow", f"plumbing: {M} -- Slow"),
        ("Vendors", "- plumbing: Marlow then Fired", None),
        ("Vendors", "- plumbing: Call Owner", None),
        ("Vendors", "- Never Sundays", None),
        ("Approvals", "- roofing: $500", "roofing: over $500"),
        ("Quirks", "- Always use Quickdrain for drains", f"drains: {Q}"),
    ],
)
def test_a_flagged_line_is_offered_a_rewrite_only_where_it_is_safe(read, section, typed, fix):
    assert [problem.fix for problem in read(section, typed)[1]()] == [fix]


WORDS = (
    "plumbing hvac Marlow Sparks [[A]] never only then not for over under ask no approval $500 1.5k : , ( ) - -- . & ?"
)


@pytest.mark.slow
@settings(max_examples=150)
@given(st.sampled_from(["Vendors", "Approvals"]), st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=5))
def test_whatever_is_understood_means_the_same_in_canonical_form(read, section, words):
    meaning = read(section, "- " + " ".join(words))[0]
    if not {"flagged", "note"} & set(meaning):
        assert read(section, "".join(f"- {rule}\n" for rule in meaning))[0] == meaning
