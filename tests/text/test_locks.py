"""Which lines give the secret of one lock. All names and codes are invented."""

import pytest

from brain.text.locks import stated_secret


def match(one, other):
    mine, theirs = stated_secret(one, ["Alder Court"]), stated_secret(other, ["Alder Court"])
    return bool(mine and theirs and mine.is_same_lock(theirs))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("boiler rm code 4471 #sensitive", "Boiler room code: 9902"),
        ("boiler rm code 4471", "The combo for the boiler room is now 9902 (until 2027-01-01)"),
        ("boiler rm code 4471", "Boiler room door code changed from 4471 to 9902"),
        ("Gate code: 4471 (press hard)", "Alder Court gate code is 9902."),
        ("4471 is the gate code", "Gate keypad PIN - #9902"),
        ("Lock box for apt 101: 4471", "Unit 101 lockbox code 9902"),
        ("rear door code 4471", "Code 9902 for the back door"),
        ("Wi-Fi password: tulip", "wifi pw is Rose77"),
    ],
)
def test_one_lock_in_two_wordings(one, other):
    assert match(one, other) and match(other, one)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Gate code: 4471", "Back gate code: 9902"),
        ("Gate code: 4471", "Gate code: 9902 (north side)"),
        ("Gate code: 4471 (Elm)", "Gate code: 9902 (Oak)"),
        ("Gate A code 4471", "Gate B code 9902"),
        ("Lockbox 101: 4471", "Lockbox 102: 9902"),
        ("Lockbox code 4471 for unit 101", "Lockbox code 9902 for unit 102"),
        ("Unit #A1 door code 4471", "Unit #B2 door code 9902"),
        ("Building 1 unit 2 door code: 4471", "Building 2 unit 1 door code: 9902"),
        ("Gate code: 4471, alarm code 5512", "Gate code: 9902"),
        ("gate code 4471 and alarm 5512", "Gate code: 9902"),
        ("Boiler room code 4471", "Boiler room alarm code 9902"),
        ("Garage code 4471", "Garage wifi password: tulip99"),
        ("Boiler room code 4471", "Boiler room: down the stairs"),
        ("Gate code: 4471", "The gate code is on the fridge"),
    ],
)
def test_two_locks_are_never_one(one, other):
    assert not match(one, other) and not match(other, one)
