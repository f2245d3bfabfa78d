"""The figures of docs/quality.md: BLEU on each corpus, and what each technique adds and costs."""

import statistics
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any
from unittest.mock import patch

import systems
from measure import Bench, report, write_lines

import chiasm
from chiasm._train import building, presets
from chiasm.base.files import read_lines
from chiasm.corpus.align import aligner, model
from chiasm.decoder.system import POP_LIMIT
from chiasm.grammar.extract.bitext import Limits
from chiasm.text.compounds import CompoundSplitter

SEEDS = 0, 1, 2
EUROPARL_PAIRS = 100_000


@dataclass(frozen=True)
class Corpus:
    folder: str
    source: str
    tokenized: bool = False
    lowercase: bool = False
    target: str = "en"

    def files(self, bench: Bench, part: str) -> tuple[Path, Path]:
        folder = bench.shared / "data" / self.folder
        source, target = (folder / f"{part}.{side}" for side in (self.source, self.target))
        if source.exists():
            return source, target
        source, target = (
            write_lines(bench.work / path.name, islice(read_lines(f"{path}.xz"), EUROPARL_PAIRS))
            for path in (source, target)
        )
        return source, target

    def bleu(self, bench: Bench, output: list[str], part: str) -> float:
        references = [list(read_lines(self.files(bench, part)[1]))]
        tokenize = "none" if self.tokenized else "13a"
        return chiasm.evaluate(output, references, tokenize=tokenize, lowercase=self.lowercase).bleu


CORPORA = {
    "Multi30k German, tokenised": Corpus("multi30k/tok", "de", tokenized=True),
    "Tatoeba Chinese": Corpus("tatoeba-zh-en", "zh", lowercase=True),
    "Multi30k into German, tokenised": Corpus("multi30k/tok", "en", tokenized=True, target="de"),
    "Multi30k German": Corpus("multi30k/raw", "de"),
    "Multi30k French": Corpus("multi30k/raw", "fr"),
    f"Europarl French, {EUROPARL_PAIRS:,} pairs": Corpus("europarl-fr-en", "fr"),
}


def _default_without(**settings: Any) -> AbstractContextManager[Any]:
    rows = {kind: [replace(row[1], **settings)] * 3 for kind, row in presets.PRESETS.items()}
    return patch.dict(presets.PRESETS, rows)


# How to take each technique out of the default system, in the order that the table adds them.
REMOVALS: dict[str, Callable[[], AbstractContextManager[Any]]] = {
    "HMM alignment": lambda: patch.object(
        aligner, "estimate", lambda *counts, hmm: model.estimate(*counts, hmm=False)
    ),
    "shape features": lambda: patch.object(
        building, "Limits", lambda *sizes, shapes, **rest: Limits(*sizes, **rest)
    ),
    "compound splitting": lambda: patch.object(
        CompoundSplitter, "learn", lambda source, *_, **__: (None, source)
    ),
    "class model": lambda: _default_without(classes=False, pop_limit=POP_LIMIT),
    "networks": lambda: _default_without(networks=None),
    "sequence models": lambda: _default_without(sequences={}),
}


def corpora(bench: Bench, preset: str) -> None:
    for name, corpus in CORPORA.items():
        options = "--dev", *corpus.files(bench, "dev"), "--preset", preset
        options += ("--tokenized",) * corpus.tokenized
        folder = bench.work / "quality"
        training = systems.train(bench, folder, *corpus.files(bench, "train"), *options)
        cost, output = systems.translate(bench, folder, corpus.files(bench, "test")[0])
        score = corpus.bleu(bench, list(read_lines(output)), "test")
        report(f"{name}, {preset}", f"BLEU {score:.2f}; {training.wall}; {cost.cpu}")


def mixture(bench: Bench, preset: str) -> None:
    """A small corpus of the wanted kind beside a large general one."""
    multi30k, europarl = CORPORA["Multi30k French"], bench.shared / "data/europarl-fr-en"
    small, large, joined = [], [], []
    for side, path in zip(("fr", "en"), multi30k.files(bench, "train"), strict=True):
        ours = list(islice(read_lines(path), 2_000))
        theirs = list(islice(read_lines(europarl / f"train.{side}.xz"), 200_000))
        small.append(write_lines(bench.work / f"small.{side}", ours))
        large.append(write_lines(bench.work / f"large.{side}", theirs))
        joined.append(write_lines(bench.work / f"joined.{side}", ours + theirs))
    ways = {"Multi30k": small, "several corpora": [*small, "--corpus-files", *large]}
    for name, files in (ways | {"concatenated": joined, "Europarl": large}).items():
        options = "--dev", *multi30k.files(bench, "dev"), "--preset", preset
        cost = systems.train(bench, folder := bench.work / "mixture", *files, *options)
        _, output = systems.translate(bench, folder, multi30k.files(bench, "test")[0], 2)
        score = multi30k.bleu(bench, list(read_lines(output)), "test")
        report(name, f"BLEU {score:.2f}; {cost.wall}")


def techniques(bench: Bench, preset: str) -> None:
    for name, corpus in islice(CORPORA.items(), 2):
        for kept, added in enumerate(["none", *REMOVALS]):
            with ExitStack() as removed:
                for removal in list(REMOVALS.values())[kept:]:
                    removed.enter_context(removal())
                seeds = SEEDS if presets.PRESETS["medium"][1].networks else SEEDS[:1]
                runs = [trained_and_tested(bench, corpus, seed, "quality") for seed in seeds]
            dev, test, training, translating = map(statistics.mean, zip(*runs, strict=True))
            spread = statistics.stdev(run[0] for run in runs) if runs[1:] else 0
            scores = f"BLEU {dev:.2f} ± {spread:.2f} on dev, {test:.2f} on test"
            report(f"{name}, + {added}", f"{scores}; {training:.0f} + {translating:.1f} CPU s")


def trained_and_tested(
    bench: Bench, corpus: Corpus, seed: int, name: str, **options: Any
) -> tuple[float, float, float, float]:
    """BLEU on the development and test sets, and the CPU seconds to train and to translate."""
    start, dev = time.process_time(), corpus.files(bench, "dev")
    sides, folder = corpus.files(bench, "train"), bench.work / name
    trained = chiasm.train(
        *sides, folder, dev=dev, tokenized=corpus.tokenized, seed=seed, threads=1, **options
    )
    middle = time.process_time()
    output = [trained.translate(line).text for line in read_lines(corpus.files(bench, "test")[0])]
    end = time.process_time()
    dev_bleu = chiasm.info(folder)["training"]["dev_bleu"]
    return dev_bleu, corpus.bleu(bench, output, "test"), middle - start, end - middle
