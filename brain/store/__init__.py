"""The disk: files, git, locks, the journal and open proposals."""
