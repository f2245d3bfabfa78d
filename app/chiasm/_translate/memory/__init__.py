"""The translation memory: the corpus's own pairs, and corrections from `update`."""
