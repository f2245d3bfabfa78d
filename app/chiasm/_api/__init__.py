"""The public functions that do one step each, most of them from files to files."""
