"""Reads and writes ARPA files."""

import re
from collections.abc import Iterable
from functools import partial

import numpy as np

from chiasm._native import ArpaReader, Vocabulary, arpa_lines
from chiasm.base.errors import InputError, log
from chiasm.base.files import StrPath, name_of, read_blocks, uncompressed_name
from chiasm.base.output import writing
from chiasm.base.progress import progress
from chiasm.base.work import map_in_waves
from chiasm.lm.ngrams import NGRAM, Ngrams

_IRSTLM_HEADER = re.compile(r"\s*([iq]ARPA)\s")


def names_arpa(path: StrPath) -> bool:
    """Whether a model written to this path should be text."""
    return path == "-" or uncompressed_name(path).endswith(".arpa")


def read_arpa(path: StrPath, unknown_floor: bool = False) -> Ngrams:
    blocks = progress(read_blocks(path), "Reading the language model", unit="MB")
    return parse_arpa(blocks, name_of(path), unknown_floor)


def refuse_irstlm(start: str, name: str) -> None:
    """IRSTLM's own formats look like ARPA, but their numbers are not backoff scores."""
    if header := _IRSTLM_HEADER.match(start):
        model = "it" if header[1] == "iARPA" else "the model from before quantize-lm"
        raise InputError(
            f"{name}: this is IRSTLM's {header[1]} format, not ARPA. Convert {model} with: "
            "compile-lm --text=yes IN OUT.arpa"
        )


def parse_arpa(blocks: Iterable[str], name: str, unknown_floor: bool = False) -> Ngrams:
    """Parses blocks of whole lines. `name` is for messages."""
    vocabulary = Vocabulary()
    reader = ArpaReader(vocabulary, name)
    has_end = False
    for number, block in enumerate(blocks):
        if number == 0:
            refuse_irstlm(block, name)
        reader.read(block)
        has_end = has_end or "\\end\\" in block
    if unknown_floor and not has_end:
        reader.read("\\end\\")  # berkeleylm does without it. The counts are still checked.
    reader.finish()
    if unknown_floor and not reader.lists_unknown:
        reader.floor_scores()
    elif not reader.lists_unknown:
        log.warning(f"{name} does not list <unk>, so it gets a log probability of -100.")
    array = reader.release().view(NGRAM)
    counts = np.bincount(array["order"], minlength=reader.order + 1)[1:]
    return Ngrams(vocabulary, counts.tolist(), lambda: array, name)


def write_arpa(ngrams: Ngrams, path: StrPath, threads: int | None = None) -> None:
    def lines(order: int, part: slice) -> bytes:
        array, with_backoff = ngrams.array().view(np.uint8), order < ngrams.order
        return arpa_lines(
            ngrams.vocabulary, array, part.start, part.stop, order, with_backoff, ngrams.name
        )

    with writing(path) as file:
        file.write(b"\\data\\\n")
        for order, count in enumerate(ngrams.counts, 1):
            file.write(b"ngram %d=%d\n" % (order, count))
        for order in progress(range(1, ngrams.order + 1), "Writing n-grams", unit="order"):
            file.write(b"\n\\%d-grams:\n" % order)
            for block in map_in_waves(partial(lines, order), ngrams.parts(), threads):
                file.write(block)
        file.write(b"\n\\end\\\n")
