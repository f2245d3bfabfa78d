"""Measures exact matches, near matches, `update` and confidence on a localiser's catalogues.

Each part scores new/. With `memory-dev` it scores files held out of memory/, for making choices.
"""

import shutil
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from random import Random

import numpy as np
from measure import Bench, report
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import extractOne
from sacrebleu import corpus_chrf, sentence_chrf

import chiasm
from chiasm.formats.pairs import read_pairs
from chiasm.formats.parallel_text import Pair
from chiasm.formats.tmx import tmx_of

HELD_OUT = "allauth", "cms"


def run(bench: Bench, preset: str, is_dev: bool = False) -> None:
    for language in "de", "pl":
        stored, new = _split(bench.shared / "data/catalogues" / language, is_dev)
        model = _trained(bench.work / f"memory-{language}", stored, language, preset)
        found = list(model.translate_all([pair.source for pair in new]))
        report(f"{language}: exact matches", _exact_matches(model, stored))
        report(f"{language}: 85% alike", _near_matches(found, stored, new))
        for row in _confidence(found, new):
            report(f"{language}: confidence", row)
        report(f"{language}: update", _update(model, stored, new, language, preset))


def _split(folder: Path, is_dev: bool) -> tuple[list[Path], list[Pair]]:
    stored, new = sorted(folder.glob("memory/*.po")), sorted(folder.glob("new/*.po"))
    if is_dev:
        new = [path for path in stored if path.name.startswith(HELD_OUT)]
    # A plural's later forms would repeat its source.
    firsts = [p for p in _pairs(new) if not p.context.form]
    return [path for path in stored if path not in new], firsts


def _pairs(paths: Sequence[Path]) -> list[Pair]:
    pairs = (pair for path in paths for pair in read_pairs(path, (None, None), "utf-8").pairs)
    return [pair for pair in pairs if pair.source.strip() and pair.target.strip()]


def _trained(
    path: Path, files: Sequence[Path], language: str, preset: str, more: Sequence[Pair] = ()
) -> chiasm.Model:
    shutil.rmtree(corpus := path.with_suffix(".corpus"), ignore_errors=True)
    corpus.mkdir()
    for file in files:
        shutil.copy(file, corpus)
    if more:
        (corpus / "more.tmx").write_bytes(tmx_of(more, ("en", language)))
    return chiasm.train(corpus, output=path, preset=preset, drop_updates=True)


def _exact_matches(model: chiasm.Model, stored: Sequence[Path]) -> str:
    """A string with several stored translations can come back as only one of them."""
    pairs = _pairs(stored)
    sample, known = Random(0).sample(pairs, 1000), {pair[:2] for pair in pairs}
    searching, start = replace(model._pipeline, memory=None), time.process_time()
    texts = [model.translate(pair.source).text for pair in sample]
    middle = time.process_time()
    for pair in sample:
        searching.translate(pair.source)
    count = sum((pair.source, text) in known for pair, text in zip(sample, texts, strict=True))
    stripped = {(source.strip(), target.strip()) for source, target in known}
    inner = sum(
        (p.source.strip(), t.strip()) in stripped for p, t in zip(sample, texts, strict=True)
    )
    seconds = f"{middle - start:.2f} CPU s against {time.process_time() - middle:.2f} for searches"
    return f"{count:,} of 1,000 come back as stored, {inner:,} but for edge spaces, in {seconds}"


def _near_matches(
    found: Sequence[chiasm.Translation], stored: Sequence[Path], new: Sequence[Pair]
) -> str:
    pairs, rows = _pairs(stored), []
    sources, alike = [pair.source for pair in pairs], Levenshtein.normalized_similarity
    for ours, pair in zip(found, new, strict=True):
        if nearest := extractOne(pair.source, sources, scorer=alike, score_cutoff=0.85):
            rows.append((ours.text, pairs[nearest[2]].target, pair.target, nearest[1]))

    def scores(rows: Sequence[tuple[str, str, str, float]]) -> str:
        ours, theirs, wanted, _ = zip(*rows, strict=True)
        return f"chrF {_chrf(ours, wanted):.1f} against {_chrf(theirs, wanted):.1f} on {len(rows)}"

    return f"{scores(rows)}; without equal sources, {scores([r for r in rows if r[3] < 1])}"


def _confidence(found: Sequence[chiasm.Translation], new: Sequence[Pair]) -> Iterator[str]:
    scores = [sentence_chrf(t.text, [p.target]).score for t, p in zip(found, new, strict=True)]
    usable, chances = np.array(scores) >= 50, np.array([t.confidence for t in found])
    searched = np.array([not t.matches for t in found])
    areas = _area(chances, usable), _area(chances[searched], usable[searched])
    yield "area under the ROC curve {:.3f}; without exact matches {:.3f}".format(*areas)
    for low, high in pairwise([0, 0.2, 0.4, 0.6, 0.8, 1.01]):
        own = (low <= chances) & (chances < high)
        yield f"{own.sum()} lines near {chances[own].mean():.2f}: {usable[own].mean():.2f} usable"


def _area(chances: np.ndarray, usable: np.ndarray) -> float:
    return float(np.sign(chances[usable, None] - chances[~usable]).mean() + 1) / 2


def _update(
    model: chiasm.Model, stored: Sequence[Path], new: Sequence[Pair], language: str, preset: str
) -> str:
    """Adds every other entry, and scores the rest."""
    added, rest = new[::2], new[1::2]

    def score(model: chiasm.Model) -> float:
        found = model.translate_all([pair.source for pair in rest])
        return _chrf([t.text for t in found], [pair.target for pair in rest])

    before = score(model)
    updated = score(model.update([p.source for p in added], [p.target for p in added]))
    retrained = score(_trained(model.path.with_name("retrained"), stored, language, preset, added))
    return f"chrF {before:.2f} before, {updated:.2f} updated, {retrained:.2f} retrained"


def _chrf(texts: Sequence[str], references: Sequence[str]) -> float:
    return corpus_chrf(texts, [references]).score
