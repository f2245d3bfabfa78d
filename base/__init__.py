"""Errors, files, array files, threads and clusters; in C++, arenas, hashing and vocabularies."""
