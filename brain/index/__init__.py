"""Derived state in SQLite. It can be deleted at any time, and comes back the same."""
