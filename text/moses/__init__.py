"""Moses's fixed rules: for `tokenize` without a model, given links, and models of format 1."""
