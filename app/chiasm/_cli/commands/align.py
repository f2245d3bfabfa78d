import click

from chiasm._cli import options
from chiasm.base.json_text import json_text
from chiasm.corpus.align import aligner
from chiasm.formats.kinds import require_lines
from chiasm.formats.parallel_text import Pair
from chiasm.text.encoded import read_sides


@click.command()
@click.argument("source_file", metavar="SRC")
@click.argument("target_file", metavar="TGT")
@click.option("--sentences", is_flag=True, help="Pair the sentences of a text and its translation.")
@click.option("--json", "as_json", is_flag=True, help="With --sentences, list every one, as JSON.")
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
    sentences: bool,
    as_json: bool,
    model: str | None,
    output: str,
    heuristic: str,
    threads: int | None,
    encoding: str,
) -> None:
    """Link the words of tokenised parallel text, or pair sentences.

    Writes a line for each pair. The link i-j joins source word i and target word j, counted from 0.

    With --sentences, SRC and TGT are documents, folders of them, or files with a sentence a line.
    It writes the sure pairs as TSV, or as TMX if the name after -o ends so.
    """
    if sentences:
        return _pair_sentences(source_file, target_file, model, as_json, output, encoding, threads)
    if as_json:
        raise click.UsageError("--json goes with --sentences.")
    require_lines(source_file, target_file)
    source, target = read_sides(source_file, target_file, encoding)
    if model:
        from chiasm._model.aligning import align_texts

        links = align_texts(model, source, target, heuristic, threads)
    else:
        links = aligner.align(source, target, heuristic=heuristic, threads=threads)
    options.write_lines(links.lines(), output)


def _pair_sentences(
    source: str,
    target: str,
    model: str | None,
    as_json: bool,
    output: str,
    encoding: str,
    threads: int | None,
) -> None:
    from chiasm._api.sentences import with_languages
    from chiasm._cli.pairs import format_of_output, write_pairs

    format = None if as_json else format_of_output(output)
    found, languages = with_languages(source, target, model, encoding, threads)
    if format:
        pairs = [Pair(own.source_text, own.target_text) for own in found if own.kept]
        return write_pairs(pairs, languages, format, output)
    options.write_lines((json_text(vars(own)) for own in found), output)
