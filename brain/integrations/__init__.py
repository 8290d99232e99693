"""Connect memory to the agents that people already run. Their edits all pass the same gate."""
