import click

from chiasm._cli import options
from chiasm._model.folder import Folder
from chiasm._model.updates import corrected_pairs
from chiasm.base.errors import InputError
from chiasm.base.output import writing
from chiasm.formats.kinds import TMX, TSV, format_of
from chiasm.formats.pairs import tsv_of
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
    (before, after), pairs = Folder.read(model, lambda f: (f.preprocessors(), corrected_pairs(f)))
    languages = before.language, after.language
    with writing(output) as file:
        file.write(tmx_of(pairs, languages) if format == TMX else tsv_of(pairs, languages).encode())
