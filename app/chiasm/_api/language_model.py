"""Estimates a language model from a text file."""

from chiasm.base.arrays import require_uncompressed
from chiasm.base.errors import InputError, log
from chiasm.base.files import StrPath, name_of
from chiasm.base.output import require_output
from chiasm.formats.kinds import require_lines
from chiasm.lm.arpa import names_arpa, write_arpa
from chiasm.lm.kneser_ney import estimate_ngrams
from chiasm.lm.table import NgramTable
from chiasm.text.encoded import Text


def estimate_lm(
    path: StrPath,
    output: StrPath,
    *,
    order: int = 4,
    memory: int | None = None,
    encoding: str = "utf-8",
    threads: int | None = None,
) -> None:
    """Writes a Kneser-Ney model of tokenised text: ARPA if `output` is named so, or else packed.

    `memory` is a budget in bytes.
    """
    if not names_arpa(output):
        require_uncompressed(output)
    require_output(output, path)
    require_lines(path)
    text = Text.read(path, encoding)
    if not len(text.words):
        raise InputError(f"{name_of(path)} is empty. Give tokenised text, one sentence a line.")
    ngrams = estimate_ngrams(text, order, budget=memory, threads=threads)
    if names_arpa(output):
        write_arpa(ngrams, output, threads)
    else:
        NgramTable.of(ngrams).save(output)
    log.info(f"Wrote {sum(ngrams.counts):,} n-grams of up to {order} words.")
