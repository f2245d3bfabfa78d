"""Tuning, by raising the expected score of n-best lists."""
