from pathlib import Path

import click

from chiasm._api.pairs import given_pairs
from chiasm._cli import options
from chiasm._cli.parameters import sentence
from chiasm._model.folder import Folder
from chiasm._model.removing import without_lines, without_pairs
from chiasm.base.errors import log


def _place(text: str) -> tuple[str, int]:
    corpus, _, line = text.rpartition(":")
    if not (corpus and line.isdecimal()):
        raise ValueError(
            f"{text!r} is not a place. Give one such as news:12, as `lookup` shows it."
        )
    return corpus, int(line)


@click.command()
@click.argument("source", type=sentence, required=False)
@click.argument("translation", type=sentence, required=False)
@click.option("-m", "--model", metavar="MODEL", required=True, help="The folder to change.")
@click.option("--pairs", metavar="FILE", help="Remove each pair of this file.")
@click.option(
    "--line", "places", type=_place, metavar="CORPUS:N", multiple=True, help="Remove this pair."
)
@options.encoding
def remove(
    source: str | None,
    translation: str | None,
    model: str,
    pairs: str | None,
    places: tuple[tuple[str, int], ...],
    encoding: str,
) -> None:
    """Erase a correction, or a bad pair of the training corpus.

    Name it by its SOURCE sentence, with its TRANSLATION if it has several. This cannot be undone.
    A training pair stays out when the model is trained again.
    """
    if sum(map(bool, (source, pairs, places))) != 1:
        raise click.UsageError("Name what to remove: a SOURCE sentence, --pairs or --line.")
    with Folder.editing(model) as folder:
        _, wanted = given_pairs(
            folder, Path(pairs) if pairs else source or [], translation, encoding
        )
        changed, *counts = (
            without_lines(folder, places) if places else without_pairs(folder, wanted)
        )
        changed.commit()
    kinds = zip(counts, ("correction", "training pair"), strict=True)
    removed = " and ".join(f"{n:,} {kind}{'s' * (n > 1)}" for n, kind in kinds if n)
    log.info(f"Removed {removed or 'nothing'} from {model}.")
