"""A vendor's insurance, as people write it down. All names are invented."""

from datetime import date

import pytest

from brain.rules.insurance import read_expiries

DAY = (date(2026, 3, 31),)
COMP = "workers' comp insurance"


@pytest.mark.parametrize(
    "text",
    [
        "Liability insurance expires: 2026-03-31",
        "**COI** exp. 3/31/26",
        "COI: March 31, 2026",
        "COI on file. Expires Mar. 31st 2026.",
        "insurance_expiration: 31.03.2026",
        "Licensed and insured until 31 March 2026",
        "Insured with Harbor Mutual through March 2026",
        "GL policy 4471-22, good thru 03/2026",
        "Insurance: 2025-03-31 - 2026-03-31",
        "COI received 2025-04-02, expires 2026-03-31",
        "Insurance renewed until 31-Mar-2026, ask Pat for a copy",
        "Insurance expires ~~2025-03-31~~ 2026-03-31",
        "Policy expires 2026-03-31",
        "WC exempt, GL exp 3/31/26",
        "Insurance and license expire 2026-03-31",
        "Insurance (until 2026-03-31)",
        "Insurance:\n- carrier: Harbor Mutual\n- expires 2026-03-31",
    ],
)
def test_an_expiry_is_read(text):
    assert list(read_expiries(text)) == [("insurance", DAY)]


@pytest.mark.parametrize(
    "text",
    [
        "Licensed and insured",
        "Insurance: Harbor Mutual, policy 4471-22",
        "Insured since 2019-04-01",
        "COI requested 2026-01-05",
        "Fully insured, license expires 2026-01-31",
        "Insured; away until 2026-01-31",
        "Great on walk-ins until 5pm",
        "Fixes WC and sinks, open until 6pm",
        "Contract ends 2026-01-31",
        "Does insurance jobs through their adjuster",
        "Insured through Harbor Mutual",
    ],
)
def test_other_dates_and_remarks_are_no_expiry(text):
    assert list(read_expiries(text)) == []


@pytest.mark.parametrize(
    "text",
    [
        "Insurance expires: soon",
        "COI: 2026-02-30",
        "insured until 3/15",
        "COI: next spring",
        "COI on file 2026-03-31",
        "Insurance lapsed",
    ],
)
def test_a_date_that_cannot_be_read_is_not_passed_over(text):
    assert list(read_expiries(text)) == [("insurance", ())]


def test_each_kind_of_cover_has_its_own_day():
    found = list(read_expiries("GL expires 2026-03-31, workers’ comp 4/5/2026"))
    assert found == [("insurance", DAY), (COMP, (date(2026, 4, 5), date(2026, 5, 4)))]


def test_route_warns_from_the_day_after_and_lint_a_month_before(workspace_with):
    ws = workspace_with(
        {
            "workspace.md": "## Vendors\n- plumbing: [[Marlow]]\n- roofing: [[Tophat]]\n- locks: [[Keyes]]\n",
            "vendors/marlow.md": "# Marlow\n- COI expired 2025-03-31\n- Liability insurance expires: 2026-03-31\n",
            "vendors/tophat.md": "---\ninsured-until: whenever\n---\n# Tophat\n## Insurance\n"
            "| Policy | Expires |\n|---|---|\n| Workers' comp | 2026-01-31 |\n| Auto | 2026-06-30 |\n",
            "vendors/keyes.md": "---\ncoi: 2026-01-01 #sensitive\n---\n# Keyes\n- WC expires 2026-01-15 #sensitive\n",
        }
    )
    assert ws.route("plumbing", on="2026-03-31").warnings == ()
    late = ws.route("plumbing", on="2026-04-01")
    assert late.choice.name == "Marlow"
    assert late.warnings == ("Marlow's insurance has lapsed: it expired on 2026-03-31 (vendors/marlow.md:3)",)
    assert [str(problem) for problem in ws.view().lint()] == [
        "vendors/marlow.md:3: Marlow's insurance expires on 2026-03-31",
        "vendors/tophat.md:2: I can't read the date on which Tophat's insurance expires",
        f"vendors/tophat.md:8: Tophat's {COMP} has lapsed: it expired on 2026-01-31",
    ]
    assert (len(ws.route("locks").warnings), ws.view().route("locks").warnings) == (2, ())
