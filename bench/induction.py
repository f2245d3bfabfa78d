"""The figures of docs/induction.md: induced systems against the heuristic one."""

from itertools import islice
from pathlib import Path

from measure import Bench, chiasm, report, write_lines
from systems import bleu, train, translate

from chiasm import info
from chiasm.base.files import read_lines
from chiasm.corpus.links import Links
from chiasm.eval.aer import read_gold, score_links
from chiasm.text.encoded import Text

SYSTEMS = (), ("--induce",), ("--rules", "both"), ("--rules", "induced")
HANSARDS_PAIRS = 10_447
JOINED, SENTENCES = (1, 2, 4, 6), 1200


def systems(bench: Bench, preset: str) -> None:
    data, model = bench.shared / "data/multi30k/tok", bench.work / "induced"
    corpus = data / "train.de", data / "train.en"
    dev = "--dev", data / "dev.de", data / "dev.en"
    for options in SYSTEMS:
        cost = train(bench, model, *corpus, *dev, "--tokenized", "--preset", preset, *options)
        translating, output = translate(bench, model, data / "test.de")
        score = bleu(bench, output, data / "test.en", "--tokenize", "none")
        scores = f"BLEU {info(model)['training']['dev_bleu']:.2f} on dev, {score:.2f} on test"
        ours = f"{scores}; {cost.wall}; to translate, {translating.cpu}"
        report(" ".join(["train", *options]), ours)


def rules(bench: Bench, preset: str) -> None:
    data, log = bench.shared / "data/multi30k/tok", bench.work / "rules"
    corpus = data / "train.de", data / "train.en"
    cost = chiasm("induce", *corpus, "-o", bench.work / "rules.induced", "--threads", 1, output=log)
    report("induce", f"{_lines(bench.work / 'rules.induced/grammar'):,} rules; {cost.cpu}")
    chiasm("align", *corpus, output=bench.work / "rules.links")
    cost = chiasm("extract", *corpus, bench.work / "rules.links", "--tight", output=log)
    report("extract --tight", f"{_lines(log):,} rules; {cost.cpu}")


def links(bench: Bench, preset: str) -> None:
    data, folder = bench.shared / "data/hansards-links", bench.work / "hansards"
    folder.mkdir(exist_ok=True)
    source, target = (
        write_lines(folder / side, islice(read_lines(data / f"text.{side}.xz"), HANSARDS_PAIRS))
        for side in ("fr", "en")
    )
    gold, induced = list(read_gold(data / "gold")), folder / "induced"
    commands = [("induce", "--method", method, "-o", induced) for method in ("sample", "em", "vb")]
    for command in [("align", "-o", folder / "links"), *commands]:
        cost = chiasm(*command, source, target, "--threads", 1, output=folder / "output")
        path = (folder if command[0] == "align" else induced) / "links"
        found = Links.read(path, Text.read(source), Text.read(target), source)
        score = score_links(zip(found.sentences(), gold, strict=False))
        shares = f"precision {score.precision:.1%}, recall {score.recall:.1%}"
        report(" ".join(command[:-2]), f"AER {score.error_rate:.2%}, {shares}; {cost.cpu}")


def lengths(bench: Bench, preset: str) -> None:
    """The same words, in fewer and longer pairs."""
    data, folder = bench.shared / "data/multi30k/tok", bench.work / "lengths"
    for size in JOINED:
        sides = []
        for side in "de", "en":
            lines = list(islice(read_lines(data / f"train.{side}"), SENTENCES))
            joined = (" ".join(lines[start : start + size]) for start in range(0, SENTENCES, size))
            sides.append(write_lines(bench.work / f"joined.{side}", joined))
        options = "-o", folder, "--max-length", 100, "--threads", 1
        cost = chiasm("induce", *sides, *options, output=bench.work / "output")
        words, pairs = Text.read(sides[0]).lengths.mean(), SENTENCES // size
        report(
            f"induce, {words:.0f} words a pair", f"{cost.cpu_seconds / pairs * 1e3:.1f} ms a pair"
        )


def _lines(path: Path) -> int:
    with path.open("rb") as file:
        return sum(1 for _ in file)
