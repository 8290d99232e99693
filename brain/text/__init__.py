"""Plain text: normalising it, comparing it, and finding terms, dates and secrets in it."""
