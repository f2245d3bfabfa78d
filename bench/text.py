"""Checks that text comes back as it was written, and that tags leave the words alone."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from random import Random

from measure import Bench, report

import chiasm
from chiasm.base.files import read_lines
from chiasm.text.prose import Prose

RAW_CORPORA = "multi30k/raw", "europarl-fr-en", "tatoeba-zh-en", "small/*"
TRAINING_LINES = 40_000
_TAG = re.compile("</?b>")


def run(bench: Bench, preset: str) -> None:
    round_trips(bench.shared / "data")
    data = bench.shared / "data/multi30k/raw"
    sides, dev = ((data / f"{part}.de", data / f"{part}.en") for part in ("train", "dev"))
    model = chiasm.train(*sides, bench.work / "tags", dev=dev, preset=preset)
    tags(model, list(read_lines(data / "test.de")))


def round_trips(data: Path) -> None:
    """Does as `tokenize -m | detokenize -m` does, with the steps that `train` would learn."""
    for test in (path for corpus in RAW_CORPORA for path in sorted(data.glob(f"{corpus}/test.*"))):
        if test.suffix == ".xz":
            continue
        [train] = test.parent.glob(f"train{test.suffix}*")
        lines, cells = list(read_lines(test)), []
        for is_source in True, False:
            corpus = islice(read_lines(train), TRAINING_LINES)
            prose, _, _ = Prose.learn([corpus], test.suffix[1:], is_source=is_source)
            tokens = [" ".join(prose.reversible(line)).split() for line in lines]
            same = _share(map(_is_same, lines, map(prose.restore, tokens)))
            plain = _share(_is_same(line, prose.restore(prose.words(line))) for line in lines)
            cells.append(f"{same} ({plain} without marks) as {'source' if is_source else 'target'}")
        report(f"round trip of {test.relative_to(data)}", "; ".join(cells))


def tags(model: chiasm.Model, lines: Sequence[str]) -> None:
    """Tags one to four neighbouring words in each line, chosen at random."""
    random, tagged = Random(0), []
    for line in lines:
        words = list(re.finditer(r"\w[\w-]*", line))
        first = random.randrange(len(words))
        start, end = words[first].start(), words[first : first + random.randint(1, 4)][-1].end()
        tagged.append(f"{line[:start]}<b>{line[start:end]}</b>{line[end:]}")
    plain, marked = ([t.text for t in model.translate_all(side)] for side in (lines, tagged))
    same = _share(a == _TAG.sub("", b) for a, b in zip(plain, marked, strict=True))
    whole = _share(_TAG.findall(text) == ["<b>", "</b>"] for text in marked)
    empty = _share("<b></b>" in text for text in marked)
    report("one phrase tagged", f"{same} get the same words, {whole} both tags, {empty} empty ones")


def _is_same(first: str, second: str) -> bool:
    """The first letter's case and runs of white space do not count."""
    first, second = (
        re.sub(r"\w", lambda letter: letter[0].lower(), " ".join(line.split()), count=1)
        for line in (first, second)
    )
    return first == second


def _share(results: Iterator[bool]) -> str:
    listed = list(results)
    return f"{sum(listed) / len(listed):.1%}"
