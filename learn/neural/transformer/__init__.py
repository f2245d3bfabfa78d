"""A small Transformer that proposes and rescores translations. Only this folder imports torch."""
