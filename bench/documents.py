"""The figures of docs/projects.md: pairing sentences, learning from documents, and many files."""

import ast
import json
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from random import Random

import systems
from measure import Bench, chiasm, report, write_lines

from chiasm.base.files import read_lines

Bead = tuple[tuple[int, ...], ...]
DOCUMENT_PAIRS, PARAGRAPH_PAIRS = 200, 5


def text_berg(bench: Bench, preset: str) -> None:
    """Each article is aligned alone."""
    data = bench.shared / "data/text-berg"
    for name, articles in {"dev": ["dev"], "test": [f"test{n}" for n in range(7)]}.items():
        found, gold = set[tuple[str, Bead]](), set[tuple[str, Bead]]()
        for article in articles:
            found |= {(article, own) for own in beads(bench, data / article, ".de", ".fr")[0]}
            for line in read_lines(data / f"{article}.defr"):
                gold.add((article, (*(tuple(ast.literal_eval(own)) for own in line.split(":")),)))
        report(f"Text+Berg {name}", f"strict F1 {strict_f1(found, gold):.3f}")


def strict_f1(found: set[tuple[str, Bead]], gold: set[tuple[str, Bead]]) -> float:
    pairs = {own for own in gold if all(own[1])}
    precision, recall = len(found & gold) / len(found), len(found & pairs) / len(pairs)
    return 2 * precision * recall / (precision + recall)


def beads(bench: Bench, stem: Path, *endings: str) -> tuple[list[Bead], str]:
    files, output = (stem.with_suffix(own) for own in endings), bench.work / "beads"
    cost = chiasm("align", "--sentences", "--json", *files, output=output)
    rows = map(json.loads, read_lines(output))
    return [(tuple(row["source"]), tuple(row["target"])) for row in rows], cost.cpu


def europarl(bench: Bench, count: int) -> list[tuple[str, ...]]:
    files = systems.europarl_files(bench)[:2]
    return [*islice(zip(*map(read_lines, files), strict=True), count)]


def damaged(pairs: Iterable[tuple[str, ...]], random: Random) -> list[list[list[str]]]:
    """Each bead's sentences. A tenth of the pairs lose a side, or have it merged with the next."""
    rest, found = iter(pairs), []
    for pair in rest:
        bead, side, lot = [[own] for own in pair], random.randrange(2), random.random()
        if lot < 0.05:
            bead[side] = []
        elif lot < 0.1 and (following := next(rest, None)):
            bead[1 - side].append(following[1 - side])
            bead[side] = [f"{pair[side].rstrip('.!?')}, {following[side]}"]
        found.append(bead)
    return found


def speed(bench: Bench, preset: str) -> None:
    for count in 10_500, 105_000:
        sides, gold = ([], []), set()
        for bead in damaged(europarl(bench, count), Random(0)):
            starts = [len(side) for side in sides]
            for side, own in zip(sides, bead, strict=True):
                side += own
            gold.add(("", (*((*range(n, len(s)),) for n, s in zip(starts, sides, strict=True)),)))
        for ending, side in zip(("fr", "en"), sides, strict=True):
            write_lines(bench.work / f"long.{ending}", side)
        found, cost = beads(bench, bench.work / "long", ".fr", ".en")
        score = strict_f1({("", own) for own in found}, gold)
        report(f"align {len(sides[0]):,} sentences", f"{cost}; strict F1 {score:.3f}")


def learning(bench: Bench, preset: str) -> None:
    """The documents are web pages, so chiasm must find the ends of their sentences too."""
    pairs, data = europarl(bench, 20_000), bench.shared / "data/europarl-fr-en"
    every, folders = damaged(pairs, Random(0)), [bench.work / own for own in ("fr", "en")]
    for side, folder in enumerate(folders):
        folder.mkdir(exist_ok=True)
        for first in range(0, len(every), DOCUMENT_PAIRS):
            starts = range(first, first + DOCUMENT_PAIRS, PARAGRAPH_PAIRS)
            runs = (every[at : at + PARAGRAPH_PAIRS] for at in starts)
            texts = (" ".join(own for bead in run for own in bead[side]) for run in runs)
            write_lines(folder / f"{first}.html", (f"<p>{own}</p>" for own in texts))
    true = [write_lines(f.with_name(f"true.{f.name}"), own) for f, *own in zip(folders, *pairs)]  # noqa: B905
    for name, corpus in {"true pairs": true, "documents": folders}.items():
        model, dev = bench.work / "learned", systems.europarl_files(bench)[2:]
        cost = systems.train(bench, model, *corpus, *dev, "--preset", preset)
        output = systems.translate(bench, model, data / "test.fr", 2)[1]
        report(name, f"BLEU {systems.bleu(bench, output, data / 'test.en'):.2f}; {cost.wall}")


def small_files(bench: Bench, preset: str) -> None:
    data, model = bench.shared / "data/multi30k/raw", bench.work / "captions"
    systems.train(bench, model, data / "train.de", data / "train.en", "--no-tune")
    lines = [line for name in ("test", "dev") for line in read_lines(data / f"{name}.de")][:2000]
    for ending, text in {"txt": "{}", "md": "{}\n"}.items():
        (folder := bench.work / f"many-{ending}").mkdir(exist_ok=True)
        for at in range(0, len(lines), 4):
            write_lines(folder / f"{at}.{ending}", map(text.format, lines[at : at + 4]))
        whole, costs = write_lines(bench.work / f"one.{ending}", map(text.format, lines)), []
        for turn in range(3):
            outputs = (p.with_name(f"{turn}-{Random().random()}-{p.name}") for p in (whole, folder))
            calls = zip((whole, folder), outputs, strict=True)
            log = bench.work / "many"
            costs.append(
                [chiasm("translate", p, "-m", model, "-o", o, output=log) for p, o in calls]
            )
        one, many = (min(c.wall_seconds for c in own) for own in zip(*costs, strict=True))
        report(f"500 .{ending} files against one", f"{many / one:.2f} times ({many:.1f} s)")
