"""Tuning by k-best MIRA."""
