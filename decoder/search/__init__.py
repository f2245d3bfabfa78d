"""Cube pruning, k-best lists, rescoring and minimum Bayes risk."""
