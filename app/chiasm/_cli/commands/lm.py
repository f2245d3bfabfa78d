from typing import Any

import click

import chiasm
from chiasm._cli import options
from chiasm._cli.parameters import size
from chiasm._native import HIGHEST_ORDER


@click.command()
@click.argument("file", metavar="[TEXT]", default="-")
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    default="-",
    help="ARPA if the name ends in .arpa, .arpa.gz or .arpa.xz; otherwise a packed model, which "
    "opens at once.  [default: ARPA on standard output]",
)
@click.option(
    "--order",
    type=click.IntRange(1, HIGHEST_ORDER),
    metavar="N",
    default=4,
    show_default=True,
    help="Words in the longest n-gram.",
)
@click.option(
    "--memory",
    type=size,
    metavar="SIZE",
    help="Stay within this, as in 500M or 2G. N-grams spill to TMPDIR. A packed model takes its "
    "own size on top.",
)
@options.encoding
@options.threads
def lm(file: str, **arguments: Any) -> None:
    """Estimate a Kneser-Ney language model from tokenised text."""
    chiasm.estimate_lm(file, **arguments)
