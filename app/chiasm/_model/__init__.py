"""A model's folder: opening it, and adding or removing pairs."""
