"""Count the work that a call does, which unlike its time is the same on every machine."""

import cProfile
import random

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]


def calls_made_by(work):
    """Count the function calls, built-in ones and queries included."""
    profile = cProfile.Profile()
    profile.runcall(work)
    return sum(entry.callcount for entry in profile.getstats())


def assert_linear(prepare, size=12):
    """Check that doubling the size doubles the extra work, where a square would quadruple it.

    `prepare(n)` returns the call to count. The first is a warm-up, for imports.
    """
    prepare(2)()
    small, middle, large = (calls_made_by(prepare(size * factor)) for factor in (1, 2, 4))
    assert large - middle < 2.5 * max(middle - small, small / 10), (small, middle, large)


def sentences(count, seed="", words=5):
    """Invent lines that share no word by more than chance. Each count has its own, so that no cache knows them."""
    chance = random.Random(f"{seed}{count}")
    return [" ".join("".join(chance.choices(SYLLABLES, k=4)) for _ in range(words)) for _ in range(count)]


def bullets(lines):
    return "".join(f"- {line}\n" for line in lines)
