"""Trains a model with every kind of file, or writes its translations. `cross/run` compares them."""

import json
import sys
from pathlib import Path

import chiasm

from support.paths import EXAMPLES
from support.tiny import example_lines, small_networks


def lines(name):
    return (EXAMPLES / name).read_text("utf-8").splitlines()


def train(folder):
    dev = Path("dev.fr"), Path("dev.en")
    for path in dev:
        path.write_text("\n".join(lines(path.name)[:20]), "utf-8")
    texts = EXAMPLES / "train.fr", EXAMPLES / "train.en"
    with small_networks(vector_size=8, units=18):
        model = chiasm.train(*texts, folder, dev=dev, preset="best", drop_updates=True)
    model.update(lines("dev.fr")[-3:], lines("dev.en")[-3:])


def translate(folder, output):
    """Lines in reverse have many near ties, which would show any difference in arithmetic."""
    model = chiasm.load(folder)
    sources = [*lines("test.fr"), *(" ".join(s.split()[::-1]) for s in example_lines("fr")[:20])]
    lists = [[translation.text for translation in model.nbest(source, 5)] for source in sources]
    Path(output).write_bytes(json.dumps(lists, indent=1).encode())


if __name__ == "__main__":
    {"train": train, "translate": translate}[sys.argv[1]](*sys.argv[2:])
