"""Alignment of words, and of a document's sentences."""
