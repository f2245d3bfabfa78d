"""A real `chiasm serve` on a free port of loopback, for the tests of the API and of the page."""

import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager


def heed_interrupts():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A background job inherits "ignore".


# Windows sends Ctrl-C only to a whole console, so there a process is ended instead.
IS_POSIX = os.name == "posix"
INTERRUPTIBLE = {"preexec_fn": heed_interrupts} if IS_POSIX else {}
KILLED = -9 if IS_POSIX else 9  # The status after `os.kill(pid, 9)`.


@contextmanager
def serving(*arguments):
    with running(*arguments) as (_, address):
        yield address


@contextmanager
def running(*arguments, port=0):
    """Gives the server's process and address. It must stop cleanly, having logged no fault."""
    command = [sys.executable, "-m", "chiasm", "serve", *map(str, ["--port", port, *arguments])]
    options = {"stderr": subprocess.PIPE, "encoding": "utf-8", **INTERRUPTIBLE}
    with subprocess.Popen(command, **options) as server:
        try:
            addresses = (re.search(r"http\S+", line) for line in server.stderr)
            yield server, next(filter(None, addresses))[0]
        finally:
            server.send_signal(signal.SIGINT if IS_POSIX else signal.SIGTERM)
        assert "Traceback" not in server.stderr.read()
    assert server.returncode in (0, 130) or not IS_POSIX  # 130 if it took a while to stop.
