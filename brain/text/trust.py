"""Rank the origins of a text by how far they are trusted."""

# Weakest first.
ORIGINS = ("untrusted", "inferred", "record", "stated", "hand")


def trust(origin: str) -> int:
    """Return the rank of an origin. Stated and record entries are equals: the newer replaces the older."""
    return ORIGINS.index("stated" if origin == "record" else origin)
