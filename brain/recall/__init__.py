"""Choose the lines that matter, and fit them to a budget."""
