"""Forests of derivations, and inside-outside over them."""
