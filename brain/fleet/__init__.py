"""The Redis keys and files that a fleet's workers use, and that an erasure has to clear."""
