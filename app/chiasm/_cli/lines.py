"""Runs a translator over the lines of a file. A bad line costs a warning, never the run."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial, wraps
from typing import Any, TypeVar

import click

from chiasm._api.lines import assessed
from chiasm._api.translator import Translator
from chiasm._cli import options
from chiasm._translate.line import Line
from chiasm._translate.translation import Translation
from chiasm.base.errors import InputError, log
from chiasm.base.files import name_of, read_lines
from chiasm.base.json_text import json_text
from chiasm.base.progress import progress
from chiasm.base.work import Workers, map_in_order, working
from chiasm.formats.kinds import require_lines
from chiasm.formats.wrapping import noting_wrapping

R = TypeVar("R")
# Takes a line and its translations, of which there is at least one.
Show = Callable[[Line, list[Translation]], R]

input_format = click.option(
    "--input-format",
    type=click.Choice(["text", "plf"], case_sensitive=False),
    help="text is lines, whatever a file's ending, and plf a lattice of tokens on each line.",
)


def require_format(format: str | None, *paths: str) -> None:
    """Without --input-format, a file's ending must not name another format than lines."""
    if not format:
        require_lines(*paths, if_lines="give --input-format text")


@dataclass(frozen=True)
class Input:
    path: str
    encoding: str
    format: str | None
    threads: int | None
    scheduler: str | None = None

    def workers(self) -> Workers:
        return click.get_current_context().with_resource(working(self.threads, self.scheduler))

    def line(self, translator: Translator, number: int, text: str) -> Line:
        where = f"{name_of(self.path)}:{number + 1}"
        read = partial(translator.read, text, lattice=self.format == "plf")
        return Line.read(read, number, where, text)

    def map(self, work: Callable[[int, str], R], task: str) -> Iterable[R]:
        """`work` gets each line with its number from 0."""
        results = map_in_order(lambda item: work(*item), self.numbered(), self.workers())
        return progress(results, task)

    def numbered(self) -> Iterable[tuple[int, str]]:
        require_format(self.format, self.path)
        lines = read_lines(self.path, self.encoding)
        return enumerate(lines if self.format else noting_wrapping(lines, self.path))

    def translate(
        self,
        translator: Translator,
        show: Show[R],
        k: int = 1,
        unique: bool = False,
        assesses: bool = False,
    ) -> Iterable[tuple[R, int, list[str]]]:
        """Each result comes with its line's number and warnings."""

        def translate(number: int, text: str) -> tuple[R, int, list[str]]:
            line = self.line(translator, number, text)
            found, warnings = assessed(translator, line, k, unique, assesses)
            return show(line, found), number + 1, warnings

        return self.map(translate, "Translating")


def input_options(command: options.Command) -> options.Command:
    """Gives the command a `source` in place of FILE and the options for reading and working."""

    @options.input_file
    @options.encoding
    @options.threads
    @wraps(command)
    def with_input(file: str, encoding: str, threads: int, **rest: Any) -> None:
        input_format = rest.pop("input_format")
        command(source=Input(file, encoding, input_format, threads), **rest)

    return with_input


def json_line(number: int, fields: Mapping[str, Any]) -> str:
    return json_text({"id": number, **fields})


def warn_skipped(path: str, number: int, error: InputError) -> None:
    log.warning(f"{name_of(path)}:{number + 1}: skipped. {error}")
