"""Runs everything that shares compiled state between threads, for the thread sanitiser to watch."""

from pathlib import Path
from tempfile import TemporaryDirectory

import chiasm
from chiasm.base.work import map_in_order

from support.tiny import example_lines, small_caches, tiny_model

THREADS, PAIRS = 4, 120


def main(folder):
    model = tiny_model(folder, PAIRS, THREADS)
    sources, targets = (example_lines(side)[PAIRS : PAIRS + 12] for side in ("fr", "en"))
    model.align(sources, targets, threads=THREADS)
    model.tune(sources[4:], [targets[4:]], threads=THREADS)
    chiasm.export(model, folder / "text", only_for=sources, threads=THREADS)
    source, target, grammar = (folder / "text" / name for name in ("source", "target", "grammar"))
    fixed = chiasm.Translator.from_grammar(grammar, model.weights, folder / "text" / "lm.arpa")

    for system in chiasm.load(model.path), fixed:

        def use(line, system=system):
            system.parse(line, system.nbest(line, 5, unique=True)[0].text)
            system.forest(line, with_lm=True).kbest(3)

        # Each line several times in a row, so that threads meet at the same entries of a cache.
        lines = [line for line in sources for _ in range(THREADS)]
        print(len(list(map_in_order(use, lines, THREADS))), "lines")
    chiasm.induce(source, target, folder / "induced", iterations=1, threads=THREADS)


with TemporaryDirectory() as name, small_caches(100_000):
    main(Path(name))
