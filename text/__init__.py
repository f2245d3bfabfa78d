"""Sentences and their tokens: tokenising, casing, spacing, placeholders and compounds."""
