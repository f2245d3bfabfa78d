"""Feature weights, and the scoring of rules under them."""
