"""A model of a few sentences that still has every kind of file."""

import json
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from unittest.mock import patch

import chiasm
from chiasm._model.folder import Folder

from support.paths import EXAMPLES


def example_lines(side):
    return (EXAMPLES / f"train.{side}").read_text("utf-8").splitlines()


def write_sides(folder, sources, targets):
    """Writes the lines to text.fr and text.en, and returns both paths."""
    texts = folder / "text.fr", folder / "text.en"
    for path, lines in zip(texts, (sources, targets), strict=True):
        path.write_text("\n".join(lines), "utf-8")
    return texts


@contextmanager
def small_networks(vector_size=2, units=4):
    """Any corpus gets word classes and networks, and the networks have these sizes."""
    with (
        patch("chiasm._train.presets._TINY_WORDS", 0),
        patch.multiple("chiasm.learn.neural.network", _VECTOR_SIZE=vector_size, _UNITS=units),
    ):
        yield


@contextmanager
def tiny_transformer(epochs, width=8):
    """Any corpus gets a Transformer, which has this width and stops after these epochs."""
    from chiasm.learn.neural.transformer import training

    sizes = {"width": width, "hidden": width, "heads": 2, "encoder_layers": 1, "decoder_layers": 1}
    short = {"most_epochs": epochs, "warm_up_steps": 5, "batch_pieces": 400}
    with (
        patch("chiasm._train.neural._LEAST_WORDS", 0),
        patch.multiple(
            training,
            Shape=partial(training.Shape, **sizes),
            _FROM_RANDOM=replace(training._FROM_RANDOM, **short),
            _FINE_TUNING=replace(training._FINE_TUNING, **short),
        ),
    ):
        yield


def tiny_model(folder, pairs, threads=1, preset="best", **options):
    """Trained on the first examples, and updated with the next two."""
    sides = example_lines("fr"), example_lines("en")
    texts = write_sides(folder, *(lines[:pairs] for lines in sides))
    with small_networks():
        model = chiasm.train(
            *texts, folder / "model", tune=False, preset=preset, threads=threads, **options
        )
    return model.update(*(lines[pairs : pairs + 2] for lines in sides), threads=threads)


@contextmanager
def small_caches(size):
    """So that their generations are dropped within a sentence."""
    with (
        patch("chiasm.grammar.extract.index._CACHE_BYTES", size),
        patch("chiasm.decoder.search.decoder._CACHE_BYTES", size),
    ):
        yield


# Two bad pairs outvote the good one for `hibou`.
PETS = [
    ("le chat dort", "the cat sleeps"),
    ("le chien dort", "the dog sleeps"),
    ("un chat mange", "a cat eats"),
    ("le chien mange", "the dog eats"),
    ("mon vieux hibou", "my old owl"),
    ("un hibou", "a toaster"),
    ("un hibou mange", "a toaster eats"),
]
PETS_DEV = [
    ("le chat mange", "the cat eats"),
    ("le hibou dort", "the owl sleeps"),
    ("le hibou mange", "the owl eats"),
    ("un lapin dort", "a rabbit sleeps"),
]


def pets_model(folder, more=(), exact_matches=False):
    """Word i is linked with word i. It is untuned, but has a development set."""
    sources, targets = zip(*PETS, *more, strict=True)
    links = (" ".join(f"{i}-{i}" for i in range(len(line.split()))) for line in sources)
    (folder / "links").write_text("\n".join(links))
    options = {"alignments": folder / "links", "tokenized": True, "tune": False, "threads": 1}
    files = *write_sides(folder, sources, targets), folder / "model"
    path = chiasm.train(*files, exact_matches=exact_matches, **options).path
    dev = {"sources": [f for f, _ in PETS_DEV], "references": [[e for _, e in PETS_DEV]]}
    with Folder.editing(path) as model:
        model.with_files({"dev.json": lambda file: file.write_text(json.dumps(dev))}).commit()
    return chiasm.load(path)


@contextmanager
def as_if_large():
    """Any corpus gets the settings of a large one."""
    with (
        patch.multiple("chiasm._train.presets", _SMALL_WORDS=0, _MEDIUM_WORDS=0),
        patch("chiasm._train.building._LEAST_PRUNED", 0),
    ):
        yield
