"""The inspector and the HTTP APIs."""

HOST, PORT = "127.0.0.1", 8765
MAX_REQUESTS = 32
