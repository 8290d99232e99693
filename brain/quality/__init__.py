"""Measure whether the memory still helps: receipts, feedback, the sweep, drift and kill criteria."""
