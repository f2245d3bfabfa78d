from pathlib import Path

import click

from chiasm._api.pairs import given_pairs
from chiasm._cli import options
from chiasm._model.folder import Folder
from chiasm._model.updating import with_pairs
from chiasm.base.errors import log


@click.command()
@click.argument("source", metavar="SRC")
@click.argument("target", metavar="[TGT]", required=False)
@click.option("-m", "--model", metavar="MODEL", required=True, help="The folder to change.")
@options.encoding
@options.threads
def update(source: str, target: str | None, model: str, threads: int | None, encoding: str) -> None:
    """Add sentence pairs to a model, with no retraining.

    From now on each of these sentences gets this translation, and similar ones learn from it.
    Give two files that match line for line, one file of pairs, or a document and its translation.
    """
    known = Folder.open(model)
    name, pairs = given_pairs(known, Path(source), Path(target) if target else None, encoding)
    with Folder.editing(model, known) as folder:
        changed, added = with_pairs(folder, pairs, name, threads)
        changed.commit()
    log.info(f"Added {added:,} {'pair' if added == 1 else 'pairs'} to {model}.")
