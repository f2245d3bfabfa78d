import click

from chiasm._api.translator import Translator
from chiasm._cli import options, system
from chiasm._cli.parameters import sentence
from chiasm.base.errors import log
from chiasm.base.json_text import json_text


@click.command()
@click.argument("source", type=sentence)
@click.argument("prefix", type=sentence)
@system.options
@system.glossary
@click.option("--json", "as_json", is_flag=True, help="Write its tree, links and confidence too.")
@options.encoding
def complete(
    source: str, prefix: str, translator: Translator, as_json: bool, encoding: str
) -> None:
    """Finish a translation of SOURCE that starts with PREFIX.

    If PREFIX ends in a space, its last word is whole.
    """
    found = translator.complete(source, prefix)
    for warning in () if as_json else found.warnings:
        log.warning(warning)
    options.write_lines([json_text(found.to_json()) if as_json else found.text], "-")
