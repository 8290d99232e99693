"""The page on which a person reads, corrects and audits the memory. It is rendered here, and has no script."""
