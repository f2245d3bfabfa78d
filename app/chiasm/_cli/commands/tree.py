import click

from chiasm._api.pictures import figure_of
from chiasm._api.translator import Translator
from chiasm._cli import lines, options, pictures, system
from chiasm._translate.line import Line
from chiasm._translate.translation import Translation
from chiasm.decoder.derivation import SIDES, Side
from chiasm.view.brackets import brackets
from chiasm.view.picture import FORMATS, Figure, require_format


@click.command()
@system.options
@system.glossary
@lines.input_format
@lines.input_options
@pictures.format_option(*FORMATS["tree"], "brackets", "json")
@click.option("--grid", is_flag=True, help="Draw a grid of word links, with rules as boxes.")
@click.option(
    "--keep-glue", is_flag=True, help="Draw each glue rule; brackets and json always have them."
)
@click.option(
    "--side",
    type=click.Choice(SIDES),
    help="For brackets, one tree alone.  [default: source ||| target]",
)
@options.output
def tree(
    source: lines.Input,
    translator: Translator,
    layout: str | None,
    grid: bool,
    keep_glue: bool,
    side: Side | None,
    output: str,
) -> None:
    """Show the best derivation of each line.

    Brackets and json have a line for each line. Every other format is one document.
    """
    layout = pictures.chosen_format(layout, output)
    if grid:
        require_format("grid", layout)
    if side and layout != "brackets":
        raise click.UsageError("--side goes with --format brackets.")

    def line(read: Line, translations: list[Translation]) -> str:
        best = translations[0]
        if layout == "json":
            return lines.json_line(read.id, best.to_json())
        if best.derivation is None:
            return ""
        return " ||| ".join(brackets(best.derivation, one) for one in ([side] if side else SIDES))

    def figure(read: Line, translations: list[Translation]) -> Figure:
        return figure_of(translations[0], flatten_glue=not keep_glue)

    if layout in ("brackets", "json"):
        results = source.translate(translator, line, assesses=layout == "json")
        options.write_lines((text for text, _, _ in results), output)
    else:
        figures = (drawn for drawn, _, _ in source.translate(translator, figure))
        pictures.write_figures(figures, "grid" if grid else "tree", layout, output)
