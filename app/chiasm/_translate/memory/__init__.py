"""The translation memory: corrections from `update`, and the corpus's own pairs."""
