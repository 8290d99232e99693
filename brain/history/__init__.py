"""Tell who changed what, when and why, and take it back."""
