from pathlib import Path

import click

from chiasm._api.translator import Translator
from chiasm._cli import lines, options, system
from chiasm.base.arrays import describe, is_packed
from chiasm.base.disk import make_folder
from chiasm.base.errors import InputError, TooLarge
from chiasm.base.output import require_output
from chiasm.base.output_folder import foreign_file


@click.command()
@system.options
@lines.input_format
@lines.input_options
@system.with_lm
@click.option(
    "--prune",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="Keep the edges with at least this posterior, and the best derivation.",
)
@click.option("-o", "--output", metavar="DIR", help="Save each forest here, as ID.forest.")
def forest(
    source: lines.Input, translator: Translator, with_lm: bool, prune: float | None, output: str
) -> None:
    """Describe each line's forest of derivations, in JSON."""
    if output:
        _require_room(make_folder(output))

    def skipped(number: int, error: InputError) -> str:
        lines.warn_skipped(source.path, number, error)
        return lines.json_line(number, {"error": str(error)})

    def summary(number: int, line: str) -> str:
        try:
            segment = translator.read(line, lattice=source.format == "plf")
            segment.require_whole()
        except InputError as error:
            return skipped(number, error)
        try:
            packed = translator.forest(segment, with_lm=with_lm)
        except TooLarge as error:
            return skipped(number, error)
        packed = packed.prune(prune) if prune else packed
        if output:
            packed.save(Path(output, f"{number}.forest"))
        best = packed.viterbi()
        fields = {
            "nodes": packed.node_count,
            "edges": packed.edge_count,
            "derivations": packed._count,
            "log_z": packed.log_z if best else None,
            "entropy": packed.entropy() if best else None,
            "score": best.score if best else None,
            "translation": translator.detokenize(best.words) if best else "",
            "truncated": packed.truncated,
        }
        return lines.json_line(number, fields)

    options.write_lines(source.map(summary, "Parsing"), "-")


def _require_room(folder: Path) -> None:
    """Only a forest may be replaced by a forest."""
    require_output(folder / "0.forest")
    for path in folder.glob("*.forest"):
        if path.stem.isdecimal() and not (is_packed(path) and describe(path)["kind"] == "forest"):
            raise foreign_file(path)
