from functools import partial

import click

import chiasm
from chiasm._cli import options, text_steps
from chiasm.base.files import read_lines
from chiasm.formats.kinds import require_lines
from chiasm.text.languages import guess_language


@click.command()
@text_steps.text_options("source")
@click.option("--parts", is_flag=True, help="With -m, split rare words as its grammar has them.")
@options.output
def tokenize(
    file: str,
    lang: str | None,
    model: str | None,
    side: str | None,
    parts: bool,
    output: str,
    encoding: str,
) -> None:
    """Split raw text into tokens, with spaces between them."""
    steps = text_steps.model_steps(model, lang, side, "source")
    require_lines(file)
    lines = read_lines(file, encoding)
    if parts:
        if not model or side == "target":
            raise click.UsageError("--parts goes with -m MODEL, and with its source side.")
        split = partial(chiasm.load(model).tokenize, parts=True)
        options.write_lines((" ".join(split(line)) for line in lines), output)
    elif steps:
        options.write_lines((" ".join(steps.reversible(line)) for line in lines), output)
    else:
        options.write_lines(chiasm.tokenize(lines, lang or guess_language(file)), output)
