from collections.abc import Callable
from typing import Any

import click

import chiasm
from chiasm._cli import options
from chiasm.learn.induce.settings import ITERATIONS, Settings


def _setting(name: str, help: str) -> Callable[[Any], Any]:
    default = getattr(Settings, name.replace("-", "_"))
    return click.option(f"--{name}", metavar="N", default=default, show_default=True, help=help)


@click.command()
@click.argument("source", metavar="SRC")
@click.argument("target", metavar="TGT")
@click.option("-o", "--output", metavar="DIR", required=True, help="The folder to write.")
@click.option(
    "--method",
    type=click.Choice(list(ITERATIONS), case_sensitive=False),
    help="Bayesian sampling, EM or variational Bayes.  [default: sample; em with --grammar]",
)
@click.option("--grammar", metavar="FILE", help="Re-estimate this grammar's rules.")
@click.option(
    "--iterations",
    type=int,
    metavar="N",
    help=f"Passes over the text.  [default: {ITERATIONS['sample']}; {ITERATIONS['em']} for em, vb]",
)
@_setting("categories", "Latent labels to learn.")
@_setting("max-rank", "Nonterminals in a rule: 2 or 3.")
@_setting("max-phrase", "Words on each side of a phrase pair.")
@_setting("max-length", "Longer pairs are left to the ordinary aligner.")
@_setting("beam", "Target spans kept for each source span. 0 turns pruning off.")
@options.seed
@options.encoding
@options.threads
def induce(**arguments: Any) -> None:
    """Learn a probabilistic grammar from tokenised parallel text.

    Writes DIR/grammar, DIR/links, and the likelihood trace as DIR/trace.tsv and DIR/trace.svg.
    Repeat the command to resume a run that was stopped.
    """
    chiasm.induce(**arguments)
