import json
from collections.abc import Iterator, Mapping
from typing import Any

import click

import chiasm
from chiasm._cli import options


@click.command()
@click.argument("model")
@click.option("--verify", is_flag=True, help="Read every file, and name each damaged one.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def info(model: str, verify: bool, as_json: bool) -> None:
    """Describe a model's languages, training, weights and files.

    MODEL may also be a packed grammar, language model or forest.
    """
    described = chiasm.info(model, verify=verify)
    lines = [json.dumps(described, ensure_ascii=False)] if as_json else _lines(described)
    options.write_lines(lines, "-")


def _lines(described: Mapping[str, Any]) -> Iterator[str]:
    yield f"{'Format':<10}version {described['version']}"
    if "kind" in described:
        yield f"{'File':<10}a {described['kind']} of {described['size']:,} bytes"
        yield f"{'Checksum':<10}{'matches' if described['verified'] else 'not compared'}"
        return
    for key in "source", "target", "training", "rules", "search":
        yield f"{key.title():<10}{_listed(described[key])}"
    counts = described["ngrams"]
    yield f"{'N-grams':<10}" + (f"{sum(counts):,} up to order {len(counts)}" if counts else "KenLM")
    yield f"{'Updates':<10}{described['updated_pairs']:,} pairs"
    if described["corpora"]:
        matches = "; exact matches" * described["exact_matches"]
        sizes = ", ".join(f"{name} {lines:,}" for name, lines in described["corpora"].items())
        yield f"{'Corpora':<10}{sizes} lines{matches}"
    if described["removed_pairs"]:
        hidden = f", of which {n:,} only hidden" if (n := described["hidden_pairs"]) else ""
        yield f"{'Removed':<10}{described['removed_pairs']:,} pairs{hidden}"
    if labels := described["labels"]:
        yield "\nThe commonest labels, with typical phrases"
        yield from (f"  {name:<20}{' · '.join(own)}".rstrip() for name, own in labels.items())
    yield "\nWeights"
    yield from (f"  {name:<30}{weight:>z14.4f}" for name, weight in described["weights"].items())
    yield "\nFiles, in bytes"
    yield from (f"  {file['name']:<30}{file['size']:>14,}" for file in described["files"].values())
    if described["verified"]:
        yield "\nEvery file matches its checksum."


def _listed(settings: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{name.replace('_', ' ')} {value:{',' if type(value) is int else ''}}"
        for name, value in settings.items()
        if value is not None
    )
