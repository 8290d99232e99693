"""Merge what two clones did, entry by entry, and ask the gate again."""
