"""The figures of docs/completing.md: next words, keystrokes, and the time for a keystroke."""

import time
from collections.abc import Sequence
from itertools import islice

import numpy as np
import systems
from measure import Bench, report
from neural import T5

import chiasm
from chiasm.base.files import read_lines
from chiasm.base.work import map_in_order

LINES, LONG_SENTENCES = 300, 10


def run(bench: Bench, preset: str) -> None:
    for folder, sides, *options in (
        ("multi30k/tok", ("en", "de"), "--tokenized"),
        ("bible", ("en", "uk")),
    ):
        model, sources, references = _trained(bench, folder, sides, *options, "--preset", preset)
        score = model.evaluate_typing(sources[:LINES], references[:LINES])
        report(folder, f"{score.next_words:.1f}% next words; {score.keystrokes_saved:.1f}% saved")
        keystrokes(model, sources, references)


def pretrained(bench: Bench, preset: str) -> None:
    options = "--tokenized", "--pretrained", T5, "--neural-minutes", "10"
    model, *sides = _trained(bench, "multi30k/tok", ("en", "de"), *options)

    def foretold(pair: tuple[str, str]) -> list[bool]:
        words = pair[1].split()
        prefixes = ("".join(f"{word} " for word in words[:at]) for at in range(len(words)))
        found = (model.complete(pair[0], own).text[len(own) :].split()[:1] for own in prefixes)
        return [own == [word] for own, word in zip(found, words, strict=True)]

    found = map_in_order(foretold, islice(zip(*sides, strict=True), LINES), 2)
    report("with t5-small", f"{np.concatenate([*found]).mean():.1%} next words")


def keystrokes(model: chiasm.Model, sources: Sequence[str], references: Sequence[str]) -> None:
    """Every letter is typed, in the sentences whose length is nearest to 30 words."""
    pairs = sorted(zip(sources, references, strict=True), key=lambda p: abs(len(p[0].split()) - 30))
    model, firsts, others = chiasm.load(model.path), [], []
    model.complete(sources[0], references[0][:1])
    for source, reference in pairs[:LONG_SENTENCES]:
        for size in range(1, len(reference)):
            start = time.perf_counter()
            model.complete(source, reference[:size])
            (others if size > 1 else firsts).append(1000 * (time.perf_counter() - start))
    report(
        "a keystroke",
        f"95th percentile {np.percentile(others, 95):.0f} ms; first {max(firsts):.0f} ms at most",
    )


def _trained(
    bench: Bench, folder: str, sides: Sequence[str], *options: str
) -> tuple[chiasm.Model, list[str], list[str]]:
    train, dev, test = (
        [bench.shared / f"data/{folder}/{part}.{n}" for n in sides]
        for part in ("train", "dev", "test")
    )
    systems.train(
        bench, model := bench.work / f"typing-{sides[1]}", *train, "--dev", *dev, *options
    )
    return chiasm.load(model), [*read_lines(test[0])], [*read_lines(test[1])]
