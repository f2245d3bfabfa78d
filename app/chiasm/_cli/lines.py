"""Runs a translator over the lines of a file. A bad line costs a warning, never the run."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial, wraps
from typing import Any, TypeVar

import click

from chiasm._api.translator import Translator
from chiasm._cli import options
from chiasm._translate.line import Line
from chiasm._translate.translation import Translation, no_translation
from chiasm.base.errors import InputError, log
from chiasm.base.files import name_of, read_lines
from chiasm.base.json_text import json_text
from chiasm.base.progress import progress
from chiasm.base.work import Workers, map_in_order, working
from chiasm.decoder.segment import Segment

R = TypeVar("R")
# Takes a line's id and its translations, of which there is at least one.
Show = Callable[[int, list[Translation]], R]

input_format = click.option(
    "--input-format",
    type=click.Choice(["text", "plf"], case_sensitive=False),
    default="text",
    show_default=True,
    help="plf is a lattice of tokens on each line.",
)


@dataclass(frozen=True)
class Input:
    path: str
    encoding: str
    format: str | None
    threads: int | None
    scheduler: str | None = None

    def workers(self) -> Workers:
        return click.get_current_context().with_resource(working(self.threads, self.scheduler))

    def line(self, read: Callable[[str, bool], Segment], number: int, text: str) -> Line:
        where = f"{name_of(self.path)}:{number + 1}"
        return Line.read(partial(read, text, self.format == "plf"), number, where, text)

    def map(self, work: Callable[[int, str], R], task: str) -> Iterable[R]:
        """`work` gets each line with its number from 0."""
        numbered = enumerate(read_lines(self.path, self.encoding))
        return progress(map_in_order(lambda item: work(*item), numbered, self.workers()), task)

    def translate(
        self,
        translator: Translator,
        show: Show[R],
        k: int = 1,
        unique: bool = False,
        assesses: bool = False,
    ) -> Iterable[R]:
        read, pipeline = translator._reader, translator._pipeline

        def translate(number: int, text: str) -> R:
            line = self.line(read, number, text)
            found = line.translations(pipeline, k, unique) or [no_translation()]
            return show(line.id, list(map(pipeline.assessor, found)) if assesses else found)

        return self.map(translate, "Translating")


def input_options(command: options.Command) -> options.Command:
    """Gives the command a `source` in place of FILE and the options for reading and working."""

    @options.input_file
    @options.encoding
    @options.threads
    @wraps(command)
    def with_input(file: str, encoding: str, input_format: str, threads: int, **rest: Any) -> None:
        scheduler = rest.pop("scheduler", None)
        command(source=Input(file, encoding, input_format, threads, scheduler), **rest)

    return with_input


def json_line(number: int, fields: Mapping[str, Any]) -> str:
    return json_text({"id": number, **fields})


def warn_skipped(path: str, number: int, error: InputError) -> None:
    log.warning(f"{name_of(path)}:{number + 1}: skipped. {error}")
