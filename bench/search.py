"""Model score against time, on one grammar, language model and set of weights."""

import lzma
import statistics
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from measure import Argument, Bench, Cost, chiasm, measure, report

POP_LIMITS = 10, 30, 50, 80, 100, 200
ROUNDS = 5
GOOD_SCORE = -15.4830
# Moses counts one more glue rule, and the two sentence markers as words.
MOSES_OFFSET = 2.13712

PEERS_POP_LIMITS = {"Moses2": (10, 30, 50, 100, 200), "cdec": (30, 200)}

Curve = dict[int, tuple[float, float]]


@dataclass(frozen=True)
class Peers:
    cdec: Path | None
    moses2: Path | None
    moses_ini: Path | None


def run(bench: Bench, peers: Peers) -> None:
    model, text = _unpacked(bench), bench.shared / "data/multi30k/tok/test.de"
    output = bench.work / "search.nbest"
    for name in "grammar", "lm.arpa":
        chiasm("pack", model / name, "-o", model / f"{name}.packed", output=output)

    def ours(python: Argument, pops: int) -> tuple[Cost, float]:
        system = "--grammar", model / "grammar.packed", "--lm", model / "lm.arpa.packed"
        settings = "--weights", model / "weights", "--max-span", 15, "--pop-limit", pops
        options = "--format", "nbest", "--threads", 1
        cost = chiasm("translate", text, *system, *settings, *options, output=output, python=python)
        return cost, _mean_score(output, "|||", 3)

    def cdec(pops: int) -> tuple[Cost, float]:
        options = "-c", "cdec.ini", "-w", "weights", "--cubepruning_pop_limit", pops, "-k", 1
        # Unless quiet, cdec spends time on statistics of every forest.
        cost = measure(peers.cdec, *options, "--quiet", "-i", text, output=output, folder=model)
        return cost, _mean_score(output, "|||", 3)

    def moses2(pops: int) -> tuple[Cost, float]:
        options = "-f", peers.moses_ini or "moses.ini", "-cube-pruning-pop-limit", pops
        # An n-best list, even of one, would make Moses2 keep every recombined hypothesis.
        listing = "-output-hypo-score", "-threads", 1, "-i", text
        cost = measure(peers.moses2, *options, *listing, output=output, folder=model)
        return cost, _mean_score(output, " ", 0) - MOSES_OFFSET

    decoders = {name: partial(ours, python) for name, python in bench.releases.items()}
    decoders |= {"Moses2": moses2} if peers.moses2 else {}
    decoders |= {"cdec": cdec} if peers.cdec else {}
    points = [(n, p) for p in POP_LIMITS for n in decoders if p in PEERS_POP_LIMITS.get(n, [p])]
    # In rounds, so that a busy minute on the machine neither bends a curve nor favours a decoder.
    rounds = [[decoders[name](pops) for name, pops in points] for _ in range(ROUNDS)]
    curves: dict[str, Curve] = {name: {} for name in decoders}
    for (name, pops), *runs in zip(points, *rounds, strict=True):
        cost, score = sorted(runs, key=lambda run: run[0].cpu_seconds)[ROUNDS // 2]
        curves[name][pops] = cost.cpu_seconds, score
        report(f"{name}, pop limit {pops}", f"{score:.4f}; {cost.cpu}")
    ours_first, *others = (f"{name}: {_time_to_good(curve)}" for name, curve in curves.items())
    report(f"a mean score of {GOOD_SCORE}", ours_first, "; ".join(others))
    plot(curves, bench.work / "search.svg")


def _unpacked(bench: Bench) -> Path:
    folder = bench.work / "fixed-model"
    folder.mkdir(exist_ok=True)
    for path in (bench.shared / "fixed-model").iterdir():
        content = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
        (folder / path.name.removesuffix(".xz")).write_bytes(content)
    return folder


def _mean_score(output: Path, separator: str, field: int) -> float:
    lines = output.read_text("utf-8").splitlines()
    return statistics.mean(float(line.split(separator)[field]) for line in lines)


def _time_to_good(curve: Curve) -> str:
    times = [time for time, score in curve.values() if score >= GOOD_SCORE]
    return f"{min(times):.2f} CPU s" if times else "not reached"


def plot(curves: dict[str, Curve], path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 3.8), layout="constrained")
    axes = figure.subplots()
    for name, curve in curves.items():
        (line,) = axes.plot(*zip(*curve.values(), strict=True), "o-", markersize=4, label=name)
        style = {"textcoords": "offset points", "fontsize": 7, "color": line.get_color()}
        for pops, point in curve.items():
            outside = (-13, 0) if pops < 100 else (-2, 4)  # The baseline's curve is close below.
            axes.annotate(str(pops), point, outside if name == "chiasm" else (3, -9), **style)
    axes.axhline(GOOD_SCORE, color="grey", linestyle=":", linewidth=1)
    axes.set(xscale="log", xlabel="CPU seconds", ylabel="mean model score")
    axes.xaxis.set(major_formatter="{x:g}", minor_formatter="{x:g}")
    axes.legend(title="Points are pop limits", loc="lower right")
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "chiasm"}):
        figure.savefig(path, metadata={"Date": None})
