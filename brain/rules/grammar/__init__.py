"""The grammar of rule lines. A line is understood only if every word of it is accounted for."""
