"""Doors for the agents that people already run. Each leads to the same gate."""
