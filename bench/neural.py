"""The figures and the plot of docs/neural.md: BLEU against training time."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import systems
from measure import Bench, report
from quality import CORPORA

import chiasm
from chiasm._model.components import Transformer
from chiasm.base.files import read_lines

CORPUS = CORPORA["Multi30k into German, tokenised"]
RUNS = {
    **{preset: ("--preset", preset) for preset in ("fast", "default", "best")},
    **{f"neural-{minutes}": ("--neural-minutes", minutes) for minutes in (15, 45)},
}
PUBLISHED_BLEU = 41.02


def run(bench: Bench, preset: str) -> None:
    curves: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for name, options in RUNS.items():
        files = *CORPUS.files(bench, "train"), "--dev", *CORPUS.files(bench, "dev")
        cost = systems.train(bench, folder := bench.work / name, *files, "--tokenized", *options)
        report(f"train, {name}", cost.wall)
        for curve, score in scores(bench, folder):
            curves[curve].append((cost.wall_seconds / 60, score))
            report(f"{name}: {curve}", f"BLEU {score:.2f}")
    plot(curves, bench.work / "neural.svg")


def scores(bench: Bench, folder: Path) -> Iterator[tuple[str, float]]:
    test, stored = CORPUS.files(bench, "test")[0], chiasm.load(folder)._folder
    networks = Transformer.load(stored).value if Transformer.role in stored.files else None
    cost, output = systems.translate(bench, folder, test)
    report(f"translate on one thread, {folder.name}", cost.cpu)
    yield "--neural" if networks else "presets", CORPUS.bleu(bench, [*read_lines(output)], "test")
    if not networks:
        return
    forward, both = [], []
    for source in map(chiasm.load(folder)._pipeline.parts, read_lines(test)):
        found = networks.propose(source)
        columns = networks.scores(source, found)
        totals = np.add(columns["TransformerForward"], columns["TransformerBackward"])
        pieces = [len(networks.target.of(words)) + 1 for words in found]
        forward.append(" ".join(found[0]))
        both.append(" ".join(found[np.argmax(totals / pieces)]))
    yield "its two networks alone", CORPUS.bleu(bench, both, "test")
    yield "its forward network alone", CORPUS.bleu(bench, forward, "test")


def plot(curves: Mapping[str, Sequence[tuple[float, float]]], path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 3.8), layout="constrained")
    axes = figure.subplots()
    for name, curve in curves.items():
        axes.plot(*zip(*curve, strict=True), marker="o", markersize=4, label=name)
    for name, point in zip(RUNS, curves["presets"], strict=False):
        axes.annotate(name, point, (3, -10), textcoords="offset points", fontsize=8)
    axes.axhline(
        PUBLISHED_BLEU, color="grey", linestyle=":", label="published Transformer, on a GPU"
    )
    axes.set(xscale="log", xlabel="minutes of training on two cores", ylabel="test BLEU")
    axes.set_xticks([0.5, 1, 2, 5, 15, 45], ["0.5", "1", "2", "5", "15", "45"])
    axes.legend(fontsize=8)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "chiasm"}):
        figure.savefig(path, metadata={"Date": None})
