"""Which texts repeat the value of a sensitive line. The numbers and names are invented."""

import pytest

from brain.text.secret_values import Wording, secret_values


def repeats(line, said):
    wording = Wording(said)
    keys = wording.keys()
    values = (value for value in secret_values(f"{line} #sensitive", "Wren House", True) if value.key in keys)
    return any(wording.holds(value) and (value.stands_alone or value.is_cued_in(said)) for value in values)


US = ("(555) 014-2291", "555-014-2291", "5550142291", "555.014.2291", "+1 555 014 2291", "+15550142291")
UK = ("+44 20 7946 0958", "020 7946 0958", "02079460958", "+442079460958", "+44 (0)20 7946 0958")
FR = ("+33 6 39 98 56 78", "06 39 98 56 78", "0639985678")


@pytest.mark.parametrize("spellings", [US, UK, FR])
def test_a_phone_number_is_repeated_however_it_is_written(spellings):
    lines = [line.format(phone) for line in ("Owner cell: {}", "Ring {} after 6") for phone in spellings]
    assert [(line, said) for line in lines for said in spellings if not repeats(line, f"try {said} today")] == []


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("Owner cell: (555) 014-2291", "try 014-2291"),
        ("Reserve: $12,500.00", "there is $12,500 left"),
        ("Reserve: $12,500.75", "about 12500"),
        ("Reserve: 12.500,00 €", "there is 12500 left"),
        ("Reserve: $12,500", "there is $12,500.00 left"),
        ("Fee: $85.00", "the fee is $85.00"),
        ("Fee: $850.00", "the fee is $850"),
        ("Owner owes $12,500.00 since May", "it came to 12,500"),
        ("Cover: up to $1,000,000 a claim", "the cover is 1,000,000"),
        ("Wifi: WrenNet / otterpond", "try otterpond"),
        ("Wifi: WrenNet/otterpond", "try otterpond"),
        ("Wifi: WrenNet / otterpond", "the wifi is WrenNet"),
        ("Wifi: network WrenNet password otterpond", "try otterpond"),
        ("Gate codes: 7315 / 9922", "try 7315"),
        ("Portal password: admin / otter", "try otter"),
    ],
)
def test_an_amount_or_one_part_of_a_value_is_repeated(line, said):
    assert repeats(line, said)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("Owner cell: (555) 014-2291", "the office is on (555) 014-7000"),
        ("Owner cell: (555) 014-2291", "invoice 2291 is for unit 555"),
        ("Reserve: $12,500.00", "the roof costs $112,500, and the door $500"),
        ("Fee: $850.00", "unit 850 is empty"),
        ("Cover: up to $1,000,000 a claim", "the house sold for $1,000,000"),
        ("Portal password: admin / otter", "ask the admin"),
        ("Wifi: WrenNet / otterpond", "the wifi is down"),
        ("Lease: docs/contracts/wren.pdf", "the contracts are signed"),
        ("Pets: cats and/or dogs", "the dogs are out"),
    ],
)
def test_a_text_that_only_shares_a_piece_repeats_nothing(line, said):
    assert not repeats(line, said)
