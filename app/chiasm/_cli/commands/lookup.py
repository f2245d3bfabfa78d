import json
from collections.abc import Iterator
from itertools import chain

import click

from chiasm._api.translator import Translator
from chiasm._cli import options, system
from chiasm._cli.parameters import sentence, whole
from chiasm._explain.phrases import read_phrase
from chiasm._explain.provenance import Provenance
from chiasm.base.errors import log


@click.command()
@click.argument("phrase", type=sentence)
@system.options
@click.option(
    "--top",
    type=whole(0),
    metavar="N",
    default=10,
    show_default=True,
    help="Translations to list; 0 for all.",
)
@click.option(
    "--examples",
    type=whole(0, 1000),
    metavar="N",
    default=2,
    show_default=True,
    help="Training pairs to show for each.",
)
@click.option("--json", "as_json", is_flag=True, help="Write a line of JSON for each rule.")
@options.output
def lookup(
    phrase: str, translator: Translator, top: int, examples: int, as_json: bool, output: str
) -> None:
    """List a phrase's translations, and where they were learned.

    [X] is a gap, as in 'ne [X] pas'.
    """
    found = translator.lookup(phrase, examples=examples)
    side = read_phrase(translator._pipeline, phrase)
    if found and side.is_recased:
        log.info(f"No rule has the phrase in that case. These are the rules of '{side}'.")
    if not found:
        log.warning(f"No rule has the source side '{side}'. Try fewer words, or a gap: [X].")
    elif 0 < top < len(found):
        log.info(f"The first {top} of {len(found)} rules; --top 0 lists all.")
    shown = (
        json.dumps(entry.to_json(), ensure_ascii=False) if as_json else "\n".join(_lines(entry))
        for entry in found[: top or None]
    )
    typical = {k: v for entry in found[: top or None] for k, v in entry.typical.items()}
    legend = (f"[{label}] is like: {' · '.join(phrases)}" for label, phrases in typical.items())
    options.write_lines(shown if as_json else chain(shown, legend), output)


def _lines(entry: Provenance) -> Iterator[str]:
    notes = [f"seen {entry.count}×"] * bool(entry.count) + [f"score {entry.score:.3f}"]
    notes += ["from an update"] * ("UpdateRule" in entry.features)
    notes += ["past the table limit"] * (not entry.usable)
    yield f"{entry.rule}    ({', '.join(notes)})"
    yield from (f"  as {rule}    ({share:.0%})" for rule, share in entry.labellings.items())
    for example in entry.examples:
        place = f"    ({example.corpus}:{example.line})" if example.corpus else ""
        yield f"    {example.source}{place}\n    {example.target}\n"
