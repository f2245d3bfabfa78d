"""Writes trees and grids, for the commands that draw."""

import os
import sys
from collections.abc import Callable, Iterable

import click

from chiasm._cli import options
from chiasm.base.files import WINDOWS
from chiasm.view.picture import Figure, Kind, Picture, format_of


def format_option(*choices: str) -> Callable[[options.Command], options.Command]:
    return click.option(
        "--format",
        "layout",
        type=click.Choice(choices, case_sensitive=False),
        help="What to write.  [default: as the name after -o ends, or text]",
    )


def chosen_format(layout: str | None, output: str) -> str:
    return layout or format_of(output) or "text"


def write_figures(figures: Iterable[Figure], kind: Kind, layout: str, output: str) -> None:
    """Writes text a figure at a time. Any other format is one document, written at the end."""
    if layout == "text":
        colour = output == "-" and _has_colour()
        options.write_lines((f"{figure.text(kind, colour)}\n" for figure in figures), output)
    else:
        options.write_lines([Picture(kind, list(figures)).render(layout)], output)


def _has_colour() -> bool:
    """Whether to use colour. Windows's legacy console cannot; newer ones set these variables."""
    is_old = WINDOWS and not os.environ.keys() & {"WT_SESSION", "TERM", "TERM_PROGRAM"}
    return sys.stdout.isatty() and not is_old and not os.environ.get("NO_COLOR")
