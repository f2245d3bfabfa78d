"""Runs a translator over the lines of a file. A bad line costs a warning, never the run."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import click

from chiasm._api.translator import Translator
from chiasm._translate.line import Line
from chiasm._translate.translation import Translation, no_translation
from chiasm.base.errors import InputError, log
from chiasm.base.files import name_of, read_lines
from chiasm.base.json_text import json_text
from chiasm.base.work import Workers, map_in_order, progress
from chiasm.decoder.segment import PIECE_WORDS, Segment

R = TypeVar("R")

input_format = click.option(
    "--input-format",
    type=click.Choice(["text", "plf"], case_sensitive=False),
    default="text",
    show_default=True,
    help="plf is a lattice of tokens on each line.",
)


def read_line(
    read: Callable[[str, bool], Segment], path: str, number: int, text: str, input_format: str
) -> Line:
    where = f"{name_of(path)}:{number + 1}"
    try:
        segment = read(text, input_format == "plf")
    except InputError as error:
        log.warning(f"{where}: copied, not translated. {error}")
        return Line(number, where, text, None)
    if segment.is_long:
        log.warning(
            f"{where}: this line has {len(segment.lattice.nodes):,} words, past the limit of "
            f"{PIECE_WORDS} for one search, so it is translated in pieces. To choose the cuts, put "
            "each sentence on a line of its own."
        )
    return Line(int(segment.id or number), where, text, segment)


def map_lines(
    work: Callable[[int, str], R], path: str, encoding: str, task: str, threads: Workers
) -> Iterable[R]:
    """`work` gets each line with its number from 0."""
    numbered = enumerate(read_lines(path, encoding))
    return progress(map_in_order(lambda item: work(*item), numbered, threads), task)


def translate_lines(
    translator: Translator,
    path: str,
    encoding: str,
    input_format: str,
    show: Callable[[int, list[Translation]], R],
    threads: Workers,
    k: int = 1,
    unique: bool = False,
) -> Iterable[R]:
    """Each line's id and its translations, of which there is at least one, as shown."""
    read, pipeline = translator._reader, translator._pipeline

    def translate(number: int, text: str) -> R:
        line = read_line(read, path, number, text, input_format)
        found = line.translations(pipeline, k, unique)
        return show(line.id, found or [no_translation()])

    return map_lines(translate, path, encoding, "Translating", threads)


def json_line(number: int, fields: Mapping[str, Any]) -> str:
    return json_text({"id": number, **fields})


def warn_skipped(path: str, number: int, error: InputError) -> None:
    log.warning(f"{name_of(path)}:{number + 1}: skipped. {error}")
