"""Ctrl-C and fork, while other code is inside a search."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event, Thread

import pytest

from chiasm import Lattice, _native
from chiasm.base.lazy import cached_property

from support.tiny import example_lines, tiny_model

INTERRUPTED = """
import signal, sys, chiasm
translator = chiasm.Translator.from_grammar(sys.argv[1], {{"F": 1}}, goal="X")
endless = translator._pipeline.pair('a ' * 100, 'c ' + 'b ' * 100)
signal.signal(signal.SIGALRM, signal.default_int_handler)
try:
    signal.setitimer(signal.ITIMER_REAL, 0.5)
    {call}
except KeyboardInterrupt:
    print("interrupted")
"""


@pytest.mark.parametrize(
    "call",
    [
        "translator.translate(endless)",
        "list(translator.translate_all([endless] * 4, threads=2))",
        "translator.tune([endless] * 4, [['x'] * 4], threads=2)",
    ],
)
@pytest.mark.posix
def test_a_signal_ends_a_search_that_would_not_end(call, write):
    """The last word is never matched, after the gaps have tried each way to split the others."""
    gaps = " ".join(f"[X,{n}]" for n in range(1, 7))
    rules = f"[X] ||| a ||| b\n[X] ||| [X,1] [X,2] ||| [1] [2]\n[X] ||| {gaps} ||| {gaps} c\n"
    command = [sys.executable, "-c", INTERRUPTED.format(call=call), write("grammar", rules)]
    assert subprocess.check_output(command, text=True, timeout=120) == "interrupted\n"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return tiny_model(tmp_path_factory.mktemp("tiny"), 100)


def test_each_stage_heeds_a_cancellation(model):
    decoder, segment = model._pipeline.search.decoder, model._pipeline.analyse("Je suis là.")
    forest, cancellation = decoder.parse(segment), _native.Cancellation()
    cancellation.cancel()
    with ThreadPoolExecutor(1, initializer=cancellation.watch) as pool:
        for stage in (
            lambda: decoder.parse(segment),
            lambda: forest.parse_target(Lattice.of(["a"]).native(), _native.Guide()),
            lambda: forest.unroll(0),
            lambda: forest.cube_prune(decoder._scorer, 10, 0, False),
            lambda: _native.KBestList(forest, 10, True),
            lambda: _native.forest_arrays(forest),
        ):
            with pytest.raises(RuntimeError, match="cancelled"):
                pool.submit(stage).result()
            stage()


def holds_in_a_child(check):
    if not (child := os.fork()):
        try:
            signal.alarm(60)  # It kills a child that hangs.
            os._exit(0 if check() else 1)
        finally:
            os._exit(2)
    return os.waitpid(child, 0)[1] == 0


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.posix
def test_children_translate_though_threads_were_searching(model):
    lines, stop = example_lines("fr")[:100], Event()
    expected = model.translate(lines[0])

    def drain():
        while not stop.is_set():
            list(model.translate_all(lines, threads=4))

    (thread := Thread(target=drain)).start()
    try:
        assert all(
            holds_in_a_child(lambda: model.translate(lines[0]) == expected) for _ in range(100)
        )
    finally:
        stop.set()
        thread.join()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.posix
def test_a_fork_waits_for_a_lazy_attribute():
    begun, forking = Event(), Event()

    class Lazy:
        @cached_property
        def maker(self):
            begun.set()
            forking.wait()
            return os.getpid()

    lazy, parent = Lazy(), os.getpid()
    os.register_at_fork(before=forking.set)
    Thread(target=lambda: lazy.maker).start()
    begun.wait()
    assert holds_in_a_child(lambda: lazy.maker == parent)
