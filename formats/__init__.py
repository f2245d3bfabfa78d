"""The formats of users' files, one module each."""
