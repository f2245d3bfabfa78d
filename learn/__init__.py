"""Tuning, neural rescoring, transliteration and grammar induction."""
