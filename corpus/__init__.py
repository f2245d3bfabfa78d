"""Checks and selection of parallel text, word links and word alignment."""
