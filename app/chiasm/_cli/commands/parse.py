import click

from chiasm._api.translator import Translator
from chiasm._cli import lines, options, system
from chiasm.base.errors import InputError, TooLarge
from chiasm.base.files import name_of, read_matching
from chiasm.base.progress import progress
from chiasm.base.work import map_in_order
from chiasm.decoder.lattice import Lattice
from chiasm.decoder.segment import Segment
from chiasm.formats.plf import looks_like_plf


@click.command()
@click.argument("source", metavar="SRC")
@click.argument("target", metavar="TGT")
@system.options
@lines.input_format
@system.with_lm
@options.encoding
@options.threads
@options.output
def parse(
    source: str,
    target: str,
    translator: Translator,
    input_format: str | None,
    with_lm: bool,
    threads: int | None,
    output: str,
    encoding: str,
) -> None:
    """Parse sentence pairs, each to a line of JSON.

    With --input-format plf, a line on either side that starts with ((( is a lattice.
    """
    lines.require_format(input_format, source, target)
    sources, targets = read_matching(source, target, encoding=encoding)

    def is_lattice(line: str) -> bool:
        return input_format == "plf" and looks_like_plf(line)

    def read_pair(source: str, target: str) -> tuple[Segment, str | Lattice]:
        wanted = Lattice.from_plf(target) if is_lattice(target) else target
        return translator.read(source, lattice=is_lattice(source)), wanted

    def skipped(number: int, error: InputError) -> str:
        lines.warn_skipped(source, number, error)
        return lines.json_line(number, {"reachable": None, "error": str(error)})

    def describe(number: int) -> str:
        try:
            pair = read_pair(sources[number], targets[number])
        except InputError as error:
            return skipped(number, error)
        try:
            parsed = translator.parse(*pair, with_lm=with_lm)
            return lines.json_line(number, parsed.to_json())
        except TooLarge as error:
            return skipped(number, error)
        except InputError as error:
            raise InputError(f"{name_of(source)}:{number + 1}: {error}") from error

    described = map_in_order(describe, range(len(sources)), threads)
    options.write_lines(progress(described, "Parsing", len(sources)), output)
