"""The messages that no model or person has read, and the lines that they may outdate. Nothing here writes."""
