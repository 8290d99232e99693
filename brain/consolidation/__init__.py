"""Turning observations into lines of documents."""
