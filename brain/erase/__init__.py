"""Erase something from the memory, its history and everything derived from them."""
