"""Consolidation with a model: it suggests operations, code checks them, and the gate judges them."""
