"""A model of a few sentences that still has every kind of file."""

from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import chiasm

EXAMPLES = Path(__file__).parents[1] / "examples"


def example_lines(side):
    return (EXAMPLES / f"train.{side}").read_text("utf-8").splitlines()


def tiny_model(folder, pairs, threads=1):
    """Trained on the first examples, and updated with the next two."""
    sides = example_lines("fr"), example_lines("en")
    texts = folder / "text.fr", folder / "text.en"
    for path, lines in zip(texts, sides, strict=True):
        path.write_text("\n".join(lines[:pairs]), "utf-8")
    with (
        patch("chiasm._training.presets._LEAST_WORDS", 0),
        patch.multiple("chiasm.learn.network", _VECTOR_SIZE=2, _UNITS=4),
    ):
        model = chiasm.train(*texts, folder / "model", tune=False, preset="best", threads=threads)
    return model.update(*(lines[pairs : pairs + 2] for lines in sides), threads=threads)


@contextmanager
def small_caches(size):
    """So that their generations are dropped within a sentence."""
    with (
        patch("chiasm.grammar.index._CACHE_BYTES", size),
        patch("chiasm.decoder.search._CACHE_BYTES", size),
    ):
        yield
