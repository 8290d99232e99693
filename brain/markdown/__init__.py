"""Markdown documents: parsing, operations and splicing. Nothing here touches the disk."""
