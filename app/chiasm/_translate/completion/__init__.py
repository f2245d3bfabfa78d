"""Completes a translation that somebody has begun to type."""
