"""A real `chiasm serve` on a free port of loopback, for the tests of the API and of the page."""

import re
import signal
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def serving(*arguments):
    with running(*arguments) as (_, address):
        yield address


@contextmanager
def running(*arguments, port=0):
    """Gives the server's process and address. It must stop cleanly, having logged no fault."""
    command = [sys.executable, "-m", "chiasm", "serve", *map(str, ["--port", port, *arguments])]

    def heed_interrupts():
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # A background job inherits "ignore".

    options = {"stderr": subprocess.PIPE, "text": True, "preexec_fn": heed_interrupts}
    with subprocess.Popen(command, **options) as server:
        try:
            addresses = (re.search(r"http\S+", line) for line in server.stderr)
            yield server, next(filter(None, addresses))[0]
        finally:
            server.send_signal(signal.SIGINT)
        assert "Traceback" not in server.stderr.read()
    assert server.returncode in (0, 130)  # The second if it took a while to stop.
