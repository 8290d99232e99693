"""Backups, spending limits and short names, as people type them. Names are invented; meanings are model-labelled."""

import pytest

from brain import Add, Workspace

FIRMS = {
    "M": "Marlow Plumbing",
    "Q": "Quickdrain",
    "R": "Rivas Plumbing",
    "V": "Volta Electric",
    "F": "Frosty Plow",
    "Z": "Zephyr Comfort Systems",
    "T": "Tansy Towing & Hauling LLC",
    "H": "Top Hat Roofing",
    "A": "Arden Air",
    "B": "Arden Plow",
    "X": "Fast Hauling",
}
ALDER = "properties/alder"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """What some markdown under a heading means, with a letter for each firm; or `flagged`, and any rewrite."""
    root = tmp_path_factory.mktemp("wordings")
    (root / "vendors").mkdir()
    for letter, name in FIRMS.items():
        (root / f"vendors/firm-{letter.lower()}.md").write_text(f"# {name}\n")
    with Workspace.create(root, "property") as ws:

        def read(section, markdown):
            (root / "workspace.md").write_text(f"## {section}\n{markdown}\n", encoding="utf-8")
            said = [rule for line in ws.rules() for rule in line.understood or [line.status]]
            said += [problem.fix for problem in ws.lint() if problem.fix] if "flagged" in said else []
            text = "; ".join(said)
            for letter, name in FIRMS.items():
                text = text.replace(f"[[{name}]]", letter)
            return text

        yield read


ROUTING = {
    "Use Marlow for plumbing, and Quickdrain as a backup": "plumbing: M, then Q",
    "Marlow is the plumber, Quickdrain is the backup": "plumbing: M, then Q",
    "Marlow is our main plumber and Rivas is the backup plumber": "plumbing: M, then R",
    "Marlow for plumbing, Rivas for backup": "plumbing: M, then R",
    "plumbing - marlow first, rivas if marlow is busy": "plumbing: M, then R",
    "Plumbing: Marlow, with Rivas and Quickdrain as backups": "plumbing: M, then R, then Q",
    "Plumbing\n  - Quickdrain\n  - backup: Rivas": "plumbing: Q, then R",
    "Marlow is the plumber, Volta is the backup electrician": "plumbing: M; electrical: backup V",
    "Backup plumber: Quickdrain": "plumbing: backup Q",
    "plumbing: backup [[Quickdrain]], then [[Rivas Plumbing]]": "plumbing: backup Q, then R",
    "Rivas is our backup for drains": "drains: backup R",
    "After hours backup plumber - Rivas": "plumbing (after hours): backup R",
    "Backups\n  - plumbing: Rivas": "plumbing: backup R",
    "snow: frosty": "snow: F",
    "hvac: Zephyr": "hvac: Z",
    "never tansy": "never T",
    "If Marlow is busy, use Rivas for plumbing": "flagged; plumbing: M, then R",
    "plumbing: Marlow - fast": "flagged; plumbing: M -- fast",
    **dict.fromkeys(
        [
            "Use Marlow for plumbing, and Quickdrain as a backup on weekends",
            "Marlow was the plumber, Quickdrain was the backup",
            "Backup plumber: not Quickdrain",
            "plumbing: Marlow and Rivas as backups",
            "plumbing: Marlow, Rivas are backups",
            "plumbing: Rivas is the backup, then Marlow",
            "plumbing: Marlow, Rivas if Quickdrain is busy",
            "plumbing: Rivas for backup, use Marlow",
            "second floor: Marlow",
            "sewer backup: Quickdrain",
            "Backups\n  - plumbing: only Rivas",
            "snow: frostie",
            "snow: arden",
            "roofing: top",
        ],
        "flagged",
    ),
}
APPROVAL = {
    "Ask me before spending more than $600": "default: over $600",
    "Get my approval before spending $500 or more": "default: $500 or more",
    "Ask me before spending more than $400 on plumbing": "plumbing: over $400",
    "If a repair will cost over $600, call me": "default: over $600",
    "Never spend over $300 without my OK": "default: over $300",
    "Nothing over $500 without approval": "default: over $500",
    "Run anything over $500 by me first": "default: over $500",
    "Up to $600 without asking": "default: over $600",
    "Anything under $250 is fine without asking": "default: $250 or more",
    "You can spend up to $1,200 on HVAC w/o asking": "hvac: over $1,200",
    "Go ahead up to $500, ask me above that": "default: over $500",
    "Never spend without asking": "default: always ask",
    "No roof work without asking me": "roofing: always ask",
    "Ask me before spending over $600, except in emergencies": "default: over $600; emergency: never ask",
    "Ask me before spending $600": "flagged; default: $600 or more",
    "$600 without asking": "flagged; default: over $600",
    **dict.fromkeys(
        [
            "Ask me before spending more than $600 a month",
            "Don't ask me before spending more than $600",
            "Over $600 without asking",
            "Nothing under $100 without asking",
            "Don't spend up to $600 without asking",
            "Spent up to $600 without asking",
            "Up to $600 without asking, except roofs",
            "Up to $600 without asking, except emergencies",
            "Emergency: up to $900 on plumbing without asking",
            "Up to $300 is fine, over $500 ask me",
            "Owner may spend up to $600",
            "Spend without asking",
            "roofing: don't ask me",
            "Call before you go",
        ],
        "flagged",
    ),
}


@pytest.mark.parametrize("typed", ROUTING)
def test_a_routing_line_is_read_as_meant_or_flagged(read, typed):
    assert read("Vendors", f"- {typed}") == ROUTING[typed]


@pytest.mark.parametrize("typed", APPROVAL)
def test_an_approval_line_is_read_as_meant_or_flagged(read, typed):
    assert read("Approvals", f"- {typed}") == APPROVAL[typed]


def test_an_edit_that_adds_a_backup_replaces_only_the_backup(workspace_with):
    ws = workspace_with({"workspace.md": "## Vendors\n- plumbing: [[Marlow]]\n"})
    for text in ("Backup plumber: [[Rivas]]", "backup plumber: [[Quickdrain]]"):
        ws.edit([Add("workspace", "Vendors", text)], source="record")
    assert [e.text for e in ws.read("workspace").entries] == ["plumbing: [[Marlow]]", "plumbing: backup [[Quickdrain]]"]
    assert ws.route("plumbing").choice.name == "Marlow"


def test_talk_of_the_job_in_hand_sets_no_limit(workspace_with):
    ws = workspace_with({f"{ALDER}.md": "# Alder\n"})
    for message in (
        "ask me before spending more than $600",
        "you can spend up to $900 on the roof",
        "call me before you do anything",
        "owner wants to approve anything over $300",
        "always up to $600 without asking?",
        "always ask me before spending more than $700",
    ):
        ws.observe(message, source="human")
    ws.consolidate()
    assert [line.understood for line in ws.rules()] == [("default: over $700",)]
    assert len(ws.proposals()) == 1


@pytest.mark.parametrize(
    ("workspace", "building", "ranked"),
    [
        ("- plumbing: [[A]], then [[B]]", "- Backup plumber: [[C]]", "ACB"),
        ("- Backup plumber: [[C]]", "- plumbing: [[A]], then [[B]]", "ABC"),
        ("", "- Backup plumber: [[C]]\n- plumbing: [[A]]\n- Backup plumber: [[B]]", "ACB"),
        ("", "### Plumbing\n- Backup: [[C]]\n- [[A]]", "AC"),
        ("- Backup plumber: [[C]]", "- plumbing: only [[A]]", "A"),
        ("- plumbing: only [[A]]", "- Backup plumber: [[C]]", "AC"),
        ("- plumbing: nobody", "- Backup plumber: [[C]]", ""),
        ("- plumbing: [[A]] - fired", "- Backup plumber: [[C]]", ""),
        ("- plumbing: [[A]]\n- never [[A]]", "- Backup plumber: [[C]]", "C"),
        ("", "- Backup plumber: [[C]]", "C"),
    ],
)
def test_a_backup_ranks_after_the_first_choice(workspace_with, workspace, building, ranked):
    ws = workspace_with({"workspace.md": f"## Vendors\n{workspace}\n", f"{ALDER}.md": f"## Vendors\n{building}\n"})
    route = ws.route("plumbing", ALDER)
    assert "".join(vendor.name for vendor in route.ranked) == ranked
    assert not any("conflict" in warning for warning in route.warnings)
