"""The figures of docs/small-languages.md: small corpora, and pronunciations."""

import statistics
from pathlib import Path

import systems
from measure import Argument, Bench, Cost, report, write_lines

import chiasm
from chiasm.base.files import read_lines

# One in this many lines of each development set is tuned on. Bambara's is half its training text.
LANGUAGES = {"es-hch": 1, "es-shp": 1, "es-bzd": 1, "fr-bam": 7}
LEXICONS = "fre", "ady", "gre", "ice", "ita", "khm"


def languages(bench: Bench, seeds: int) -> None:
    for name, step in LANGUAGES.items():
        folder, sides = bench.shared / "data/small" / name, name.split("-")
        train, dev, test = ([folder / f"{p}.{s}" for s in sides] for p in ("train", "dev", "test"))
        dev = [write_lines(bench.work / path.name, [*read_lines(path)][::step]) for path in dev]
        references, chrfs = list(read_lines(test[1])), []
        for seed in range(seeds):
            options = "--dev", *dev, "--metric", "chrf", "--seed", seed
            cost, output = _run(bench, name, test[0], *train, *options)
            scores = chiasm.evaluate(output, [references])
            length = sum(map(len, output)) / sum(map(len, references))
            found = (
                f"chrF {scores.chrf:.2f}, chrF++ {scores.chrf_plus_plus:.2f}, length {length:.2f}"
            )
            report(f"{name}, seed {seed}", f"{found}; {cost.wall}")
            chrfs.append(scores.chrf)
        if seeds > 1:
            report(name, f"chrF {statistics.mean(chrfs):.2f} ± {statistics.stdev(chrfs):.2f}")


def pronunciations(bench: Bench) -> None:
    folder = bench.shared / "data/pronunciations"
    for name in LEXICONS:
        dev, test = (_columns(bench, folder / f"{name}.{part}.tsv") for part in ("dev", "test"))
        options = "--dev", *dev, "--unit", "source-char", "--metric", "exact"
        cost, output = _run(bench, name, test[0], folder / f"{name}.train.tsv", *options)
        exact = chiasm.evaluate(output, [list(read_lines(test[1]))], tokenize="none").exact
        report(name, f"{100 - exact:.1f}% of words wrong; {cost.wall}")


def _run(bench: Bench, name: str, test: Path, *arguments: Argument) -> tuple[Cost, list[str]]:
    cost = systems.train(bench, model := bench.work / name, *arguments, "--preset", "best")
    return cost, list(read_lines(systems.translate(bench, model, test, 2)[1]))


def _columns(bench: Bench, path: Path) -> list[Path]:
    columns = zip(*(line.split("\t") for line in read_lines(path)), strict=True)
    return [write_lines(bench.work / f"{path.stem}.{n}", c) for n, c in enumerate(columns)]
