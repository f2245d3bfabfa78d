import click

from chiasm._cli import options
from chiasm.corpus.align import aligner
from chiasm.formats.kinds import require_lines
from chiasm.text.encoded import read_sides


@click.command()
@click.argument("source_file", metavar="SRC")
@click.argument("target_file", metavar="TGT")
@click.option("-m", "--model", metavar="MODEL", help="Start from what this model has learned.")
@options.encoding
@options.output
@click.option(
    "--heuristic",
    type=click.Choice(list(aligner.HEURISTICS)),
    metavar="NAME",
    default=aligner.DEFAULT_HEURISTIC,
    show_default=True,
    help=f"How to merge the two directions: {', '.join(aligner.HEURISTICS)}.",
)
@options.threads
def align(
    source_file: str,
    target_file: str,
    model: str | None,
    output: str,
    heuristic: str,
    threads: int | None,
    encoding: str,
) -> None:
    """Link the words of tokenised parallel text.

    Writes a line for each pair. The link i-j joins source word i and target word j, counted from 0.
    """
    require_lines(source_file, target_file)
    source, target = read_sides(source_file, target_file, encoding)
    if model:
        from chiasm._model.aligning import align_texts

        links = align_texts(model, source, target, heuristic, threads)
    else:
        links = aligner.align(source, target, heuristic=heuristic, threads=threads)
    options.write_lines(links.lines(), output)
