"""Documents, each read as units of text and written back with their translations."""
