"""The process that stays running for a workspace, so that a hook need not wait for imports and a cold index.

`client` reaches it, `server` is its loop, and `brain.cli.resident` is its entry point.
"""
