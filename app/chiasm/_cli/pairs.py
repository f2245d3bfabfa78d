"""Writes sentence pairs as TSV or TMX."""

from collections.abc import Sequence

from chiasm.base.errors import InputError
from chiasm.base.output import writing
from chiasm.corpus.parallel import tsv_of
from chiasm.formats.kinds import TMX, TSV, Format, format_of
from chiasm.formats.parallel_text import Pair
from chiasm.formats.tmx import tmx_of
from chiasm.text.languages import Languages


def format_of_output(output: str) -> Format:
    if (format := format_of(output) or TSV) not in (TSV, TMX):
        raise InputError(f"{output}: pairs are written as TSV or TMX. End it in .tsv or .tmx.")
    return format


def write_pairs(pairs: Sequence[Pair], languages: Languages, format: Format, output: str) -> None:
    with writing(output) as file:
        file.write(tmx_of(pairs, languages) if format == TMX else tsv_of(pairs, languages).encode())
