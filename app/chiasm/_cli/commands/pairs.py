import click

import chiasm
from chiasm._cli import options
from chiasm.base.errors import InputError
from chiasm.base.output import writing
from chiasm.formats.kinds import TMX, TSV, format_of
from chiasm.formats.spreadsheet import tsv_rows
from chiasm.formats.tmx import tmx_of


@click.command()
@click.option("-m", "--model", metavar="MODEL", required=True, help="A folder that `train` wrote.")
@click.option(
    "--format",
    "layout",
    type=click.Choice(["tsv", "tmx"], case_sensitive=False),
    help="What to write.  [default: as the name after -o ends, or tsv]",
)
@options.output
def pairs(model: str, layout: str | None, output: str) -> None:
    """List or export the pairs that `update` has added."""
    format = {"tsv": TSV, "tmx": TMX}[layout] if layout else format_of(output) or TSV
    if format not in (TSV, TMX):
        raise InputError(f"{output}: pairs are written as TSV or TMX. End it in .tsv or .tmx.")
    opened = chiasm.load(model)
    if format == TSV:
        return options.write_lines(tsv_rows(opened.corrections()), output)
    languages = opened._pipeline.source.language, opened._pipeline.target.language
    with writing(output) as file:
        file.write(tmx_of(opened.corrections(), languages))
