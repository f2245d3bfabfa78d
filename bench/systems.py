"""Whole systems: training, translating, starting up, and threads."""

import json
import os
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from measure import Argument, Bench, Cost, chiasm, report, write_lines


def multi30k(bench: Bench, preset: str) -> None:
    data, model = bench.shared / "data/multi30k/tok", bench.work / f"multi30k-{preset}"
    corpus = data / "train.de", data / "train.en", "--dev", data / "dev.de", data / "dev.en"
    options = "--tokenized", "--preset", preset
    test = data / "test.de", data / "test.en", "--tokenize", "none"
    _compare(bench, model, [*corpus, *options], *test, rounds=5)

    (one, output), (two, other) = (translate(bench, model, data / "test.de", n) for n in (1, 2))
    same = "the same" if output.read_bytes() == other.read_bytes() else "DIFFERENT"
    report("two threads against one", f"{one.wall_seconds / two.wall_seconds:.2f} times; {same}")


def raw_multi30k(bench: Bench, preset: str) -> None:
    """Also the commands whose speed is a goal."""
    data, model = bench.shared / "data/multi30k/raw", bench.work / f"raw-{preset}"
    corpus = data / "train.de", data / "train.en", "--dev", data / "dev.de", data / "dev.en"
    _compare(
        bench, model, [*corpus, "--preset", preset], data / "test.de", data / "test.en", rounds=5
    )
    sides, output = [data.with_name("tok") / f"train.{n}" for n in ("de", "en")], bench.work / "out"
    chiasm("align", *sides, output=(links := bench.work / "links"))
    tokenizing, extracting = [], []
    for python, own in _models(bench, model).items():
        run = partial(chiasm, output=output, python=python)
        tokenizing.append(run("tokenize", "-m", own, corpus[0]).cpu)
        extracting.append(run("extract", *sides, links, "-o", os.devnull).wall)
    report("tokenize -m", *tokenizing)
    report("extract", *extracting)


def europarl(bench: Bench, preset: str) -> None:
    data, model = bench.shared / "data/europarl-fr-en", bench.work / f"europarl-{preset}"
    training = *europarl_files(bench), "--preset", preset
    _compare(bench, model, training, data / "test.fr", data / "test.en", rounds=1)


def europarl_files(bench: Bench) -> tuple[Path, Path, str, Path, Path]:
    data = bench.shared / "data/europarl-fr-en"
    return data / "train.fr.xz", data / "train.en.xz", "--dev", data / "dev.fr", data / "dev.en"


def _compare(
    bench: Bench,
    model: Path,
    training: Sequence[Argument],
    text: Path,
    reference: Path,
    *scoring: str,
    rounds: int,
) -> None:
    """Each release trains its own model. They take turns, so a busy minute slows them alike."""
    models, trained = _models(bench, model), []
    for python, own in models.items():
        cost = train(bench, own, *training, python=python)
        trained.append(f"{cost.wall}; {sum(f.stat().st_size for f in own.iterdir()) / 1e6:.0f} MB")
    report(f"train {model.name}", *trained)

    first = write_lines(bench.work / "first.txt", text.read_text("utf-8").splitlines()[:1])
    for lines, turns in (text, rounds), (first, 5):
        runs = [
            [translate(bench, m, lines, python=p) for p, m in models.items()] for _ in range(turns)
        ]
        least = [min(own, key=lambda run: run[0].cpu_seconds) for own in zip(*runs, strict=True)]
        if lines == first:
            report(
                "start, translate a line and exit", *(f"{c.wall_seconds:.2f} s" for c, _ in least)
            )
        else:
            scores = (
                f"BLEU {bleu(bench, out, reference, *scoring):.2f}; {c.cpu}" for c, out in least
            )
            report(f"translate {text.name}", *scores)


def _models(bench: Bench, model: Path) -> dict[Argument, Path]:
    models = model, model.with_name(f"{model.name}-baseline")
    return dict(zip(bench.releases.values(), models, strict=False))


def train(
    bench: Bench, model: Path, *arguments: Argument, python: Argument = sys.executable
) -> Cost:
    options = "-o", model, "--threads", 2
    return chiasm("train", *arguments, *options, output=bench.work / "train", python=python)


def translate(
    bench: Bench,
    model: Path,
    text: Path,
    threads: int = 1,
    *more: Argument,
    python: Argument = sys.executable,
) -> tuple[Cost, Path]:
    output = bench.work / f"{model.name}.{text.stem}.{threads}"
    arguments = "-m", model, text, "--threads", threads, *more
    return chiasm("translate", *arguments, output=output, python=python), output


def bleu(bench: Bench, output: Path, reference: Path, *options: str) -> float:
    chiasm("evaluate", output, reference, "--json", *options, output=bench.work / "scores")
    return json.loads((bench.work / "scores").read_bytes())["bleu"]
