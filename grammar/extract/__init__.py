"""Hiero rule extraction, for a whole grammar or on demand from a suffix array."""
