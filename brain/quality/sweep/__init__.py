"""Find lines that a newer statement contradicts, and ask a person about each."""
