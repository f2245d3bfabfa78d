import click

from chiasm._cli import options
from chiasm._model.folder import Folder
from chiasm._model.updating import add_pairs
from chiasm.base.errors import log
from chiasm.formats.pairs import read_parallel


@click.command()
@click.argument("source", metavar="SRC")
@click.argument("target", metavar="[TGT]", required=False)
@click.option("-m", "--model", metavar="MODEL", required=True, help="The folder to change.")
@options.encoding
@options.threads
def update(source: str, target: str | None, model: str, threads: int | None, encoding: str) -> None:
    """Add sentence pairs to a model, with no retraining.

    From now on each of these sentences gets this translation, and similar ones learn from it.
    Give two files that match line for line, or one file of pairs.
    """
    before, after = Folder.read(model, Folder.preprocessors)
    files = [source] if target is None else [source, target]
    sides = read_parallel(files, (before.language, after.language), encoding)
    sources, targets = ((side.name, list(side.lines)) for side in sides)
    added = add_pairs(model, sources, targets, threads)
    log.info(f"Added {added:,} {'pair' if added == 1 else 'pairs'} to {model}.")
