"""Connect coding agents to a workspace. Hooks import this package, so it imports nothing itself."""
