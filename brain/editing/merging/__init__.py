"""Merging what two clones did: by entry, and with the gate asked again."""
