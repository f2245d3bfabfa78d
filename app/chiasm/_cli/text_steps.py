"""The options by which `tokenize` and `detokenize` name a language, or one side of a model."""

from collections.abc import Callable

import click

from chiasm._cli import options
from chiasm._model.folder import Folder
from chiasm.text.preprocessor import Preprocessor


def text_options(default_side: str) -> Callable[[options.Command], options.Command]:
    lang = click.option(
        "--lang", metavar="L", help="A code such as en or zh.  [default: from FILE's name]"
    )
    model = click.option("-m", "--model", metavar="MODEL", help="Do as it does, casing too.")
    choice = click.Choice(["source", "target"], case_sensitive=False)
    side = click.option("--side", type=choice, help=f"With -m.  [default: {default_side}]")
    return lambda command: options.input_file(lang(model(side(options.encoding(command)))))


def model_steps(
    model: str | None, lang: str | None, side: str | None, default: str
) -> Preprocessor | None:
    if model and lang:
        raise click.UsageError("A model knows its languages. Choose one by --side, not --lang.")
    if side and not model:
        raise click.UsageError("--side goes with -m MODEL.")
    if not model:
        return None
    source, target = Folder.read(model, Folder.preprocessors)
    return source if (side or default) == "source" else target
