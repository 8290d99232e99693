"""Whether the memory still helps: receipts, feedback, checks, the sweep, drift and kill criteria."""
