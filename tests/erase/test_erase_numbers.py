"""A number goes however it is grouped, and takes no other number with it. All numbers here are invented."""

import random

import pytest
from support import file_of, git

from brain.erase.documents import redacted
from brain.erase.phrase import Phrase, folded, punctuated

SEPARATORS = (" ", "-", ".", "\xa0", "\u202f", "\u2013", "_", "'")
FRAMES = ("Card {}", "Pays by {}, mostly", "Ask for ({}) first", "Code: **{}**.", "{} is the one", "Große Tür #{}!")


def grouped(rng, digits, separator):
    """Cut the digits at random places. One dot alone would make a decimal."""
    cuts = sorted(rng.sample(range(1, len(digits)), rng.randint(2 if separator == "." else 1, 3)))
    return separator.join(digits[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True))


def spelling(rng, digits):
    return rng.choice([digits, *(grouped(rng, digits, separator) for separator in SEPARATORS)])


def other_number(rng, digits):
    more, cut, separator = str(rng.randint(100, 999)), rng.randrange(1, 3), rng.choice(SEPARATORS)
    groups = grouped(rng, digits, separator)
    longer = (digits + more, more + digits, groups + separator + more, more + separator + groups)
    decimals = (f"{digits}.50", f"0.{digits}", f"{digits},5", f"{digits[:-cut]}.{digits[-cut:]}", f"{int(digits):,}.25")
    return rng.choice((*longer, *decimals, f"{int(digits + more):,}", digits[:-1]))


def sample(seed, size):
    """A number as it is typed, and lines, each with what an erasure must leave of it."""
    rng = random.Random(seed)
    digits = str(rng.randrange(10**3, 10**4)) + "".join(rng.choices("0123456789", k=rng.choice((0, 2, 4, 6, 12))))
    lines = []
    for frame in rng.choices(FRAMES, k=size):
        other = frame.format(other_number(rng, digits))
        lines.append(rng.choice([(frame.format(spelling(rng, digits)), frame.format("erased")), (other, other)]))
    return spelling(rng, digits), lines


def test_every_grouping_is_struck_out_and_all_else_stays_byte_for_byte():
    for seed in range(150):
        typed, lines = sample(seed, 12)
        before, after = ("\r\n".join(side).encode() for side in zip(*lines, strict=True))
        assert redacted(before, [Phrase(typed)]) == after, (seed, typed)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2])
def test_an_erasure_takes_every_grouping_and_leaves_all_else_in_files_journal_and_history(workspace_with, seed):
    typed, lines = sample(seed, 60)
    kept = [line for line, left in lines if line == left]
    files = {"a.md": "".join(f"- {line}\n" for line, _ in lines), "a.txt": "".join(f"{line}\n" for line, _ in lines)}
    ws = workspace_with(files, "general")
    git(ws, "add", "a.txt"), git(ws, "commit", "-m", "Notes")
    ws.observe_many({"text": line, "source": "human"} for line, _ in lines)
    (segment,) = ws.path.glob("_journal/**/*.jsonl")
    journal = zip(segment.read_bytes().splitlines(keepends=True), lines, strict=True)

    ws.erase(text=typed)

    assert file_of(ws, "a").read_bytes() == "".join(f"- {line}\n" for line in kept).encode()
    assert git(ws, "show", "HEAD~2:a.md") == "\n".join(f"- {line}" for line in kept)
    assert (ws.path / "a.txt").read_bytes() == "".join(f"{left}\n" for _, left in lines).encode()
    assert segment.read_bytes() == b"".join(stored for stored, (line, left) in journal if line == left)


GOES = {
    "4471": ["4,471", "44 71", "4-4-7-1", "gate 4471 24 hours", "4471, 5522", "12,4471,50,done", "[4471,5522]"],
    "7731-0442": ["7731.0442", "Unit 4 7731-0442 2 times", "...77310442", "7731\n  0442", "port:77310442"],
    "5551230142": ["(555) 123-0142", "+1 555 123 0142", "555.123.0142", "555/123-0142", "call 5551230142 365 days"],
    "4111111111111111": ["4111 1111 1111 1111 12/27", "4111 1111\n1111 1111", "4111 - 1111 - 1111 - 1111"],
    "NL91TEST0417164300": ["nl91 test 0417 1643 00"],
    "1250.75": ["$1,250.75", "1250,75"],
    "9082K": ["9082 k", "90-82-K"],
    "555-014-2291": [
        *("+15550142291", "555-014-2291x12", "5550142291EXT.4", "555-014-2291/555-014-9000"),
        *("555-014-2291,555-014-9000", "(555) 014-9000/555-014-2291", "555 014 9000,555 014 2291,555 014 9001"),
    ],
    "+1 555 014 2291": ["(555) 014-2291", "1-555-014-2291", "tel:+15550142291", "001 555 014 2291"],
    "+44 20 7946 0321": ["+44 (0)20 7946 0321", "020 7946 0321", "0044 20 7946 0321"],
    "+44 (0)20 7946 0321": ["+442079460321", "(020) 7946 0321"],
}
STAYS = {
    "4471": ["$44.71", "44,71", "4.471", ".4471", "4471.5", "5500 4471 9921", "4,471,000", "44, 71", "44:71", "44\n71"],
    "2026": ["2026-03-02", "02/03/2026", "v1.2026"],
    "44-71": ["$44.71", "44-71-9"],
    "77310442": ["7731.0442", "| 7731 | 0442 |", "- 7731\n- 0442", "7731, 0442"],
    "123-0142": ["(555) 123-0142", "555-123-0142"],
    "1111 1111": ["4111 1111 1111 2222", "4111\n  1111 1111"],
    "1250.75": ["125075", "12507.5", "1250.755", "11,250.75"],
    "Gate 4471": ["Gate 4471.50", "Gate 4471-2"],
    "555-014-2291": ["15550142291", "+155501422917", "+15550142291.50", "555-014-2291/9000", "5550142291,50"],
    "550142291": ["+15550142291", "550142291x12ab", "0,550142291"],
    "2500000": ["+12500000", "2500000/1234567", "2 500 000,123 456 7"],
    "+1 555 014 2291": ["+33 555 014 2291", "95550142291", "0.5550142291", "555-014-2291-7"],
    "+45 3212 3456": ["Order 32123456"],
}


def test_numbers_as_people_write_them():
    assert [(typed, text) for typed in GOES for text in GOES[typed] if not Phrase(typed).is_in(text)] == []
    assert [(typed, text) for typed in STAYS for text in STAYS[typed] if Phrase(typed).is_in(text)] == []


def test_a_number_is_found_after_a_near_miss_and_in_little_time():
    assert Phrase("4471").redact("4471.50 for 4471") == "4471.50 for erased"
    assert not Phrase("1111 1111").is_in("1111 " * 2000 + " " * 100_000)


def test_the_offsets_of_recorded_erasures_mean_what_they_meant():
    text = "Straße\u200b №½: Zoë's 44\u201371"
    assert folded(text) == "strasse no1 2  zoe s 44 71"
    assert len(punctuated(text)) == len(folded(text))
