from pathlib import Path

import click

import chiasm
from chiasm._api.export import FILES
from chiasm._cli import options
from chiasm.base.files import read_lines
from chiasm.base.output import require_not_input
from chiasm.formats.kinds import require_lines


@click.command()
@click.option("-m", "--model", metavar="MODEL", required=True, help="A folder that `train` wrote.")
@click.option("-o", "--output", metavar="DIR", required=True, help="A folder for the files.")
@click.option("--for", "only_for", metavar="FILE", help="Only rules that can apply to this text.")
@options.encoding
@options.threads
def export(
    model: str, output: str, only_for: str | None, threads: int | None, encoding: str
) -> None:
    """Write a model's parts as text, for other tools.

    They are its grammar, language model, weights and links, with a cdec.ini.
    """
    for name in FILES:
        require_not_input(Path(output, name), only_for)
    require_lines(only_for)
    sources = list(read_lines(only_for, encoding)) if only_for else None
    chiasm.export(chiasm.load(model), output, only_for=sources, threads=threads)
