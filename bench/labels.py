"""The figures of docs/labels.md: BLEU and cost with each kind of label, and their entropy."""

import statistics
import subprocess
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from functools import partial
from itertools import islice, product
from pathlib import Path
from unittest.mock import patch

import conllu
import numpy as np
import quality
from measure import Bench, report, write_lines

from chiasm._train import building
from chiasm.corpus.parses import constituents
from chiasm.grammar.extract.labels import UNLABELLED, SpanLabels, label_names, syntactic_labels
from chiasm.learn.induce.labels import induced_labels
from chiasm.text.encoded import Text, spellings

COUNT, WIDTH = 25, 10
KINDS = "one label", f"{COUNT} random", "parts of speech", f"{COUNT} induced", "trees"


def run(bench: Bench, spacy: Path | None) -> None:
    """Without `spacy`, the trees of an earlier run must be in the work folder."""
    for name, corpus in islice(quality.CORPORA.items(), 2):
        target, trees = corpus.files(bench, "train")[1], bench.work / f"{corpus.source}-en.conllu"
        if spacy:
            with target.open("rb") as lines, trees.open("wb") as parsed:
                command = spacy, Path(__file__).with_name("parse.py")
                subprocess.run(command, stdin=lines, stdout=parsed, check=True)
        with trees.open(encoding="utf-8") as file:
            write_lines(trees.with_suffix(".tags"), map(_flat, conllu.parse_incr(file)))
        _entropies(name, Text.read(target), trees)
        with ProcessPoolExecutor(2, max_tasks_per_child=1) as pool:
            jobs = zip(*product(quality.SEEDS, KINDS), strict=True)
            runs = [*pool.map(partial(_run, bench, corpus, trees), *jobs)]
        for number, kind in enumerate(KINDS):
            own = runs[number :: len(KINDS)]
            dev, test, training, translating = map(statistics.mean, zip(*own, strict=True))
            spread = statistics.stdev(run[1] for run in own)
            scores = f"BLEU {dev:.2f} on dev, {test:.2f} ± {spread:.2f} on test"
            report(f"{name}, {kind}", f"{scores}; {training:.0f} + {translating:.1f} CPU s")


def _run(
    bench: Bench, corpus: quality.Corpus, trees: Path, seed: int, kind: str
) -> tuple[float, float, float, float]:
    """The two baselines take the place of induced labels."""
    options = {KINDS[0]: {}, "trees": {"trees": trees}}.get(kind, {"labels": COUNT})
    baseline = {KINDS[1]: _random, KINDS[2]: partial(_tags, trees.with_suffix(".tags"))}.get(kind)
    with patch.object(building, "induced_labels", baseline) if baseline else nullcontext():
        return quality.trained_and_tested(bench, corpus, seed, f"{kind} {seed}", **options)


def _random(text: Text, count: int, width: int, seed: int) -> SpanLabels:
    drawn = np.random.default_rng(seed).integers(count, size=(len(text.words), width))
    return SpanLabels(label_names(map(str, range(count))), (UNLABELLED + 1 + drawn).astype("u2"))


def _tags(flat_trees: Path, text: Text, _: int, width: int, seed: int) -> SpanLabels:
    """A span's label is the tags of its first and last words."""
    words = syntactic_labels(text, constituents(flat_trees, text, "the corpus"), 1)
    tags, size = words.table[:, 0].astype(int), len(words.names)
    pairs = np.column_stack([tags * size + np.roll(tags, -n) * (n > 0) for n in range(width)])
    kinds, table = np.unique(pairs, return_inverse=True)
    return SpanLabels(label_names(map(str, kinds)), (UNLABELLED + 1 + table).astype("u2"))


def _flat(words: conllu.TokenList) -> str:
    escaped = str.maketrans({"(": "-LRB-", ")": "-RRB-"})
    return " ".join(f"({word['xpos']} {word['form'].translate(escaped)})" for word in words)


def _entropies(name: str, text: Text, trees: Path) -> None:
    """H(tag | label) in bits, over the spans that are constituents."""
    parsed = syntactic_labels(text, constituents(trees, text, name), WIDTH)
    is_tag = np.array([own.isalpha() and own != "X" for own in spellings(parsed.names, 0)])
    tags = parsed.table[spans := is_tag[parsed.table]].astype(int)

    def entropy(values: np.ndarray) -> float:
        shares = np.unique(values, return_counts=True)[1] / len(values)
        return float(-shares @ np.log2(shares))

    found = [f"one label {entropy(tags):.2f}"]
    for kind, labeller in ("random", _random), ("induced", induced_labels):
        runs = [labeller(text, COUNT, WIDTH, seed).table[spans] for seed in quality.SEEDS]
        found.append(f"{kind} {np.mean([entropy(tags << 16 | z) - entropy(z) for z in runs]):.2f}")
    report(f"{name}, conditional entropy", "; ".join(found))
