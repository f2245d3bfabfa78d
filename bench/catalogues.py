"""Trains on a localiser's catalogues, fills emptied copies of others, and checks the result."""

import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

from measure import Bench, report
from sacrebleu import corpus_chrf

import chiasm
from chiasm.formats.pairs import read_pairs
from chiasm.formats.parallel_text import Pair

# This pattern is the check's own, so that it does not share the product's blind spots.
CODE = re.compile(r"%\(\w+\)[sd]|%[sd]|\{\w*\}|</?\w[^<>]*>|&\w+;|\A\s+|\s+\Z")
STRINGS = re.compile(r'(?m)^(msgstr(?:\[\d\])?) ".*"(?:\n".*")*')


def run(bench: Bench, preset: str) -> None:
    for language in "de", "pl":
        data = bench.shared / "data/catalogues" / language
        model = chiasm.train(data / "memory", output=bench.work / language, preset=preset)
        scored(bench, model, data / "new")


def scored(bench: Bench, model: chiasm.Model, folder: Path) -> list[Pair]:
    """Reports on the folder's catalogues, and returns the first form of each translated entry."""
    pairs = [pair for path in sorted(folder.glob("*.po")) for pair in filled(bench, model, path)]
    damaged = sum(_codes(ours.source) != _codes(ours.target) for ours, _ in pairs)
    firsts = [pair for pair in pairs if not pair[0].context.form]
    figures = f"chrF {chrf(firsts):.2f} on {len(firsts):,} entries; {damaged} damaged"
    report(model.path.name, figures)
    return [theirs for _, theirs in firsts]


def chrf(pairs: list[tuple[Pair, Pair]]) -> float:
    ours, theirs = ([" ".join(p.target.split()) for p in side] for side in zip(*pairs, strict=True))
    return corpus_chrf(ours, [theirs]).score


def filled(bench: Bench, model: chiasm.Model, path: Path) -> list[tuple[Pair, Pair]]:
    """The model's pair and the translator's, for each entry that people translated."""
    header, entries = path.read_text("utf-8").split("\n\n", 1)
    empty, output = bench.work / "empty.po", bench.work / f"{model.path.name}-{path.name}"
    empty.write_text(f"{header}\n\n" + STRINGS.sub(r'\1 ""', entries), "utf-8")
    model.translate_file(empty, output)
    if shutil.which("msgfmt"):
        subprocess.run(
            ["msgfmt", "-c", "--use-fuzzy", "-o", "-", output],
            check=True,
            stdout=subprocess.DEVNULL,
        )
    ours, theirs = (read_pairs(p, (None, None), "utf-8", p is output).pairs for p in (output, path))
    found = {(pair.source, pair.context): pair for pair in ours}
    theirs = [pair for pair in theirs if pair.source != "translator-credits"]
    return [(found.get((p.source, p.context)) or p._replace(target=""), p) for p in theirs]


def _codes(text: str) -> Counter[str]:
    return Counter(CODE.findall(text))
