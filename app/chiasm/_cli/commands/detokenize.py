import click

import chiasm
from chiasm._cli import options, text_steps
from chiasm.base.files import read_lines
from chiasm.formats.kinds import require_lines
from chiasm.text.languages import guess_language


@click.command()
@text_steps.text_options("target")
@options.output
def detokenize(
    file: str, lang: str | None, model: str | None, side: str | None, output: str, encoding: str
) -> None:
    """Join tokens into running text."""
    steps = text_steps.model_steps(model, lang, side, "target")
    require_lines(file)
    lines = read_lines(file, encoding)
    if steps:
        options.write_lines((steps.restore(line.split()) for line in lines), output)
    else:
        options.write_lines(chiasm.detokenize(lines, lang or guess_language(file)), output)
