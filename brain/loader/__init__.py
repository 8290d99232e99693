"""Choosing the lines that matter, and fitting them to a budget."""
