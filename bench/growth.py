"""How cost grows with the corpus, and with a sentence's length."""

from itertools import islice

from measure import Bench, report, write_lines
from systems import train, translate

from chiasm.base.files import read_lines

PAIRS = 64_000, 200_000, 644_112
LENGTHS = 10, 25, 50, 100, 200
WORDS = 4000


def corpus_size(bench: Bench, preset: str) -> None:
    """Without tuning, whose cost follows the development set."""
    data = bench.shared / "data/europarl-fr-en"
    for pairs in PAIRS:
        sides = [
            write_lines(
                bench.work / f"part.{side}", islice(read_lines(data / f"train.{side}.xz"), pairs)
            )
            for side in ("fr", "en")
        ]
        cost = train(bench, bench.work / "part", *sides, "--no-tune", "--preset", preset)
        report(f"train on {pairs:,} pairs, not tuned", cost.wall)


def input_size(bench: Bench, preset: str) -> None:
    data, model = bench.shared / "data/multi30k/tok", bench.work / "untuned"
    corpus = data / "train.de", data / "train.en"
    train(bench, model, *corpus, "--tokenized", "--no-tune", "--preset", preset)

    words = (data / "test.de").read_text("utf-8").split()[:WORDS]
    for length in LENGTHS:
        lines = (" ".join(words[start : start + length]) for start in range(0, WORDS, length))
        cost, _ = translate(bench, model, write_lines(bench.work / "lengths.de", lines))
        report(f"{WORDS:,} words in lines of {length}", cost.cpu)
