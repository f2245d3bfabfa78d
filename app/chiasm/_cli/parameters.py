"""Parameter types and checks that every command shares."""

import os
import re
from collections.abc import Callable, Sequence
from copy import copy
from itertools import pairwise, takewhile
from typing import Any

import click

from chiasm.base.errors import InputError
from chiasm.base.files import StrPath, listed
from chiasm.base.output import require_output

_Values = dict[click.Parameter, Sequence[Any]]

# The metavars that stand for a file or a folder.
_PATH_NAME = re.compile(r"\b(FILE|DIR|MODEL|SRC|TGT|REF|HYP|LINKS|TEXT)\b")


def whole(least: int, most: int | None = None) -> Callable[[Any], int | None]:
    """An integer type whose bounds only catch slips, and so are not shown in --help."""
    return lambda text: click.IntRange(least, most)(click.INT(text))


def sentence(argument: str) -> str:
    """Refuses an argument that is not UTF-8, whose bytes Python passes as lone surrogates."""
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


def check_arguments(command: click.Command, args: list[str], parent: click.Context) -> None:
    """Refuses the mistakes that click lets pass, and bad outputs, before the command starts."""
    if flag := _lacking_value(command, args):
        raise InputError(f"{flag} needs a value, and another option follows it. Give one.")
    values = _all_values(command, args, parent)
    for option, own in values.items():
        # Click would keep the last value. They are compared as text, since nan differs from itself.
        if isinstance(option, click.Option) and not option.multiple and len({*map(str, own)}) > 1:
            raise InputError(f"{option.opts[-1]} is given twice, with different values. Keep one.")
    _require_outputs(values)


def _lacking_value(command: click.Command, args: list[str]) -> str | None:
    """Finds an option that is followed by another, which click would take for its value."""
    options = [p for p in command.params if isinstance(p, click.Option)]
    flags = {flag for option in options for flag in option.opts}
    with_values = {flag for option in options if not option.is_flag for flag in option.opts}
    pairs = takewhile(lambda pair: pair[0] != "--", pairwise(args))
    return next((a for a, b in pairs if a in with_values and (b in flags or b[:2] == "--")), None)


def _all_values(command: click.Command, args: list[str], parent: click.Context) -> _Values:
    """Parses the arguments with a copy of the command in which every option may repeat."""
    lenient = copy(command)
    lenient.params = list(map(copy, command.params))
    for option in lenient.params:
        if isinstance(option, click.Option):
            # Of the defaults only a standard stream matters, since it may be redirected to a file.
            option.multiple, option.default = True, ["-"] if option.default == "-" else []
    found = lenient.make_context(command.name, [*args], parent, resilient_parsing=True).params
    return {p: listed(found[str(p.name)] or []) for p in command.params}


def is_folder(output: str, paths: Sequence[str]) -> bool:
    """Whether an output that may be a file or a folder is a folder, given what is to go there."""
    has_folder = any(map(os.path.isdir, (output, *paths)))
    return has_folder or len(paths) > 1 or output.endswith(("/", os.sep))


def _require_outputs(values: _Values) -> None:
    """Checks each output file against every other file named.

    An output folder is checked by the function that knows which files go into it.
    """
    inputs: list[StrPath] = []
    outputs: list[StrPath] = []
    paths = next((own for parameter, own in values.items() if parameter.name == "paths"), ())
    for parameter, own in values.items():
        if isinstance(parameter.type, click.Path):
            if parameter.name not in ("output", "html"):
                inputs += [path for value in own for path in listed(value)]
            elif parameter.metavar == "FILE":
                outputs += filter(None, own[:1])
            elif parameter.metavar == "FILE|DIR":
                outputs += (path for path in own[:1] if not is_folder(path, paths))
    for output in outputs:
        require_output(output, *inputs)
    if len({os.path.realpath(output) for output in outputs}) < len(outputs):
        raise click.UsageError("The report and the scores need a file each: change --html or -o.")


def size(text: str) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([KMGT])i?B?", text, re.IGNORECASE)
    if not match:
        raise ValueError(f"'{text}' is not a size. Give a number and a unit, as in 500M or 2G.")
    return int(float(match[1]) * 1024 ** (1 + "KMGT".index(match[2].upper())))
