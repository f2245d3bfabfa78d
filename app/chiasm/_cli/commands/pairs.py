import click

import chiasm
from chiasm._cli import options
from chiasm.base.output import writing
from chiasm.formats.plain import ending_of
from chiasm.formats.spreadsheet import tsv_row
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
    opened = chiasm.load(model)
    if (layout or ending_of(output)) != "tmx":
        return options.write_lines(map(tsv_row, opened.corrections()), output)
    languages = opened._pipeline.source.language, opened._pipeline.target.language
    with writing(output) as file:
        file.write(tmx_of(opened.corrections(), languages))
