"""Syncing with a git remote."""
