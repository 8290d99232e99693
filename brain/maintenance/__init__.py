"""Keep a workspace in order: the scheduler, watch, lint, doctor and stats."""
