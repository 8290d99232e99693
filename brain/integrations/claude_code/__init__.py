"""Claude Code's settings and hooks. Every hook imports this package, so it imports nothing itself."""
