"""The way from a line of text to its translations. `pipeline.py` is the place to start."""
