from typing import Any

import click

import chiasm
from chiasm._cli import options
from chiasm.grammar.extract.bitext import LONGEST_SPAN, MOST_NONTERMINALS, Limits


@click.command()
@click.argument("source", metavar="SRC")
@click.argument("target", metavar="TGT")
@click.argument("links", metavar="LINKS")
@options.trees
@options.labels
@click.option("--tight", is_flag=True, help="Phrases start and end with linked words.")
@click.option("--phrases-only", is_flag=True, help="No nonterminals.")
@click.option("--for", "only_for", metavar="FILE", help="Only rules that can apply to this text.")
@click.option(
    "--max-span",
    type=click.IntRange(1, LONGEST_SPAN),
    metavar="N",
    default=Limits.max_span,
    show_default=True,
    help="Words that a rule covers, on either side.",
)
@click.option(
    "--max-symbols",
    type=click.IntRange(1, LONGEST_SPAN),
    metavar="N",
    help="Source words and nonterminals.  "
    f"[default: {Limits.max_symbols}, or the span with --phrases-only]",
)
@click.option(
    "--max-nonterminals",
    type=click.IntRange(0, MOST_NONTERMINALS),
    metavar="N",
    default=Limits.max_nonterminals,
    show_default=True,
    help="Gaps in a rule.",
)
@options.seed
@options.encoding
@options.threads
@options.output
def extract(**arguments: Any) -> None:
    """Extract the Hiero grammar of tokenised, aligned text.

    LINKS is what `align` writes. The grammar is in cdec's syntax.
    """
    chiasm.extract(**arguments)
