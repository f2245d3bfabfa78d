from dataclasses import replace

import click

from chiasm._api.pictures import MAX_PHRASE_WORDS, figure_of_links
from chiasm._cli import options, pictures
from chiasm.base.errors import InputError
from chiasm.base.files import name_of
from chiasm.corpus.links import Links
from chiasm.formats.kinds import require_lines
from chiasm.text.encoded import read_sides
from chiasm.view.picture import FORMATS, Figure, require_format


@click.command()
@click.argument("source", metavar="SRC")
@click.argument("target", metavar="TGT")
@click.argument("links", metavar="LINKS")
@click.option(
    "--line",
    "lines",
    type=click.IntRange(min=1),
    metavar="N",
    multiple=True,
    help="Draw this pair, counted from 1; may repeat.  [default: all]",
)
@click.option(
    "--phrases",
    type=click.IntRange(0, MAX_PHRASE_WORDS),
    metavar="N",
    help="Outline every phrase pair of up to N source words.  [default: box those that nest]",
)
@pictures.format_option(*FORMATS["grid"])
@options.encoding
@options.output
def grid(
    source: str,
    target: str,
    links: str,
    lines: tuple[int, ...],
    phrases: int | None,
    layout: str | None,
    output: str,
    encoding: str,
) -> None:
    """Draw the word links of tokenised pairs as grids."""
    require_format("grid", layout := pictures.chosen_format(layout, output))
    require_lines(source, target)
    sources, targets = read_sides(source, target, encoding)
    alignment = Links.read(links, sources, targets, source)
    if max(lines, default=0) > len(sources):
        raise InputError(
            f"{name_of(source)} has {len(sources):,} lines, so it has no line {max(lines):,}."
        )

    def figure(line: int) -> Figure:
        pair = sources.sentence(line - 1), targets.sentence(line - 1)
        try:
            return replace(figure_of_links(*pair, alignment.sentence(line - 1), phrases), line=line)
        except InputError as error:
            raise InputError(f"{name_of(source)}:{line}: {error}") from None

    figures = map(figure, lines or range(1, len(sources) + 1))
    pictures.write_figures(figures, "grid", layout, output)
