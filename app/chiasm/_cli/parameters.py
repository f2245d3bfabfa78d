"""Parameter types and checks that every command shares."""

import os
import re
from collections.abc import Callable
from itertools import pairwise, takewhile
from typing import Any

import click
from click.core import ParameterSource

from chiasm.base.files import StrPath, listed
from chiasm.base.output import require_output

# What --help calls a file or a folder.
_PATH_NAME = re.compile(r"\b(FILE|DIR|MODEL|SRC|TGT|REF|HYP|LINKS|TEXT)\b")


def whole(least: int, most: int | None = None) -> Callable[[Any], int | None]:
    """The type of a whole number whose bounds only catch slips, and so stay out of --help."""
    return lambda text: click.IntRange(least, most)(click.INT(text))


def sentence(argument: str) -> str:
    """Python hands over bytes that it cannot decode as lone surrogates."""
    try:
        argument.encode()
    except UnicodeEncodeError:
        raise click.BadParameter(
            f"{argument!r} is not UTF-8. Set the terminal's encoding."
        ) from None
    return argument


def complete_paths(command: click.Command) -> None:
    """Marks the path parameters for shell completion. Checking them is the library's job."""
    for parameter in command.params:
        if _PATH_NAME.search(parameter.metavar or parameter.human_readable_name):
            parameter.type = click.Path(readable=False)


def require_outputs(command: click.Command, args: list[str], parent: click.Context) -> None:
    """Checks each file to write against every other file named, before the command starts.

    A folder to write is checked by the function that knows which files go into it.
    """
    values = command.make_context(command.name, [*args], parent, resilient_parsing=True).params
    inputs: list[StrPath] = []
    outputs: list[str] = []
    for parameter in command.params:
        if isinstance(parameter.type, click.Path) and (value := values[str(parameter.name)]):
            if parameter.name not in ("output", "html"):
                inputs += [path for item in listed(value) for path in listed(item)]
            elif parameter.metavar == "FILE":
                outputs.append(value)
    for output in outputs:
        require_output(output, *inputs)
    if len({os.path.realpath(output) for output in outputs}) < len(outputs):
        raise click.UsageError("The report and the scores need a file each: change --html or -o.")


def lacking_value(command: click.Command, args: list[str]) -> str | None:
    """Finds an option that another follows in place of its value. Click would take it for that."""
    options = [p for p in command.params if isinstance(p, click.Option)]
    flags = {flag for option in options for flag in option.opts}
    with_values = {flag for option in options if not option.is_flag for flag in option.opts}
    pairs = takewhile(lambda pair: pair[0] != "--", pairwise(args))
    return next((a for a, b in pairs if a in with_values and (b in flags or b[:2] == "--")), None)


def contradicted(command: click.Command, args: list[str], parent: click.Context) -> str | None:
    """Finds an option that is given two values. Click would silently keep the last."""
    options = [p for p in command.params if isinstance(p, click.Option) and not p.multiple]
    # A flag that may repeat overwrites nothing, and may come a thousand times.
    harmless = {"-", *(flag for p in command.params if p.multiple for flag in p.opts)}
    flags = (word.partition("=")[0] for word in args)
    ends = [end for end, f in enumerate(flags) if end and f.startswith("-") and f not in harmless]
    first: dict[str, object] = {}
    for end in *ends, len(args):
        so_far = command.make_context(command.name, args[:end], parent, resilient_parsing=True)
        for option in options:
            name = str(option.name)
            is_given = so_far.get_parameter_source(name) == ParameterSource.COMMANDLINE
            value = so_far.params.get(name)
            # As text, since nan differs from itself.
            if is_given and value is not None and first.setdefault(name, f"{value}") != f"{value}":
                return option.opts[-1]
    return None


def size(text: str) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([KMGT])i?B?", text, re.IGNORECASE)
    if not match:
        raise ValueError(f"'{text}' is not a size. Give a number and a unit, as in 500M or 2G.")
    return int(float(match[1]) * 1024 ** (1 + "KMGT".index(match[2].upper())))
