"""Feed-forward networks that rescore n-best lists."""
