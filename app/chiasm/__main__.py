"""The `chiasm` program: the command line, and how its process ends."""

import gc
import os
import signal
import socket
import sys
import time
from contextlib import suppress
from io import TextIOWrapper
from threading import Thread

from chiasm._cli import INTERRUPTED, main
from chiasm.base.files import WINDOWS
from chiasm.base.output import discard_unfinished

# How long Ctrl-C waits for the work to unwind and tidy up after itself.
_GRACE_SECONDS = 0.4


def run() -> None:
    gc.set_threshold(20_000)  # Imports and vocabularies make many objects, and few are garbage.
    for stream in sys.stdout, sys.stderr:
        if WINDOWS and isinstance(stream, TextIOWrapper):  # A pipe would get the ANSI code page.
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    alarm, bell = socket.socketpair()
    bell.setblocking(False)
    signal.set_wakeup_fd(bell.detach())
    Thread(target=_end_after_interrupt, args=[alarm], daemon=True).start()
    # Commands put their systems here, where the check of an output's name finds their files.
    # Freeing their caches entry by entry would take up to a second.
    never_freed: list[object] = []
    try:
        # On Windows, click would take a sentence with * or ? for a pattern of file names.
        main(prog_name="chiasm", obj=never_freed, windows_expand_args=False)
    except SystemExit as stop:
        with suppress(OSError):
            sys.stdout.flush()
        _end(int(stop.code or 0))


def _end_after_interrupt(alarm: socket.socket) -> None:
    """Python raises KeyboardInterrupt only once a compiled call returns, which may take minutes."""
    while signal.SIGINT not in alarm.recv(1):
        pass
    time.sleep(_GRACE_SECONDS)
    _end(INTERRUPTED)


def _end(status: int) -> None:
    """Exits without waiting for threads that are still searching or reading standard input."""
    discard_unfinished()
    os._exit(status)


if __name__ == "__main__":
    run()
