import click

from chiasm._cli import options
from chiasm._cli.pairs import format_of_output, write_pairs
from chiasm._model.folder import Folder
from chiasm._model.updates import corrected_pairs
from chiasm.formats.kinds import TMX, TSV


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
    format = {"tsv": TSV, "tmx": TMX}[layout] if layout else format_of_output(output)
    (before, after), pairs = Folder.read(model, lambda f: (f.preprocessors(), corrected_pairs(f)))
    write_pairs(pairs, (before.language, after.language), format, output)
