from dataclasses import replace

import click

from chiasm._api.translator import Translator
from chiasm._cli import lines, options, system
from chiasm._cli.parameters import sentence
from chiasm._explain.explanation import Explanation
from chiasm._explain.tally import summary
from chiasm.base.errors import InputError
from chiasm.base.files import read_matching
from chiasm.base.json_text import json_text
from chiasm.base.output import require_not_input
from chiasm.base.progress import progress
from chiasm.base.work import map_in_order
from chiasm.formats.kinds import require_lines


@click.command()
@click.argument("source")
@click.argument("wanted")
@system.options
@system.glossary
@click.option("--files", is_flag=True, help="SOURCE and WANTED are the files of a test set.")
@click.option(
    "--remedies/--no-remedies",
    default=None,
    help="Look for changes that give WANTED.  [default: unless --files]",
)
@click.option("--json", "as_json", is_flag=True, help="Write a line of JSON for each pair.")
@options.encoding
@options.threads
@options.output
def explain(
    source: str,
    wanted: str,
    translator: Translator,
    files: bool,
    remedies: bool | None,
    as_json: bool,
    threads: int | None,
    output: str,
    encoding: str,
) -> None:
    """Say why the sentence SOURCE was not translated as WANTED.

    Either the grammar cannot reach it, or the model prefers another, or the search lost it. Then
    come the changes that would give it. With --files, these are counted over a test set.
    """
    if not files:
        found = translator.explain(
            sentence(source), sentence(wanted), remedies=remedies is not False, threads=threads
        )
        shown = json_text(found.to_json()) if as_json else str(found)
        return options.write_lines([shown], output)
    require_not_input(output, source, wanted)
    require_lines(source, wanted)
    sources, references = read_matching(source, wanted, encoding=encoding)
    adviser = translator._adviser()

    def explain_pair(number: int) -> Explanation | None:
        try:
            why = translator.explain(*(pair := (sources[number], references[number])))
            return replace(why, remedies=adviser.remedies(why, *pair)) if remedies else why
        except InputError as error:
            lines.warn_skipped(source, number, error)
            return None

    explained = map_in_order(explain_pair, range(len(sources)), threads)
    explanations = progress(explained, "Explaining", len(sources))
    if not as_json:
        return options.write_lines([summary(explanations)], output)
    described = (found.to_json() if found else {"kind": None} for found in explanations)
    options.write_lines((lines.json_line(*item) for item in enumerate(described)), output)
