from datetime import UTC, date

import pytest

from brain.recall.periods import period_in
from brain.rules.grammar.dates import read_date
from brain.text.dates import day_readings, split_day


@pytest.mark.parametrize("text", ["2026-09-03", "3 September 2026", "Sept 3rd, 2026", "sep. 3 2026"])
def test_exports_rules_and_queries_read_the_same_day(text):
    day = date(2026, 9, 3)
    assert day_readings(text, UTC) == period_in(f"what broke on {text}", date(2027, 1, 1)) == (day, day)
    assert read_date(text, None) == (day, None)


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("3/9/26", [("26", 9, 3), ("26", 3, 9)]),
        ("3 de marzo", [("", 3, 3)] * 2),
        ("2026-02-30", [("2026", 2, 30)] * 2),
        ("soon", []),
    ],
)
def test_a_day_is_split_with_the_day_first_and_with_the_month_first(text, readings):
    assert split_day(text) == readings
